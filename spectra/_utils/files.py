"""Write files so that a failure leaves nothing half-written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a stand-in for `path` in a scratch folder; on success, move all that was written beside `path`.

    `path` itself arrives last, so its presence means that its companions are complete.
    """
    if path.is_dir():
        raise ValueError(f"'{path}' is a folder. Give the name of the file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as scratch:
        yield Path(scratch, path.name)
        # False sorts before True.
        companions_first = sorted(Path(scratch).iterdir(), key=lambda file: file.name == path.name)
        for file in companions_first:
            os.replace(file, path.parent / file.name)
