"""The state of writing, and of reading, one model file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.ids import POSITION


class RecordWriter:
    """Collects the arrays of a file, and hides its sample ids unless `keep_ids`."""

    def __init__(self, keep_ids: bool) -> None:
        self.keep_ids = keep_ids
        self.arrays: list[Array] = []
        self._array_numbers: dict[int, int] = {}
        self._sample_numbers: dict[str, int] = {}

    def add_array(self, array: Array) -> dict[str, int]:
        """A reference to the array. One that several parts share is stored once."""
        if id(array) not in self._array_numbers:
            self._array_numbers[id(array)] = len(self.arrays)
            self.arrays.append(array)
        return {"array": self._array_numbers[id(array)]}

    def sample_ids(self, ids: pd.Index) -> pd.Index:
        """The ids, or a running number for each, which still tells replicates and pairs."""
        if self.keep_ids or ids.name == POSITION:
            return ids
        numbers = [self._sample_numbers.setdefault(str(name), len(self._sample_numbers) + 1) for name in ids]
        return pd.Index(numbers, name="sample number")


class UnknownKind(ValueError):
    """A file holds a kind of model, or a parameter, that this release does not have."""


@dataclass
class RecordReader:
    """`array` fetches an array by its number, and `kinds` has the class for each kind of estimator."""

    array: Callable[[int], Array]
    kinds: Mapping[str, Any]
