"""The lines of a table, of which only the ends need be in memory."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, overload

import numpy as np

from spectra.formats.tables.outline import ELISION, open_source


class _Middle(NamedTuple):
    """The part of a line that is left in the file."""

    span: range
    n_delimiters: int


class Lines(Sequence[str]):
    """Lines without quoting, which `delimiter` cuts into cells. They read like a list of whole lines.

    A line whose row is in `spans` is given with an ELISION, in place of those bytes of the `source`.
    Its width and the cells near its ends are known without going back to the file.
    """

    def __init__(
        self,
        texts: list[str],
        delimiter: str,
        spans: dict[int, range] | None = None,
        source: Path | bytes = b"",
    ) -> None:
        self.delimiter = delimiter
        self.widths = np.array([text.count(delimiter) + 1 for text in texts], int)
        self._texts = texts
        self._source = source
        self._middles: dict[int, _Middle] = {}
        spans = spans or {}
        for (row, span), middle in zip(spans.items(), self._read(spans.values()), strict=True):
            self._middles[row] = _Middle(span, self._count_delimiters(middle))
            self.widths[row] += self._middles[row].n_delimiters

    def __len__(self) -> int:
        return len(self._texts)

    @overload
    def __getitem__(self, row: int) -> str: ...

    @overload
    def __getitem__(self, row: slice) -> list[str]: ...

    def __getitem__(self, row: int | slice) -> str | list[str]:
        if not self._middles:
            return self._texts[row]
        rows = range(len(self))
        if isinstance(row, slice):
            return [self[each] for each in rows[row]]
        return self.as_bytes([rows[row]])[0].decode()

    def __setitem__(self, row: int, line: str) -> None:
        self._middles.pop(row, None)
        self._texts[row] = line
        self.widths[row] = line.count(self.delimiter) + 1

    def as_bytes(self, rows: list[int]) -> list[bytes]:
        """Whole lines, in UTF-8."""
        lines = [self._texts[row].encode(errors="replace") for row in rows]
        elided = [number for number, row in enumerate(rows) if row in self._middles]
        spans = [self._middles[rows[number]].span for number in elided]
        for number, middle in zip(elided, self._read(spans), strict=True):
            lines[number] = lines[number].replace(ELISION.encode(), middle)
        return lines

    def drop_blank(self, blank: str) -> list[int]:
        """Remove the lines that hold only the characters in `blank`, and return the rows of the others."""
        for row in list(self._middles):
            if not self._texts[row].lstrip(blank + ELISION):
                self._take_whole(row)
        filled = [row for row, text in enumerate(self._texts) if text.lstrip(blank)]
        if len(filled) < len(self):
            self._texts = [self._texts[row] for row in filled]
            self._middles = {
                new: self._middles[old] for new, old in enumerate(filled) if old in self._middles
            }
            self.widths = self.widths[filled]
        return filled

    def rows_unlike(self, line: str, rows: Iterable[int]) -> list[int]:
        """Those of `rows` that differ from `line`. Most show it by their beginning."""
        unlike = []
        for row in rows:
            beginning = self._texts[row].partition(ELISION)[0]
            if not line.startswith(beginning) or self[row] != line:
                unlike.append(row)
        return unlike

    def length(self, row: int) -> int:
        """The number of characters in a line."""
        if row in self._middles:
            return len(self._texts[row]) - len(ELISION) + len(self._middles[row].span)
        return len(self._texts[row])

    def cells(self, rows: Iterable[int], position: int) -> list[str]:
        """The cells at one position, which are empty beyond the end of a line."""
        all_rows = np.fromiter(rows, int)
        n_cells_from_there = self.widths[all_rows] - position
        cells = []
        for row, from_end in zip(all_rows.tolist(), n_cells_from_there.tolist(), strict=True):
            if from_end <= 0:
                cells.append("")
                continue
            while row in self._middles and not self._is_at_hand(row, position, from_end):
                self._widen_ends(row)
            if position < from_end:
                cells.append(self._texts[row].split(self.delimiter, position + 1)[position])
            else:
                cells.append(self._texts[row].rsplit(self.delimiter, from_end)[-from_end])
        return cells

    def resize(self, row: int, width: int) -> bool:
        """Pad or cut a line to `width` cells. False, and no change, if that would cut off a filled cell."""
        n_extra = self.widths[row] - width
        if n_extra <= 0:
            self._texts[row] += self.delimiter * -n_extra
        else:
            last_part = self._texts[row].rpartition(ELISION)[2]
            if last_part.count(self.delimiter) < n_extra:
                self._take_whole(row)
            kept, *extra_cells = self._texts[row].rsplit(self.delimiter, n_extra)
            if any(cell.strip() for cell in extra_cells):
                return False
            self._texts[row] = kept
        self.widths[row] = width
        return True

    def _is_at_hand(self, row: int, position: int, from_end: int) -> bool:
        """Whether the nearer end of a line holds all of a cell."""
        beginning, _, ending = self._texts[row].partition(ELISION)
        if position < from_end:
            return beginning.count(self.delimiter) > position
        return ending.count(self.delimiter) >= from_end

    def _take_whole(self, row: int) -> None:
        whole_line = self[row]
        self[row] = whole_line

    def _widen_ends(self, row: int) -> None:
        """Take more of a line from the file, enough that the next columns are at hand too."""
        span = self._middles[row].span
        text = self._texts[row]
        step = len(text)
        if len(span) <= 2 * step:
            self._take_whole(row)
            return
        (middle,) = self._read([span])
        self._texts[row] = text.replace(ELISION, middle[:step].decode() + ELISION + middle[-step:].decode())
        self._middles[row] = _Middle(span[step:-step], self._count_delimiters(middle[step:-step]))

    def _read(self, spans: Iterable[range]) -> Iterator[bytes]:
        # The file is never left open: Windows would keep the user from correcting it.
        with open_source(self._source) as stream:
            for span in spans:
                stream.seek(span.start)
                middle = stream.read(len(span))
                if len(middle) != len(span):
                    raise ValueError("it changed while it was being read. Read it again.")
                yield middle

    def _count_delimiters(self, data: bytes) -> int:
        # In long lines this is faster than bytes.count.
        return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(self.delimiter)))
