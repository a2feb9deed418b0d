"""Intervals at every level, and flags, through the public calls."""

import numpy as np
import pytest

import spectra as sp
from tests.helpers import covered, invented_soils, rmse

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")

MODELS = {
    "calibrate": lambda soils: sp.calibrate(soils, "som", cv=None),
    "PLS": lambda soils: sp.PLS().fit(soils, "som"),
    "equation": lambda soils: sp.compare_transforms(soils, "som", permutations=0).best,
}


@pytest.mark.parametrize("kind", MODELS)
def test_each_fifth_of_the_predictions_is_covered(kind):
    new = invented_soils(3000, seed=1)
    table = MODELS[kind](invented_soils(400)).assess(new)
    is_covered = covered(table, new.samples.som)
    fifths = np.array_split(np.argsort(table["prediction"].to_numpy()), 5)
    assert min(is_covered[rows].mean() for rows in fifths) > 0.8
    assert is_covered.mean() == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("kind", MODELS)
def test_no_negative_content_is_handed_on(kind):
    soils = invented_soils(200)
    soils.samples["som"] = (soils.samples.som - 2).clip(lower=0)
    assert (
        MODELS[kind](soils).assess(invented_soils(500, seed=1))[["prediction", "lower"]].min(axis=None) >= 0
    )


@pytest.mark.parametrize("kind", ["PLS", "equation"])
def test_a_model_of_averaged_scans_covers_single_ones(kind):
    rng = np.random.default_rng(0)
    scans, new = invented_soils(150)[np.repeat(range(150), 6)], invented_soils(1000, seed=1)
    for spectra in (scans, new):
        spectra.values += rng.normal(0, 0.004, spectra.shape)
    assert covered(MODELS[kind](scans).assess(new), new.samples.som).mean() > 0.84


def test_nearly_exact_spectra_are_fitted_as_well_as_by_pls_and_covered():
    rng = np.random.default_rng(0)
    bands = np.arange(400.0, 2451, 10)
    y = rng.uniform(0.5, 8, 600)
    shapes = np.sin(bands / np.array([[150], [240], [330]]))
    absorption = (
        0.25 * np.outer(np.log1p(y), np.exp(-(((bands - 700) / 400) ** 2)))
        + rng.normal(0, 0.03, (600, 3)) @ shapes
    )
    soils = sp.Spectra(
        (0.25 + bands / 8000) * np.exp(-absorption) + rng.normal(0, 1e-5, absorption.shape), bands
    )
    table = sp.calibrate(soils[:120], y[:120], cv=None).assess(soils[120:])
    assert rmse(table["prediction"], y[120:]) < rmse(
        sp.PLS().fit(soils[:120], y[:120]).predict(soils[120:]), y[120:]
    )
    assert covered(table, y[120:]).mean() > 0.84


def test_another_instruments_fine_ripple_is_flagged():
    model = sp.calibrate(invented_soils(300), "som", cv=None)
    new = invented_soils(200, seed=1)
    other = model.assess(new.replace(values=new.values + 6e-4 * np.sin(new.bands / 7)))
    assert model.assess(new)["flagged"].mean() < 0.08
    assert other["reason"].str.contains("another instrument").mean() > 0.9


def test_a_public_set_from_another_instrument_is_flagged(shared):
    model = sp.calibrate(sp.read(shared / "soils/icraf_isric.csv.gz")[::4], "oc", groups="profile", cv=None)
    assert model.assess(sp.read(shared / "soils/geeves.csv.gz"))["flagged"].mean() >= 0.7
