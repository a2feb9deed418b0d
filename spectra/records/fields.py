"""Declared records: a saved class lists its fields, each with a key in the file and a type.

The keys are the file format. Classes and attributes can be renamed freely.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list
from spectra.records.storage import RecordReader, RecordWriter, UnknownKind

# The length of each named dimension in a record, as far as it has been read.
Sizes = dict[str, int]


class FieldType(ABC):
    """Turns a value into JSON, and checks it on the way back."""

    def write(self, value: Any, writer: RecordWriter) -> Any:
        return value

    @abstractmethod
    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Any: ...


class Field(NamedTuple):
    """`attribute` holds the value in memory, where that name differs from the key."""

    key: str
    type: FieldType
    attribute: str | None = None


def write_fields(item: Any, fields: Sequence[Field], writer: RecordWriter) -> dict[str, Any]:
    record = {}
    for key, field_type, attribute in fields:
        record[key] = field_type.write(getattr(item, attribute or key), writer)
    return record


def read_fields(item: Any, fields: Sequence[Field], record: Any, reader: RecordReader, sizes: Sizes) -> None:
    """Check a record, and set the attributes of `item` from it."""
    require_keys(record, [field.key for field in fields])
    for key, field_type, attribute in fields:
        try:
            vars(item)[attribute or key] = field_type.read(record[key], reader, sizes)
        except UnknownKind:
            raise
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None


def require_type(stored: Any, expected: Any) -> Any:
    if not isinstance(stored, expected):
        raise ValueError(f"a value of type {type(stored).__name__} does not belong here")
    return stored


def require_keys(record: Any, keys: Iterable[str]) -> None:
    wrong_keys = set(require_type(record, dict)) ^ set(keys)
    if wrong_keys:
        raise ValueError(f"the keys {format_list(sorted(wrong_keys))} are missing or do not belong here")


def _require_size(dimension: str | int | None, size: int, sizes: Sizes) -> None:
    """A named dimension has one length throughout a record; None stands for any length."""
    expected = sizes.setdefault(dimension, size) if isinstance(dimension, str) else dimension
    if expected not in (None, size):
        raise ValueError(f"it has a length of {size} where {expected} is needed")


@dataclass
class Scalar(FieldType):
    python_type: type

    def write(self, value: Any, writer: RecordWriter) -> Any:
        return self.python_type(value)

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Any:
        return require_type(stored, self.python_type)


class Number(FieldType):
    """JSON has no NaN or infinity, so those are written as text."""

    def write(self, value: Any, writer: RecordWriter) -> float | str:
        return float(value) if math.isfinite(value) else str(float(value))

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> float:
        if stored in ("nan", "inf", "-inf"):
            return float(stored)
        return float(require_type(stored, int | float))


BOOLEAN = Scalar(bool)
INTEGER = Scalar(int)
NUMBER = Number()
TEXT = Scalar(str)


class Numbers(FieldType):
    """An array with these dimensions. `kind` is NumPy's letter for its type: f, i, u or b."""

    def __init__(self, *dimensions: str | int | None, kind: str = "f") -> None:
        self.dimensions = dimensions
        self.kind = kind

    def write(self, value: Any, writer: RecordWriter) -> dict[str, int]:
        return writer.add_array(value)

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Array:
        array = _array_of(stored, reader)
        if array.dtype.kind != self.kind or array.ndim != len(self.dimensions):
            raise ValueError(f"an array of {array.dtype} and shape {array.shape} does not belong here")
        for dimension, size in zip(self.dimensions, array.shape, strict=True):
            _require_size(dimension, size, sizes)
        return array


def _array_of(stored: Any, reader: RecordReader) -> Array:
    """A migration cannot add entries to the archive, and so writes short arrays as lists."""
    if isinstance(stored, list):
        return np.array(stored, float)
    require_keys(stored, ["array"])
    return reader.array(require_type(stored["array"], int))


@dataclass
class Nullable(FieldType):
    inner: FieldType

    def write(self, value: Any, writer: RecordWriter) -> Any:
        return None if value is None else self.inner.write(value, writer)

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Any:
        return None if stored is None else self.inner.read(stored, reader, sizes)


@dataclass
class ListOf(FieldType):
    inner: FieldType
    length: str | int | None = None

    def write(self, value: Any, writer: RecordWriter) -> list[Any]:
        return [self.inner.write(item, writer) for item in value]

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Sequence[Any]:
        _require_size(self.length, len(require_type(stored, list)), sizes)
        return [self.inner.read(item, reader, sizes) for item in stored]


class TupleOf(ListOf):
    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Sequence[Any]:
        return tuple(super().read(stored, reader, sizes))


RANGE = TupleOf(NUMBER, 2)


class Record(FieldType):
    """An object of a class that lists its own `_fields`.

    `shared` ties dimensions of the outer record to attributes of this one, as in columns="n_columns".
    """

    def __init__(self, cls: Any, **shared: str) -> None:
        self.cls = cls
        self.shared = shared

    def write(self, value: Any, writer: RecordWriter) -> dict[str, Any]:
        return write_fields(value, self.cls._fields, writer)

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Any:
        item = object.__new__(self.cls)
        read_fields(item, self.cls._fields, stored, reader, {})
        for dimension, attribute in self.shared.items():
            _require_size(dimension, getattr(item, attribute), sizes)
        return item


Fields = tuple[Field, ...]
