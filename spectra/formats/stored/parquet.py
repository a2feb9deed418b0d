"""Parquet files, through polars."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from spectra.formats.limits import check_size, check_unpacked_size
from spectra.formats.stored.objects import Group, Unreadable

_BYTES_PER_VALUE = 8
_NESTED = Unreadable("lists within a column are not read, so give each band a column of its own")
_UNNAMED_PANDAS_INDEX = "__index_level_0__"


def read(path: Path, encoding: str | None) -> Group:
    import polars as pl

    # A full path, taken literally, can be neither a pattern nor an address.
    file = path.resolve()
    scan = pl.scan_parquet(file, glob=False, hive_partitioning=False)
    schema = scan.collect_schema()
    n_rows = scan.select(pl.len()).collect().item()
    n_packed = path.stat().st_size
    check_size(n_rows, len(schema))
    check_unpacked_size(n_rows * len(schema) * _BYTES_PER_VALUE, n_packed)

    # The lengths of lists are declared nowhere.
    nested = [name for name, dtype in schema.items() if dtype.is_nested() or dtype == pl.Binary]
    frame = scan.drop(pl.selectors.by_name(nested)).collect()
    # A text that many rows share is stored once.
    lengths = [column.str.len_bytes() for column in frame.select(pl.col(pl.String))]
    lengths += [column.cat.len_bytes() for column in frame.select(pl.col(pl.Categorical, pl.Enum))]
    check_unpacked_size(sum(int(column.cast(pl.Int64).sum()) for column in lengths), n_packed)
    frame = frame.cast({pl.Categorical: pl.String, pl.Enum: pl.String, pl.Decimal: pl.Float64})

    columns: dict[str, Any] = {column.name: pd.Series(column.to_numpy()) for column in frame}
    with file.open("rb") as stream:
        metadata = pl.read_parquet_metadata(stream)
    table = _with_index_first(columns, metadata)
    table.members |= dict.fromkeys(nested, _NESTED)
    return Group({path.stem: table})


def _with_index_first(columns: dict[str, Any], metadata: dict[str, str]) -> Group:
    """pandas writes a table's index, which mostly holds the ids, after its columns."""
    table = Group(is_table=True)
    for name in json.loads(metadata.get("pandas", "{}")).get("index_columns", []):
        # An index that counts the rows is described, and not stored.
        if not isinstance(name, str) or name not in columns:
            continue
        index = columns.pop(name)
        if name != _UNNAMED_PANDAS_INDEX:
            table.add(name, index)
        elif index.dtype.kind != "i":
            table.row_names = index.astype(str).tolist()
    table.members |= columns
    return table
