"""Files that release 0.1.0 wrote. All but coarse_grid are fitted to the example, at every 2 nm."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra.base.unwrapping import final_estimator
from tests.helpers import close
from tests.model_file.models import REFERENCE, new_spectra

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
FOLDER = REFERENCE / "format1"
ASSESSED = pd.read_csv(FOLDER / "assessed.csv").fillna({"key": "", "reason": ""})
NUMBERS = ["prediction", "lower", "upper"]


@pytest.fixture(scope="module")
def new():
    return sp.read(FOLDER / "new.csv", quantity="reflectance")


def saved_again(model, folder, **options):
    sp.save(model, folder / "again.spectra", **options)
    return sp.load(folder / "again.spectra")


@pytest.mark.parametrize("through_format_2", [False, True])
@pytest.mark.parametrize("name", ASSESSED["file"].unique())
def test_predictions_bounds_and_flags_are_those_stored(name, through_format_2, new, tmp_path):
    model = sp.load(FOLDER / f"{name}.spectra")
    if through_format_2:
        model = saved_again(model, tmp_path)
    for (key, coverage), stored in ASSESSED[ASSESSED["file"] == name].groupby(["key", "coverage"]):
        found = sp.assess(model[key] if key else model, new, coverage)
        close(found[NUMBERS], stored[NUMBERS], 1e-9)
        assert found["flagged"].tolist() == stored["flagged"].tolist()
        assert found["reason"].tolist() == stored["reason"].tolist()


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.txt")), ids=lambda path: path.stem)
def test_the_summary_is_that_stored(path):
    model = final_estimator(sp.load(path.with_suffix(".spectra")))
    assert repr(model.summary()) + "\n" == path.read_text(encoding="utf-8")


def test_two_responses(new):
    model = sp.load(FOLDER / "pls_two_responses.spectra")
    close(model.predict(new), pd.read_csv(FOLDER / "pls_two_responses.csv", index_col=0), 1e-9)


def test_a_dict_of_every_kind_on_a_coarse_grid():
    stored = pd.read_csv(FOLDER / "coarse_grid.csv", index_col=0)
    stored = stored.loc[:, ~stored.columns.str.endswith("reason")]
    found = sp.assess(sp.load(FOLDER / "coarse_grid.spectra"), new_spectra(np.arange(500.0, 1100, 20)))
    close(found[stored.columns], stored, 1e-9)


def test_sample_ids_and_the_report_survive(tmp_path):
    model = sp.load(FOLDER / "calibration.spectra")
    model.report(tmp_path / "report.html")
    assert model.validation_.table.index.tolist() == [f"S{number}" for number in range(24)]
    assert sp.load(FOLDER / "pls.spectra").x_scores_.index[0] == "S0"
    assert "Tuned PLS" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_training_samples_are_still_known(soils):
    soils.samples.index = [f"S{number}" for number in range(125)]
    assert sp.validate(sp.load(FOLDER / "pls.spectra"), soils[:24], "som").method == "Not independent"


@pytest.mark.parametrize("name", ["calibration", "calibration_replicates", "pls", "gaussian_process"])
def test_saving_again_drops_the_ids(name, tmp_path):
    saved_again(sp.load(FOLDER / f"{name}.spectra"), tmp_path)
    with zipfile.ZipFile(tmp_path / "again.spectra") as archive:
        assert not re.search(r"\bS\d+\b", archive.read("model.json").decode())
