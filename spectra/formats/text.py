"""The text of a file, whatever its encoding, and compressed or not."""

import gzip
import io
from pathlib import Path

from spectra.formats.errors import NotSpectra
from spectra.formats.limits import GIGABYTE, MAX_FILE_BYTES

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Tables hold too few words to tell apart more than Western Windows, Chinese and Japanese.
_CODE_PAGES = ["cp1252", "gb18030", "cp932"]
_UNPACKED_AT_ONCE = 2**24


def decode_file(path: Path, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    """A file's text, and a note if its encoding had to be guessed."""
    return decode(read_unpacked(path), encoding)


def decode(data: bytes, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    """The text, and a note if its encoding had to be guessed."""
    import chardet

    if encoding:
        return data.decode(encoding).removeprefix("\ufeff"), ()
    guess = chardet.detect(
        data, include_encodings=_UNICODE + _CODE_PAGES, max_bytes=MAX_FILE_BYTES, compat_names=False
    )["encoding"]
    if guess is None:
        raise NotSpectra("it is neither text nor an instrument format that is known here.")
    note = f"The text was read as {guess}. If letters look wrong, say so with read(..., encoding=...)."
    return data.decode(guess), (note,) if guess in _CODE_PAGES else ()


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def read_unpacked(path: Path) -> bytes:
    if not is_compressed(path):
        return path.read_bytes()
    unpacked = io.BytesIO()
    with gzip.open(path) as stream:
        while unpacked.write(stream.read(_UNPACKED_AT_ONCE)):
            if unpacked.tell() > MAX_FILE_BYTES:
                raise ValueError(f"it unpacks to over {MAX_FILE_BYTES // GIGABYTE} GB. Read it in parts.")
    return unpacked.getvalue()
