"""A large file without the middles of its long lines.

Ids, lab values, quotes and accents stand at the ends of a line, and plain numbers between them. The ends are
decoded and unquoted like any small file. The middles, which are nearly all of the file, stay where they are.
"""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from spectra.formats.text import is_compressed, read_unpacked

# Stands in for the middle of a line.
ELISION = "\x1a"
_MIN_LARGE_FILE_BYTES = 2**20
# How many bytes are kept at each end of a line: the first of these that leaves a plain middle.
_MARGINS = (128, 512, 2048, 8192)
_MIN_MIDDLE_BYTES = 512
# The later bytes of a Chinese or Japanese letter can look like ASCII, so the cut keeps clear of letters.
_MAX_LETTER_BYTES = 4
_BUFFER_BYTES = 2**20


@dataclass
class Outline:
    """`data` has an ELISION for each of `middles`, which are ranges of bytes in the `source`."""

    data: bytes
    middles: list[range] = field(default_factory=list)
    source: Path | bytes = b""


def read_outline(path: Path) -> Outline:
    # A compressed file cannot be read from the middle, so it is held unpacked.
    source = read_unpacked(path) if is_compressed(path) else path
    n_bytes = len(source) if isinstance(source, bytes) else path.stat().st_size
    if n_bytes < _MIN_LARGE_FILE_BYTES:
        return Outline(source if isinstance(source, bytes) else path.read_bytes())

    kept = io.BytesIO()
    middles = []
    line_start = 0
    with open_source(source, _BUFFER_BYTES) as stream:
        for line in stream:
            margin = _margin_around_plain_middle(line)
            if margin is None:
                kept.write(line)
            else:
                kept.write(line[:margin] + ELISION.encode() + line[-margin:])
                middles.append(range(line_start + margin, line_start + len(line) - margin))
            line_start += len(line)
    return Outline(kept.getvalue(), middles, source)


def open_source(source: Path | bytes, buffer_bytes: int = 0) -> BinaryIO:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    return source.open("rb", buffering=buffer_bytes)


def _margin_around_plain_middle(line: bytes) -> int | None:
    """A plain middle is ASCII, and neither holds quotes nor stands within them."""
    for margin in _MARGINS:
        if len(line) < 2 * margin + _MIN_MIDDLE_BYTES:
            break
        middle = line[margin - _MAX_LETTER_BYTES : -margin]
        is_within_quotes = line.count(b'"', 0, margin) % 2 or line.count(b'"', -margin) % 2
        # UTF-16 has zeros between its digits, and old Macintosh files end their lines in returns.
        has_marks = b'"' in middle or b"\0" in middle or b"\r" in middle
        if not has_marks and not is_within_quotes and middle.isascii():
            return margin
    return None
