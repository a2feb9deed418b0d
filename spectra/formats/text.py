"""The text of a file, whatever its encoding, and compressed or not."""

import gzip
import io
from pathlib import Path

from spectra.formats.errors import NotSpectra
from spectra.formats.limits import GIGABYTE, MAX_FILE_BYTES

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "gb18030", "cp932"]
_UNPACKED_AT_ONCE = 2**24
# A binary file can decode by chance, but then has control characters near its start.
_PROBED_CHARACTERS = 5000


def decode_file(path: Path, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    """A file's text, and a note if its encoding had to be guessed."""
    from charset_normalizer import from_bytes

    data = _unpack(path) if path.suffix.lower() == ".gz" else path.read_bytes()
    if encoding:
        return data.decode(encoding).removeprefix("\ufeff"), ()

    matches = from_bytes(data, threshold=100, cp_isolation=_ENCODINGS)
    # Tables hold too few words to judge by: left to itself, the library takes valid UTF-8 for Korean.
    as_utf8 = (match for match in matches if "utf_8" in match.could_be_from_charset)
    best = next(as_utf8, matches.best())
    if best is None or "\1" in str(best)[:_PROBED_CHARACTERS]:
        raise NotSpectra("it is neither text nor an instrument format that is known here.")
    if best.encoding.startswith("utf"):
        return str(best), ()
    note = (
        f"The text was read as {best.encoding}. If letters look wrong, say so with read(..., encoding=...)."
    )
    return str(best), (note,)


def _unpack(path: Path) -> bytes:
    unpacked = io.BytesIO()
    with gzip.open(path) as stream:
        while unpacked.write(stream.read(_UNPACKED_AT_ONCE)):
            if unpacked.tell() > MAX_FILE_BYTES:
                raise ValueError(f"it unpacks to over {MAX_FILE_BYTES // GIGABYTE} GB. Read it in parts.")
    return unpacked.getvalue()
