"""Users' own values in a model file: parameters, labels, tables, sample ids and notes."""

import math
from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.messages import NoteOnSamples
from spectra.records.fields import FieldType, Sizes, TupleOf, require_keys, require_type
from spectra.records.storage import RecordReader, RecordWriter


class Plain(FieldType):
    """Numbers, text, lists, arrays and pandas tables. On reading, the whole must be of type `expected`."""

    def __init__(self, expected: Any = object) -> None:
        self.expected = expected

    def write(self, value: Any, writer: RecordWriter) -> Any:
        return _encode(value, writer)

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Any:
        return require_type(_decode(stored, reader), self.expected)


class SampleIds(Plain):
    """An index of sample ids."""

    def write(self, value: pd.Index, writer: RecordWriter) -> Any:
        return super().write(writer.sample_ids(value), writer)


class TableBySample(Plain):
    """A DataFrame whose index holds sample ids."""

    def write(self, value: pd.DataFrame, writer: RecordWriter) -> Any:
        return super().write(value.set_axis(writer.sample_ids(value.index)), writer)


class Note(FieldType):
    """A sentence. One that names samples is kept in both of its forms, or else only in that without ids."""

    def write(self, value: str, writer: RecordWriter) -> Any:
        if not isinstance(value, NoteOnSamples):
            return value
        if not writer.keep_ids:
            return value.without_ids
        return {"text": str(value), "without_ids": value.without_ids}

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> str:
        if isinstance(stored, str):
            return stored
        require_keys(stored, ["text", "without_ids"])
        return NoteOnSamples(require_type(stored["text"], str), require_type(stored["without_ids"], str))


FRAME = Plain(pd.DataFrame)
LABELS = Plain(list)
NOTES = TupleOf(Note())
SAMPLE_IDS = SampleIds(pd.Index)
SERIES = Plain(pd.Series)
TABLE_BY_SAMPLE = TableBySample(pd.DataFrame)


def _encode(item: Any, writer: RecordWriter) -> Any:
    def encode_all(*parts: Any) -> list[Any]:
        return [_encode(part, writer) for part in parts]

    if isinstance(item, np.number | np.bool_):
        item = item.item()
    if item is None or item is pd.NA or item is pd.NaT:
        return None
    if isinstance(item, float) and not math.isfinite(item):
        return {"float": repr(item)}
    if isinstance(item, int | float | str):
        return item
    if isinstance(item, list | range):
        return encode_all(*item)
    if isinstance(item, tuple):
        return {"tuple": encode_all(*item)}
    if isinstance(item, date):
        return {"time": item.isoformat()}
    if isinstance(item, np.ndarray) and item.dtype.kind in "biuf":
        return writer.add_array(item)
    if isinstance(item, np.ndarray):
        return {"cells": encode_all(*pd.Series(item).tolist())}
    if isinstance(item, pd.Index):
        return {"index": encode_all(item.to_numpy(), item.name)}
    if isinstance(item, pd.Series):
        return {"series": encode_all(item.to_numpy(), item.index, item.name)}
    if isinstance(item, pd.DataFrame):
        columns = [column.to_numpy() for _, column in item.items()]
        return {"frame": encode_all(columns, item.index, item.columns)}
    raise ValueError(f"A model file cannot hold a {type(item).__name__}: only numbers, text and tables.")


def _decode(stored: Any, reader: RecordReader) -> Any:
    if isinstance(stored, list):
        return [_decode(part, reader) for part in stored]
    if not isinstance(stored, dict):
        return stored
    [(tag, content)] = stored.items()
    if tag == "array":
        return reader.array(require_type(content, int))
    return _MAKERS[tag](_decode(content, reader))


def _make_index(parts: list[Any]) -> pd.Index:
    values, name = parts
    return pd.Index(values, name=name, copy=False, tupleize_cols=False)


def _make_series(parts: list[Any]) -> pd.Series:
    values, index, name = parts
    return pd.Series(values[:], index, name=name, copy=False)


def _make_frame(parts: list[Any]) -> pd.DataFrame:
    columns, index, labels = parts
    frame = pd.DataFrame({number: column[:] for number, column in enumerate(columns)}, index, copy=False)
    frame.columns = labels
    return frame


_MAKERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "tuple": tuple,
    "time": pd.Timestamp,
    "cells": lambda cells: np.fromiter(cells, object, len(cells)),
    "index": _make_index,
    "series": _make_series,
    "frame": _make_frame,
}
