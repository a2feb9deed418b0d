"""The one way to write a file: never over the user's data, and never half of it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spectra._utils.file_kinds import LIBRARY, MAP, is_raster_or_library, result_kind


class _Version(NamedTuple):
    """One state of one file, under whatever name."""

    device: int
    inode: int
    size: int
    modified: int

    @classmethod
    def of(cls, path: str | Path) -> "_Version":
        status = os.stat(path)
        return cls(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)


@dataclass
class _History:
    """An input is known by its name after it is edited, and by its version after it is moved."""

    read: dict[str, _Version] = field(default_factory=dict)
    written: set[_Version] = field(default_factory=set)


_histories = [_History()]


@contextmanager
def own_history() -> Iterator[None]:
    """Judge a command by what it reads and writes itself, as if it had a process of its own."""
    _histories.append(_History())
    try:
        yield
    finally:
        _histories.pop()


def record_input(path: str | Path) -> None:
    """Keep every writer from replacing a file that was read."""
    # That a file is missing is for its reader to report.
    with suppress(OSError):
        _histories[-1].read[os.path.abspath(path)] = _Version.of(path)


def is_same_file(first: str | Path, second: str | Path) -> bool:
    """Links and spellings do not matter. A file that does not exist is the same as none."""
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False


def check_replaceable(path: Path, new_kind: str | None) -> None:
    """Refuse to put a result of `new_kind` in the place of an input, an image or a library."""
    if not path.is_file():
        return
    if _is_users_input(path):
        raise ValueError(f"'{path}' is an input, and would be overwritten. Choose another name.")
    if is_raster_or_library(path):
        is_renewed = new_kind in (MAP, LIBRARY) and result_kind(path) == new_kind
        if not is_renewed:
            raise ValueError(
                f"'{path}' belongs to an image or a spectral library, and would be overwritten. "
                "Choose another name."
            )


def _is_users_input(path: Path) -> bool:
    history = _histories[-1]
    version = _Version.of(path)
    if version in history.written:
        # A notebook's cell may be run again.
        return False
    return version in history.read.values() or any(is_same_file(name, path) for name in list(history.read))


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a stand-in for `path` in a scratch folder; on success, move all that was written beside `path`.

    Nothing is moved unless every file passes `check_replaceable`. `path` itself arrives last, so its
    presence means that its companions are complete.
    """
    _refuse_folder(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as scratch:
            yield Path(scratch, path.name)
            # False sorts before True.
            companions_first = sorted(Path(scratch).iterdir(), key=lambda file: file.name == path.name)
            _move_into(path.parent, companions_first)
    except OSError as error:
        # The scratch folder's name would mean nothing to the user.
        raise type(error)(
            f"'{path}' cannot be written: {error.strerror or error}. Check that its folder can be written to "
            "and has room, and that no other program has the file open."
        ) from None


def _refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise ValueError(f"'{path}' is a folder. Give the name of the file to write.")


def _move_into(folder: Path, files: list[Path]) -> None:
    for file in files:
        destination = folder / file.name
        _refuse_folder(destination)
        if destination.exists():
            check_replaceable(destination, result_kind(file))
    for file in files:
        destination = folder / file.name
        os.replace(file, destination)
        _histories[-1].written.add(_Version.of(destination))
