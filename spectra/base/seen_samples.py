"""Know a model's training samples again, without keeping their ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from spectra._utils.arrays import Array, centred, column_scales, evenly_spaced
from spectra._utils.codes import codes_of_pairs
from spectra.base.seen_groups import SeenGroups, SharedGroups
from spectra.quality.features import shape_features
from spectra.quality.twins import pairs_with_equal_values
from spectra.records.fields import Field, Fields, ListOf, Nullable, Numbers, Record
from spectra.samples.labels import labels_named
from spectra.samples.training_rows import TrainingRows

_N_PROBE_BANDS = 32
# In fewer columns, equal rows are a sample's only if its lab value is equal too.
_MIN_COLUMNS = 6
# Rows are equal within this share of the spread between training rows, which forgives a file's rounding.
_TOLERANCE = 2e-3


@dataclass
class SeenSamples:
    """A checksum of each sample's id with its value, and each row's value and spectrum at a few bands."""

    id_checksums: Array
    probes: Array | None
    lab_values: Array | None
    groups: Sequence[SeenGroups]

    _fields: ClassVar[Fields] = (
        Field("id_checksums", Numbers(None, kind="u")),
        Field("probes", Nullable(Numbers("rows", None))),
        Field("lab_values", Nullable(Numbers("rows"))),
        Field("groups", ListOf(Record(SeenGroups))),
    )

    @classmethod
    def learn(cls, matrix: Array, data: TrainingRows) -> Self:
        groups = [SeenGroups.learn(labels.iloc[data.kept]) for labels in data.grouping.labels()]
        return cls(_id_checksums(data), _probes(matrix), _lab_values(data), groups)

    def find_groups_in(self, matrix: Array, lab: pd.DataFrame) -> list[SharedGroups]:
        """For each kind of group that the fit held out, the new rows that belong to one of its groups."""
        if not self.groups or self.probes is None:
            return []
        features = shape_features(np.vstack([_probes(matrix), self.probes]).astype(float))
        new, trained = np.split(features, [len(matrix)])
        columns = [column for _, column in lab.items()]
        shared = []
        for groups in self.groups:
            labels = labels_named(groups.name, columns, lab.index)
            if labels is not None:
                shared.append(groups.find_in(labels, new, trained))
        return shared

    def find_in(self, matrix: Array, data: TrainingRows) -> Array:
        """Mask of the samples that were in the fit: by a scan of that soil, or by its id and value."""
        is_seen = np.isin(_id_checksums(data), self.id_checksums)
        # Numbered samples of two sets can share a number and a rounded value by chance.
        is_seen &= is_seen.sum() > max(2, len(is_seen) / 10)
        if self.probes is None or self.lab_values is None:
            return is_seen
        probes = _probes(matrix)
        values = _lab_values(data)
        if probes.shape[1] >= _MIN_COLUMNS:
            is_repeated = _has_equal_row(probes, self.probes) | _has_twin(
                probes, values, self.probes, self.lab_values
            )
        else:
            is_repeated = _has_equal_row(
                np.column_stack([probes, values]), np.column_stack([self.probes, self.lab_values])
            )
            is_repeated &= is_repeated.mean() > 0.1
        is_seen[data.sample_codes[is_repeated]] = True
        return is_seen


def _probes(matrix: Array) -> Array:
    return matrix[:, evenly_spaced(matrix.shape[1], _N_PROBE_BANDS)].astype(np.float32)


def _lab_values(data: TrainingRows) -> Array:
    return data.y.reshape(len(data.y), -1)[:, 0].astype(np.float32)


def _has_equal_row(new: Array, trained: Array) -> Array:
    scales = column_scales(centred(trained.astype(float)))
    distances, _ = KDTree(trained / scales).query(new / scales, p=np.inf, distance_upper_bound=_TOLERANCE)
    return np.isfinite(distances)


def _has_twin(new: Array, new_values: Array, trained: Array, trained_values: Array) -> Array:
    features = shape_features(np.vstack([new, trained]).astype(float))
    pairs = pairs_with_equal_values(features, np.concatenate([new_values, trained_values]))
    codes = codes_of_pairs(pairs, len(features))
    return np.isin(codes[: len(new)], codes[len(new) :])


def _id_checksums(data: TrainingRows) -> Array:
    ids = data.ids[data.first_scans].tolist()
    values = data.y.reshape(len(data.y), -1)[data.first_scans, 0].tolist()
    texts = [f"{name} {value:.6g}" for name, value in zip(ids, values, strict=True)]
    return np.array([crc32(text.encode()) for text in texts], np.uint32)
