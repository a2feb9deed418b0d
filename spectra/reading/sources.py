"""Turn a file, a folder, a pattern or a list into the scans of each file."""

import glob
import os
import re
from pathlib import Path
from typing import Any

from spectra._utils.messages import format_count, format_list, warn
from spectra._utils.progress import progress
from spectra.formats import envi
from spectra.formats.detect import read_file
from spectra.formats.scans import MissingFile, NotSpectra, Options, ReadError, Scans, check_size

# Hidden files, Office's lock files, and what is plainly no spectrum.
_STRAY = re.compile(r"(?i)(\.|~\$).*|.*\.(db|ini|jpe?g|png|tiff?|pdf|docx?|pptx?|html|py|r|ipynb|md|spectra)")
_DIGITS = re.compile(r"(\d+)")


def natural_order(path: Path) -> list[Any]:
    """scan2 before scan10."""
    parts: list[Any] = _DIGITS.split(str(path).casefold())
    parts[1::2] = map(int, parts[1::2])
    return parts


def files_of(source: Any) -> list[tuple[Path, bool]]:
    """Each file, and whether the user named it."""
    if not isinstance(source, str | os.PathLike):
        if (
            isinstance(source, bytes)
            or not hasattr(source, "__iter__")
            or hasattr(source, "shape")
            or hasattr(source, "read")
        ):
            raise ValueError(
                f"read takes a file name, a folder, a pattern, a list of those or a DataFrame, not "
                f"{type(source).__name__}. For an array, use Spectra(values, bands)."
            )
        return [file for item in source for file in files_of(item)]
    path = Path(source).expanduser()
    if path.is_dir():
        found = list(path.iterdir())
    elif not path.exists() and re.search(r"[*?\[]", str(path)):
        found = list(map(Path, glob.glob(str(path), recursive=True)))
        if not found:
            raise MissingFile(f"No file matches '{source}'. The current folder is '{Path.cwd()}'.")
    else:
        return [(path, True)]
    return [(file, False) for file in sorted(found, key=natural_order)]


def read_files(
    source: Any, options: Options, lab: Any, skip_damaged: bool
) -> tuple[list[tuple[Path, Scans]], tuple[str, ...]]:
    files = dict(files_of(source))
    lab_file = Path(lab).expanduser().resolve() if isinstance(lab, str | os.PathLike) else None
    found, passed, damaged, values = [], [], [], 0
    for path, named in progress(files.items(), "Files"):
        if path.suffix.lower() == ".hdr" and envi.data_of(path) in files:
            continue
        is_lab = lab_file is not None and path.name == lab_file.name and path.resolve() == lab_file
        if not named and (is_lab or _STRAY.fullmatch(path.name) or not path.is_file()):
            passed.append(path.name + "/" * path.is_dir())
            continue
        try:
            found.append((path, scans := read_file(path, options)))
        except ReadError as error:
            if len(files) == 1 and named:
                raise
            if isinstance(error, NotSpectra) and not named:
                passed.append(path.name)
            elif skip_damaged:
                damaged.append(str(error))
            else:
                raise type(error)(
                    f"{error} To read the other files, use read(..., skip_damaged=True)."
                ) from None
        else:
            check_size((values := values + len(scans.values)), len(scans.bands))
    if not found:
        hint = " To look into folders, use a pattern such as 'scans/**/*'." * any(
            name[-1] == "/" for name in passed
        )
        seen = f" Passed over: {format_list(passed)}." if passed else ""
        raise ReadError(f"No spectra were found in '{source}'.{seen}{hint} {' '.join(damaged[:1])}".strip())
    notes = [f"Passed over, as holding no spectra: {format_list(passed, 20)}."] if passed else []
    if damaged:
        notes.append(warn(f"Left out {format_count(len(damaged), 'damaged file')}. {' '.join(damaged)}"))
    return found, tuple(notes)
