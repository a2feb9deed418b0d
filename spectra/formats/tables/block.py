"""The cells of many lines, parsed by one call of polars."""

from typing import TYPE_CHECKING

import numpy as np

from spectra._utils.arrays import Array
from spectra.formats.tables.delimiters import INNER_DELIMITER

if TYPE_CHECKING:
    import polars as pl


class Block:
    """Lines without quoting, end to end. `widths` are their numbers of cells.

    Polars is told that the delimiter ends a line, and so sees one long column. That is twice as fast as
    thousands of columns, and gives the numbers in the order in which an array holds them.
    """

    def __init__(self, lines: list[bytes], widths: Array, delimiter: str) -> None:
        self._delimiter = delimiter
        self._shape = (len(lines), int(widths.max()))
        mark = delimiter.encode()
        padded = lines.copy()
        for number in np.flatnonzero(widths < widths.max()):
            padded[number] += mark * (widths.max() - widths[number])
        # Between two more cells, no id can pass for the mark of a compressed file, nor a blank be lost.
        self._data = mark.join([b"0", *padded, b"0"])

    def plain_numbers(self, decimal: str | None) -> Array:
        """The numbers, with a row for each line and NaN for any other cell."""
        data = self._data
        if decimal == ",":
            decimal_comma = INNER_DELIMITER if self._delimiter == "," else ","
            data = data.translate(bytes.maketrans(decimal_comma.encode(), b"."))
        numbers = self._parse(data, as_numbers=True).fill_null(np.nan).to_numpy()
        return numbers.reshape(self._shape)

    def cells(self, lines: Array, positions: Array) -> list[str]:
        """The text of one cell for each pair of a line and a position."""
        places = np.ravel_multi_index((lines, positions), self._shape)
        return self._parse(self._data, as_numbers=False).gather(places).fill_null("").to_list()

    def _parse(self, data: bytes, *, as_numbers: bool) -> "pl.Series":
        import polars as pl

        column = pl.read_csv(
            data,
            has_header=False,
            eol_char=self._delimiter,
            separator="\n",
            quote_char=None,
            schema={"cell": pl.Float64 if as_numbers else pl.String},
            ignore_errors=True,
        )
        return column.to_series()[1:-1]
