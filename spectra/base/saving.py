"""Write a model file, and turn estimators into its records and back. docs/model-file.md has the format."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.pipeline import Pipeline

from spectra._utils.file_kinds import CONTENTS_ENTRY, FORMAT_NAME
from spectra._utils.files import atomic_write
from spectra._version import __version__
from spectra.core.frames import as_spectra
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.records.fields import (
    Fields,
    FieldType,
    Nullable,
    Record,
    Sizes,
    read_fields,
    require_keys,
    require_type,
    write_fields,
)
from spectra.records.storage import RecordReader, RecordWriter, UnknownKind
from spectra.records.values import Plain

FORMAT_VERSION = 2
MAX_FILE_BYTES = 4_000_000_000
MAX_JSON_BYTES = 200_000_000
_BYTES_PER_ENTRY = 500
_OTHER_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".hdr", ".img", ".sli", ".asd", ".html", ".ipynb")


class Saved:
    """What a model file can hold. Its record has five parts: kind, input, target, params and fit.

    A subclass gives its `_kind`, a fixed word, and lists in `_fit_fields` all that it learns.
    """

    _kind: ClassVar[str]
    _target_fields: ClassVar[Fields] = ()
    _fit_fields: ClassVar[Fields] = ()
    # For the parameters that are no plain values.
    _param_types: ClassVar[Mapping[str, FieldType]] = {}
    _needs_fit: ClassVar[bool] = True
    _input_spec: InputSpec | None = None

    def _is_fitted(self) -> bool:
        return True

    def _saved_params(self) -> dict[str, Any]:
        return {}

    @classmethod
    def _from_params(cls, params: dict[str, Any]) -> Self:
        return object.__new__(cls)

    def _before_saving(self) -> None:
        """Work out what a loaded model could not."""

    def _after_loading(self) -> None:
        """Set the attributes that follow from the saved ones."""


_INPUT = Nullable(Record(InputSpec))


class Model(FieldType):
    """One of our estimators, a Pipeline of them, or a dict of those."""

    def write(self, value: Any, writer: RecordWriter) -> dict[str, Any]:
        if isinstance(value, Pipeline) and len(value):
            steps = [
                [name, None if step in (None, "passthrough") else self.write(step, writer)]
                for name, step in value.steps
            ]
            return {"kind": "pipeline", "steps": steps}
        if isinstance(value, dict) and value:
            models = [
                [Plain().write(name, writer), self.write(model, writer)] for name, model in value.items()
            ]
            return {"kind": "set", "models": models}
        return _write_estimator(value, writer)

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Any:
        kind = require_type(stored, dict).get("kind")
        if kind == "pipeline":
            steps = [
                (name, self.read(step, reader, {}) if step else "passthrough")
                for name, step in stored["steps"]
            ]
            return Pipeline(steps)
        if kind == "set":
            return {
                Plain().read(name, reader, {}): self.read(model, reader, {})
                for name, model in stored["models"]
            }
        return _read_estimator(stored, reader)


MODEL = Model()


def _write_estimator(model: Any, writer: RecordWriter) -> dict[str, Any]:
    name = type(model).__name__
    # A user's subclass would come back as its parent, and so predict something else.
    if not isinstance(model, Saved) or "_kind" not in vars(type(model)):
        raise ValueError(
            f"A model file cannot hold a {name}: only this package's models and steps, alone or in a "
            "Pipeline. Of a study, save .best; of a search, .best_estimator_."
        )
    if model._needs_fit and not model._is_fitted():
        raise ValueError(f"This {name} is not fitted. Call fit first.")
    model._before_saving()
    params = {}
    for key, value in model._saved_params().items():
        params[key] = model._param_types.get(key, Plain()).write(value, writer)
    return {
        "kind": model._kind,
        "input": _INPUT.write(model._input_spec, writer),
        "target": write_fields(model, model._target_fields, writer),
        "params": params,
        "fit": write_fields(model, model._fit_fields, writer) if model._is_fitted() else None,
    }


def _read_estimator(record: dict[str, Any], reader: RecordReader) -> Saved:
    if require_type(record.get("kind"), str) not in reader.kinds:
        raise UnknownKind(f"a model of the kind {record['kind']!r}")
    require_keys(record, ["kind", "input", "target", "params", "fit"])
    cls = reader.kinds[record["kind"]]
    params = {}
    for key, stored in require_type(record["params"], dict).items():
        params[key] = cls._param_types.get(key, Plain()).read(stored, reader, {})
    model: Saved = cls._from_params(params)
    if record["fit"] is None and not cls._needs_fit:
        return model
    model._input_spec = _INPUT.read(record["input"], reader, {})
    sizes = {"bands": len(model._input_spec.bands)} if model._input_spec else {}
    read_fields(model, cls._target_fields, record["target"], reader, sizes)
    read_fields(model, cls._fit_fields, record["fit"], reader, sizes)
    model._after_loading()
    return model


def save(model: Any, path: str | Path, *, keep_ids: bool = False) -> None:
    """Write a model to a file that `load` opens, in this and every later release.

    Parameters
    ----------
    model : estimator, Pipeline or dict
        A fitted model of this package, a pipeline of its steps, or a dict of such models.
    path : str or Path
        The file to write, usually ending in .spectra. It appears only once it is complete.
    keep_ids : bool
        Keep the ids of the calibration samples. By default running numbers take their place, so that the
        file can be passed on.

    See Also
    --------
    load : Open the file again.

    Examples
    --------
    >>> import tempfile
    >>> import spectra as sp
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sp.save(sp.PLS(5).fit(sp.example(), "som"), f"{folder}/som.spectra")
    ...     sp.load(f"{folder}/som.spectra").n_components_
    5
    """
    writer = RecordWriter(keep_ids)
    record = MODEL.write(model, writer)
    if Path(path).suffix.lower() in _OTHER_SUFFIXES:
        raise ValueError(f"'{path}' names another kind of file. End a model file's name in .spectra.")
    contents = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "written_by": __version__, "model": record}
    text = json.dumps(contents, allow_nan=False)
    array_bytes = sum(array.nbytes + _BYTES_PER_ENTRY for array in writer.arrays)
    if len(text) > MAX_JSON_BYTES or len(text) + array_bytes > MAX_FILE_BYTES:
        raise ValueError("A model file holds up to 4 GB, and this is more. Save one model in each file.")
    with atomic_write(Path(path)) as target, zipfile.ZipFile(target, "w") as archive:
        archive.writestr(zipfile.ZipInfo(CONTENTS_ENTRY), text)
        for number, array in enumerate(writer.arrays):
            with archive.open(zipfile.ZipInfo(f"arrays/{number}.npy"), "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, np.asarray(array, order="C"), (1, 0), allow_pickle=False)


class SpectraParam(FieldType):
    """Spectra that are a parameter of a step. Their lab sheet stays out: it can hold names and places."""

    def write(self, value: Any, writer: RecordWriter) -> dict[str, Any]:
        spectra = as_spectra(value, "save")
        return Record(Spectra).write(spectra.replace(samples=spectra.samples[[]]), writer)

    def read(self, stored: Any, reader: RecordReader, sizes: Sizes) -> Any:
        return Record(Spectra).read(stored, reader, sizes)
