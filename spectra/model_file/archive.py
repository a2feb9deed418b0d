"""The model file: a ZIP archive of JSON and arrays. docs/model-file.md has the format."""

import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.files import atomic_write
from spectra._version import __version__
from spectra.model_file.codec import Decoder, Encoder, require_model

FORMAT = 1
_NAME, _CONTENTS = "soil-spectra model", "model.json"
_OTHER_FILES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".hdr", ".img", ".sli", ".asd", ".html", ".ipynb")
_MOST_BYTES, _MOST_JSON = 4_000_000_000, 200_000_000


def save(model: Any, path: str | Path) -> None:
    """Write a fitted model, a pipeline of this package's steps, or a dict of such models."""
    require_model(model)
    if Path(path).suffix.lower() in _OTHER_FILES:
        raise ValueError(f"'{path}' names another kind of file. End a model file's name in .spectra.")
    encoder = Encoder()
    contents = {"format": _NAME, "version": FORMAT, "written_by": __version__, "model": encoder(model)}
    text = json.dumps(contents, allow_nan=False)
    if (
        len(text) > _MOST_JSON
        or len(text) + sum(array.nbytes + 500 for array in encoder.arrays) > _MOST_BYTES
    ):
        raise ValueError("A model file holds up to 4 GB, and this is more. Save one model in each file.")
    with atomic_write(Path(path)) as target, zipfile.ZipFile(target, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_CONTENTS), text)
        for number, array in enumerate(encoder.arrays):
            with archive.open(zipfile.ZipInfo(f"arrays/{number}.npy"), "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, np.asarray(array, order="C"), (1, 0), allow_pickle=False)


def load(path: str | Path) -> Any:
    """Open a model file. It holds only numbers and text, so no code in it can run."""
    path = Path(path)
    if not path.is_file():
        raise ValueError(f"There is no model file '{path}'. Check the name and the folder.")
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                contents = _contents(archive, path.stat().st_size)
                if contents["version"] == FORMAT:
                    model = Decoder(lambda number: _array(archive.read(f"arrays/{number}.npy")))(
                        contents["model"]
                    )
                    require_model(model)
                    return model
        # Damage can surface as nearly any error of the archive, JSON or array readers.
        except Exception as error:
            raise ValueError(
                f"'{path}' is damaged, or is no model file ({error}). Copy it again, or save the model anew."
            ) from None
    raise ValueError(
        f"'{path}' has format {contents['version']}, from a newer soil-spectra; this one reads format "
        f"{FORMAT}. Upgrade soil-spectra."
    )


def _contents(archive: zipfile.ZipFile, size: int) -> dict[str, Any]:
    # With nothing compressed, memory is bounded by the size of the file.
    entries = archive.infolist()
    if any(entry.compress_type for entry in entries) or sum(entry.file_size for entry in entries) > size:
        raise ValueError("its entries are compressed, or claim more bytes than it has")
    if size > _MOST_BYTES or archive.getinfo(_CONTENTS).file_size > _MOST_JSON:
        raise ValueError("it is larger than any model file")
    contents = json.loads(archive.read(_CONTENTS))
    if contents["format"] != _NAME or contents["version"] < 1:
        raise ValueError("its format is not known")
    return contents


def _array(data: bytes) -> Array:
    """np.load would allocate whatever the header asks for."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biuf" or fortran or max(shape, default=0) > len(data):
        raise ValueError("an array holds something other than numbers")
    return np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape).copy()
