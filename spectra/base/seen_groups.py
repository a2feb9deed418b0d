"""Know a model's training groups again, such as its profiles, without keeping their labels."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self
from zlib import crc32

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, evenly_spaced, squared_distances
from spectra._utils.ids import id_key
from spectra._utils.messages import quoted
from spectra.records.fields import TEXT, Field, Fields, Numbers
from spectra.samples.labels import label_text

_BLANK = 0
# Two campaigns can both number their plots from 1. With this many rows, the spectra can show that.
_MIN_ROWS_TO_REFUTE = 5
_MAX_ROWS_COMPARED = 100
# The usual row's chance is 0.5 if the labels mean nothing, and near 0 in real profiles.
_MAX_CHANCE = 0.25


class SharedGroups(NamedTuple):
    """A mask of the new rows whose label occurs in the fit, and whether the spectra bear the labels out."""

    name: str
    rows: Array
    are_alike: bool


@dataclass
class SeenGroups:
    """The name of the labels, as notes show it, and a checksum of each training row's label."""

    name: str
    checksums: Array

    _fields: ClassVar[Fields] = (Field("name", TEXT), Field("checksums", Numbers(None, kind="u")))

    @classmethod
    def learn(cls, labels: pd.Series) -> Self:
        return cls(quoted(labels.name), _checksums(labels))

    def find_in(self, labels: pd.Series, new: Array, trained: Array) -> SharedGroups:
        """`new` and `trained` are the features of the new rows and of the training rows."""
        checksums = _checksums(labels)
        is_shared = np.isin(checksums, self.checksums) & (checksums != _BLANK)
        rows = np.flatnonzero(is_shared)
        if len(rows) < _MIN_ROWS_TO_REFUTE:
            return SharedGroups(self.name, is_shared, True)
        rows = rows[evenly_spaced(len(rows), _MAX_ROWS_COMPARED)]
        is_own_group = checksums[rows, None] == self.checksums
        chances = _chances_of_nearness(squared_distances(new[rows], trained), is_own_group)
        return SharedGroups(self.name, is_shared, bool(np.median(chances) <= _MAX_CHANCE))


def _chances_of_nearness(distances: Array, is_own_group: Array) -> Array:
    """For each new row, the chance that a random group of its own group's size would come nearer to it."""
    to_own_group = distances.min(axis=1, where=is_own_group, initial=np.inf)
    share_nearer = (distances < to_own_group[:, None]).mean(axis=1)
    return 1 - (1 - share_nearer) ** is_own_group.sum(axis=1)


def _checksums(labels: pd.Series) -> Array:
    codes, levels = pd.factorize(labels)
    checksums = [crc32(id_key(label_text(level)).encode()) for level in levels]
    return np.array([*checksums, _BLANK], np.uint32)[codes]
