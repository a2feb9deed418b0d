import re

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, leaf, noise


@pytest.fixture(scope="module")
def model():
    return sp.calibrate(sp.example(), "som", target_unit="%")


def test_it_beats_pls_and_its_intervals_cover(model):
    found = model.validation_
    assert found.metrics["rmse"] < found.baseline.metrics["rmse"]
    assert 0.84 <= found.coverage <= 0.96
    assert found.flagged <= 0.05
    close(model.members_["weight"].sum(), 1)


def test_the_validation_is_that_of_the_whole_estimator(model, soils):
    close(sp.cross_validate(sp.Calibrator(), soils, "som", cv=5).predictions, model.validation_.predictions)


def test_foreign_spectra_are_flagged_with_one_warning(model, soils):
    strange = sp.Spectra(
        [leaf(soils.bands), np.full(2081, 0.99), soils.values[0] * 0.25, soils.values[0]], soils.bands
    )
    table = model.assess(strange)
    assert table["flagged"].tolist() == [True, True, True, False]
    assert "unlike" in table["reason"][0]
    assert "far out" in table["reason"][2]
    assert not table["reason"][3]
    assert (table["upper"] - table["lower"]).idxmin() == 3
    with pytest.warns(sp.SpectraWarning, match="3 of 4") as caught:
        close(model.predict(strange), table["prediction"])
    assert len(caught) == 1


def test_bounds(coarse):
    y = (coarse.samples.som - 2.5).clip(lower=0)
    assert sp.calibrate(coarse, y, cv=None).assess(coarse)[["prediction", "lower"]].min().tolist() == [0, 0]
    assert sp.calibrate(coarse, y, cv=None, bounds=None).assess(coarse)["lower"].min() < 0
    assert sp.calibrate(coarse, y - 1, cv=None).assess(coarse)["prediction"].min() < 0


def test_the_unit_of_the_target_does_not_matter(coarse):
    percent, per_kg = (
        sp.calibrate(coarse[:80], coarse.samples.som[:80] * k, cv=None).assess(coarse[80:]) for k in (1, 10)
    )
    close(percent.iloc[:, :3] * 10, per_kg.iloc[:, :3], 1e-4)


def test_importance_points_at_a_planted_band(coarse):
    y = np.random.default_rng(0).uniform(1, 2, 125)
    coarse.values *= 1 - 0.05 * y[:, None] * np.exp(-(((coarse.bands - 1200) / 25) ** 2))
    assert abs(sp.calibrate(coarse, y, cv=None).importance_.idxmax() - 1200) <= 60


def test_noisy_ends_missing_values_and_several_targets(coarse):
    coarse.values[0, 0], coarse.samples["ph"] = -0.01, coarse.samples.ph.where(np.arange(125) >= 5)
    with pytest.warns(sp.SpectraWarning, match="420 nm"):
        models = sp.calibrate(coarse, ["som", "ph"], cv=None)
    assert models["ph"].n_missing_ == 5
    assert sp.assess(models, coarse)[["som_prediction", "ph_upper"]].notna().all(axis=None)


def test_replicates_of_noise_are_not_predicted():
    assert sp.calibrate(noise(30, 200, replicates=3), "y").validation_.metrics["r2"] < 0.1


def test_the_report_is_self_contained_and_escapes_text(coarse, tmp_path):
    y = pd.Series(coarse.samples.som, name="<script>$x_$")
    fitted = sp.calibrate(t.Absorbance().transform(coarse), y, cv=3, target_unit="<b>")
    fitted.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<b>" not in page
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 4
    assert f"RMSE {fitted.validation_.metrics['rmse']:.3g}" in page


def test_a_calibration_does_not_flag_its_own_noisy_samples():
    spectra = noise(40, 100)
    assert sp.calibrate(spectra, "y", cv=None).assess(spectra)["flagged"].mean() <= 0.05
