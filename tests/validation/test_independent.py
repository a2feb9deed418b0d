import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, thrice


def test_the_calibration_samples_are_no_independent_set(coarse):
    model = make_pipeline(t.SNV(), sp.PLS(4)).fit(coarse[:80], "som")
    assert sp.validate(model, coarse[80:], "som").method == "Independent set"
    with pytest.warns(sp.SpectraWarning, match="20 of these samples"):
        assert sp.validate(model, coarse[60:], "som").method == "Not independent"


def test_metrics_follow_their_definitions(coarse):
    model = sp.PLS(3).fit(coarse[:60], "som")
    y, p = coarse.samples.som.to_numpy()[60:], model.predict(coarse[60:])
    rmse = np.sqrt(np.mean((p - y) ** 2))
    ccc = 2 * np.cov(y, p, ddof=0)[0, 1] / (y.var() + p.var() + (y.mean() - p.mean()) ** 2)
    expected = [1 - rmse**2 / y.var(), rmse, np.abs(p - y).mean(), (p - y).mean(), y.std(ddof=1) / rmse]
    expected += [np.subtract(*np.percentile(y, [75, 25])) / rmse, ccc, 65, 0]
    close(sp.validate(model, coarse[60:], "som").metrics, expected)
    assert sp.validate(model, thrice(coarse[60:]), "som").metrics["n"] == 65


def renamed(spectra):
    return spectra.replace(samples=spectra.samples.set_axis([f"new {row}" for row in range(len(spectra))]))


FITS = {
    "PLS": lambda soils: sp.PLS(4).fit(soils, "som"),
    "few bands": lambda soils: make_pipeline(t.Derivative(), sp.ExtremumSelector(), sp.OLS()).fit(
        soils, "som"
    ),
    "calibrate": lambda soils: sp.calibrate(soils, "som", cv=None),
    "equation": lambda soils: sp.compare_transforms(soils, "som", permutations=0).best,
}


@pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
@pytest.mark.parametrize("kind", FITS)
def test_training_spectra_are_known_under_other_ids(coarse, kind, tmp_path):
    sp.save(FITS[kind](coarse[:70]), tmp_path / "m")
    model = sp.load(tmp_path / "m")
    assert sp.validate(model, renamed(coarse[:70]), "som").method == "Not independent"
    assert sp.validate(model, renamed(coarse[70:]), "som").method == "Independent set"


def test_another_scan_of_a_training_soil_is_known(coarse):
    model = sp.PLS(4).fit(coarse, "som")
    rng = np.random.default_rng(0)
    again = coarse.replace(
        values=coarse.values * rng.normal(1, 0.02, (125, 1)) + rng.normal(0, 1e-4, coarse.shape)
    )
    with pytest.warns(sp.SpectraWarning, match="were in the model's fit"):
        assert sp.validate(model, renamed(again), "som").method == "Not independent"


def test_nothing_is_said_to_be_held_out_of_an_independent_set(coarse):
    model = sp.PLS(3).fit(coarse[:60], "som")
    assert sp.validate(model, thrice(coarse[60:]), "som").notes == ("Errors are those of single scans.",)


def test_a_slipped_decimal_in_the_independent_set_is_named(coarse):
    model = sp.PLS().fit(coarse[::2], "som")
    som = coarse.samples["som"][1::2].copy()
    som["8"] *= 10
    with pytest.warns(sp.SpectraWarning, match="look wrong: '8'"):
        sp.validate(model, coarse[1::2], som)
