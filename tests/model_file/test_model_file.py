import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from spectra.model_file.codec import CLASSES
from tests.helpers import close
from tests.reference.make_model_file import new_spectra, one_of_each

REFERENCE = Path(__file__).parents[1] / "reference"


@pytest.fixture(scope="module")
def models():
    return one_of_each()


def attributes(path):
    """The attribute names of each class in a model file."""
    found = {}

    def note(item):
        if "object" in item:
            found.setdefault(item["object"][0], set()).update(item["object"][1])

    with zipfile.ZipFile(path) as archive:
        json.loads(archive.read("model.json"), object_hook=lambda item: note(item) or item)
    return found


def test_a_new_process_predicts_the_same(models, tmp_path):
    sp.save(models, tmp_path / "all.spectra")
    new_spectra().save(tmp_path / "new.csv")
    code = "import spectra as sp; sp.assess(sp.load('all.spectra'), sp.read('new.csv')).to_csv('out.csv')"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    expected = sp.assess(models, new_spectra()).select_dtypes(["number", "bool"])
    close(pd.read_csv(tmp_path / "out.csv")[expected.columns], expected, 1e-10)


def test_a_file_of_format_1_opens_whole(tmp_path):
    stored, expected = (
        sp.load(REFERENCE / "format1/coarse_grid.spectra"),
        pd.read_csv(REFERENCE / "format1/coarse_grid.csv", index_col=0),
    )
    expected = expected.loc[:, ~expected.columns.str.endswith("reason")]
    close(sp.assess(stored, new_spectra())[expected.columns], expected, 1e-9)
    stored["blend"].report(tmp_path / "report.html")
    assert "tuned PLS" in repr(stored["blend"].summary()) and "Held out" in repr(stored["pls"][-1].summary())
    assert stored["equation"].equation_ in repr(stored["equation"])


def test_the_format_has_not_changed_unnoticed(models, tmp_path):
    sp.save(models, tmp_path / "all.spectra")
    stored = attributes(REFERENCE / "format1/coarse_grid.spectra")
    assert attributes(tmp_path / "all.spectra") == stored and set(stored) == set(CLASSES)


def test_tables_factors_and_splitters_survive(r, tmp_path):
    X = r["x"][["a", "d", "use"]].set_axis(pd.date_range("2020", periods=36))
    for model in (sp.Stepwise(), sp.PLS(cv=GroupKFold(3))):
        model.fit(X, r["x"].y.to_numpy()).save(tmp_path / "m")
        assert repr(sp.load(tmp_path / "m").summary()) == repr(model.summary())
        close(sp.load(tmp_path / "m").predict(X), model.predict(X))


def test_lab_sheets_stay_out_of_the_file(coarse, tmp_path):
    coarse.samples["owner"] = "Farmer Private"
    wet = coarse.replace(values=coarse.values**1.2)
    sp.save(make_pipeline(t.EPO(coarse, wet.to_frame()), sp.PLS(2)).fit(coarse, "som"), tmp_path / "m")
    assert b"Private" not in (tmp_path / "m").read_bytes()


@pytest.mark.parametrize(
    ("model", "cause"), [(sp.PLS(), "not fitted"), (make_pipeline(t.SNV(), Ridge()), "Ridge")]
)
def test_a_refused_save_keeps_the_old_file(model, cause, tmp_path):
    (tmp_path / "m").write_text("old")
    with pytest.raises(ValueError, match=cause):
        sp.save(model, tmp_path / "m")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 0.9999), st.booleans())
def test_damage_is_refused_or_harmless(models, tmp_path, share, cut):
    models["stepwise"].save(path := tmp_path / "som.spectra")
    data = bytearray(path.read_bytes())
    data[at := int(share * len(data))] ^= 0x55
    path.write_bytes(data[:at] if cut else data)
    try:
        loaded = sp.load(path)
    except ValueError as error:
        assert "som.spectra' is damaged" in str(error)
    else:
        close(loaded.predict(new_spectra()), models["stepwise"].predict(new_spectra()))


def npy(header):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"fortran_order": False} | header)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("contents", "array", "cause"),
    [
        ({"version": 2}, b"", "format 2.*Upgrade"),
        ({"model": {"object": ["Popen", {}]}}, b"", "unknown part"),
        ({"model": {"object": ["OLS", {"predict": 1}]}}, b"", "overwrites a method"),
        ({"model": {"array": 0}}, npy({"descr": "O", "shape": (1,)}), "other than numbers"),
        ({"model": {"array": 0}}, npy({"descr": "<f8", "shape": (100,) * 6}), "damaged"),
        ({"model": [1]}, b"", "cannot hold a list"),
    ],
)
def test_a_strangers_file_cannot_do_harm(tmp_path, contents, array, cause):
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "soil-spectra model", "version": 1} | contents))
        archive.writestr("arrays/0.npy", array)
    with pytest.raises(ValueError, match=cause):
        sp.load(tmp_path / "m")
