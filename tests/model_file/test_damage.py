import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import spectra as sp
from tests.helpers import close
from tests.model_file.models import new_spectra


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 0.9999), st.booleans())
def test_damage_is_refused_or_harmless(models, tmp_path, share, cut):
    path = tmp_path / "som.spectra"
    models["stepwise"].save(path)
    data = bytearray(path.read_bytes())
    position = int(share * len(data))
    data[position] ^= 0x55
    path.write_bytes(data[:position] if cut else data)
    try:
        loaded = sp.load(path)
    except ValueError as error:
        assert "som.spectra' is damaged" in str(error)
    else:
        close(loaded.predict(new_spectra()), models["stepwise"].predict(new_spectra()))


def npy(dtype, shape):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"fortran_order": False, "descr": dtype, "shape": shape})
    return stream.getvalue()


def edited(model, path, change=None, entries=None):
    """A saved model, after `change` to its JSON and with other bytes for some `entries`."""
    model.save(path)
    with zipfile.ZipFile(path) as archive:
        stored = {name: archive.read(name) for name in archive.namelist()}
    contents = json.loads(stored["model.json"])
    if change:
        change(contents)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (stored | {"model.json": json.dumps(contents)} | (entries or {})).items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda file: file.update(version=3), "format 3.*Upgrade"),
        (lambda file: file["model"].update(kind="forest"), "'forest'.*Upgrade"),
        (lambda file: file["model"]["params"].update(depth=3), "'depth'.*Upgrade"),
        (lambda file: file["model"]["fit"].update(predict=1), "'predict' are missing or do not belong"),
        (lambda file: file["model"]["fit"].pop("coef"), "'coef' are missing"),
        (lambda file: file["model"]["fit"].update(intercept="2"), "intercept: a value of type str"),
        (
            lambda file: file["model"]["fit"].update(coef=file["model"]["fit"]["means"]),
            "coef: it has a length",
        ),
        (
            lambda file: file["model"]["fit"].update(coef=file["model"]["fit"]["used_columns"]),
            "coef: an array of int",
        ),
        (lambda file: file["model"].update(fit=None), "damaged"),
        (lambda file: file.update(model=[1]), "type list"),
        (lambda file: file.update(version=1, model={"object": ["Popen", {}]}), "unknown part"),
        (lambda file: file.update(version=1, model=[1]), "cannot hold a list"),
    ],
)
def test_keys_types_and_shapes_are_checked(models, tmp_path, change, cause):
    with pytest.raises(ValueError, match=cause):
        sp.load(edited(models["stepwise"], tmp_path / "m", change))


@pytest.mark.parametrize(
    ("array", "cause"), [(npy("O", (1,)), "other than numbers"), (npy("<f8", (100,) * 6), "damaged")]
)
def test_an_array_holds_only_numbers_that_are_there(models, tmp_path, array, cause):
    with pytest.raises(ValueError, match=cause):
        sp.load(edited(models["stepwise"], tmp_path / "m", entries={"arrays/0.npy": array}))
