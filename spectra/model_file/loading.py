"""Open a model file: a ZIP archive of JSON and arrays. docs/model-file.md has the format."""

import io
import json
import math
import zipfile
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from sklearn.pipeline import Pipeline

from spectra._utils.arrays import Array
from spectra._utils.file_kinds import CONTENTS_ENTRY, FORMAT_NAME
from spectra.base.regressor import Regressor
from spectra.base.saving import FORMAT_VERSION, MAX_FILE_BYTES, MAX_JSON_BYTES, MODEL
from spectra.base.step import Step
from spectra.calibration.calibrator import Calibrator
from spectra.model_file.format1.migration import migrate_format1
from spectra.model_file.kinds import KINDS
from spectra.records.storage import RecordReader, UnknownKind
from spectra.study.band_equation import BandEquation

# What a file can hold. Its type is known only once it is open.
LoadedModel: TypeAlias = Calibrator | Regressor | BandEquation | Step | Pipeline | dict[Any, Any]


def load(path: str | Path) -> LoadedModel:
    """Open a model file of this or any earlier release.

    The file holds only numbers and text, so no code in it can run.

    Parameters
    ----------
    path : str or Path
        A file that `save` wrote.

    Returns
    -------
    estimator, Pipeline or dict
        What was saved, ready to predict.

    Examples
    --------
    >>> import tempfile
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sp.PLS(5).fit(soils[:100], "som").save(f"{folder}/som.spectra")
    ...     model = sp.load(f"{folder}/som.spectra")
    >>> model.predict(soils[100:]).shape
    (25,)
    """
    path = Path(path)
    if not path.is_file():
        raise ValueError(f"There is no model file '{path}'. Check the name and the folder.")
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read_model(archive, path.stat().st_size)
        except UnknownKind as error:
            raise ValueError(
                f"'{path}' is from a newer soil-spectra: it has {error}. Upgrade soil-spectra."
            ) from None
        # Damage can surface as nearly any error of the archive, JSON or array readers.
        except Exception as error:
            raise ValueError(
                f"'{path}' is damaged, or is no model file ({error}). Copy it again, or save the model anew."
            ) from None


def _read_model(archive: zipfile.ZipFile, file_size: int) -> LoadedModel:
    contents = _read_contents(archive, file_size)
    if contents["version"] > FORMAT_VERSION:
        raise UnknownKind(
            f"format {contents['version']}, and this release reads up to format {FORMAT_VERSION}"
        )
    record = contents["model"]
    if contents["version"] == 1:
        record = migrate_format1(record)

    # Each array is read once and never copied, however often the file refers to it.
    @cache
    def read_array(number: int) -> Array:
        return _parse_array(archive.read(f"arrays/{number}.npy"))

    return MODEL.read(record, RecordReader(read_array, KINDS), {})


def _read_contents(archive: zipfile.ZipFile, file_size: int) -> dict[str, Any]:
    # With nothing compressed, memory is bounded by the size of the file.
    entries = archive.infolist()
    is_compressed = any(entry.compress_type for entry in entries)
    if is_compressed or sum(entry.file_size for entry in entries) > file_size:
        raise ValueError("its entries are compressed, or claim more bytes than it has")
    if file_size > MAX_FILE_BYTES or archive.getinfo(CONTENTS_ENTRY).file_size > MAX_JSON_BYTES:
        raise ValueError("it is larger than any model file")
    contents = json.loads(archive.read(CONTENTS_ENTRY))
    if contents["format"] != FORMAT_NAME or contents["version"] < 1:
        raise ValueError("its format is not known")
    return contents


def _parse_array(data: bytes) -> Array:
    """np.load would allocate whatever the header asks for."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, is_fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biuf" or is_fortran_order or max(shape, default=0) > len(data):
        raise ValueError("an array holds something other than numbers")
    return np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape).copy()
