"""Know a model's training samples again, without keeping their ids."""

from dataclasses import dataclass
from typing import ClassVar, Self
from zlib import crc32

import numpy as np

from spectra._utils.arrays import Array
from spectra.records.fields import Field, Fields, Numbers
from spectra.samples.training_rows import TrainingRows


@dataclass
class SeenSamples:
    """A checksum for each training sample, of its id together with its first lab value."""

    id_checksums: Array

    _fields: ClassVar[Fields] = (Field("id_checksums", Numbers(None, kind="u")),)

    @classmethod
    def learn(cls, data: TrainingRows) -> Self:
        return cls(_id_checksums(data))

    def find_in(self, data: TrainingRows) -> Array:
        """Mask of the samples of `data` that were in the fit."""
        return np.isin(_id_checksums(data), self.id_checksums)


def _id_checksums(data: TrainingRows) -> Array:
    ids = data.ids[data.first_scans].tolist()
    values = data.y.reshape(len(data.y), -1)[data.first_scans, 0].tolist()
    texts = [f"{name} {value:.6g}" for name, value in zip(ids, values, strict=True)]
    return np.array([crc32(text.encode()) for text in texts], np.uint32)
