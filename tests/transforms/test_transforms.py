import numpy as np
import pandas as pd
import pytest
import spectral
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, special
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from tests.helpers import close

NM = np.arange(400.0, 2451)
GRIDS = [NM, NM[::2], NM[::10], np.geomspace(400, 2450, 300), NM[(NM < 1350) | (NM > 1450)]]
STEPS = [
    t.Log(),
    t.Reciprocal(),
    t.Sqrt(),
    t.Absorbance(),
    t.KubelkaMunk(),
    t.SNV(),
    t.MSC(),
    t.Detrend(),
    t.Smooth(100),
]
STEPS += [
    t.Derivative(2, 100),
    t.FractionalDerivative(0.5),
    t.ContinuumRemoval(),
    t.SpliceCorrection([1000]),
    t.Trim(500, 2000),
]


@pytest.mark.parametrize("window", [None, 21, 100])
@pytest.mark.parametrize("bands", GRIDS)
def test_derivatives_are_per_nm_on_any_grid(bands, window):
    close(t.Derivative(1, window).transform(sp.Spectra(3 * bands, bands)).values, np.full((1, len(bands)), 3))
    close(
        t.Derivative(2, window).transform(sp.Spectra(bands**2, bands)).values,
        np.full((1, len(bands)), 2),
        1e-6,
    )


@given(st.lists(st.floats(1, 2), min_size=5, max_size=80), st.floats(0.5, 60))
def test_a_parabola_is_exact_on_any_spacing(steps, window):
    bands = 1000 + np.cumsum(steps)
    spectra = sp.Spectra(3 * bands[::-1] ** 2, bands[::-1], unit="cm-1")
    close(t.Derivative(1, window).transform(spectra).values[0], 6 * bands)


@pytest.mark.parametrize("removed", [(1350, 1450), (1400, 1400)])
def test_no_window_reaches_across_removed_bands(removed):
    spectra = sp.Spectra(3 * NM + 500 * (NM > 1400), NM)
    for X in (spectra, spectra.to_frame()):
        values = np.asarray(make_pipeline(t.DropBands([removed]), t.Derivative(1, 21)).fit_transform(X))
        close(values, np.full(values.shape, 3))


@pytest.mark.parametrize(
    ("step", "order"), [(t.Smooth(21), 0), (t.Derivative(1, 21), 1), (t.Derivative(2, 21), 2)]
)
def test_savitzky_golay_equals_scipy(soils, step, order):
    np.testing.assert_allclose(
        step.transform(soils), signal.savgol_filter(soils.values, 21, 2, order), atol=1e-12
    )


def test_pointwise_and_scatter_steps_equal_their_formulas(coarse):
    R, mean = coarse.values, coarse.values.mean(axis=0)
    slopes, offsets = np.polyfit(mean, R.T, 1)
    expected = {
        t.Log: np.log10(R),
        t.Reciprocal: 1 / R,
        t.Sqrt: R**0.5,
        t.Absorbance: -np.log10(R),
        t.KubelkaMunk: (1 - R) ** 2 / (2 * R),
        t.SNV: (R - R.mean(1, keepdims=True)) / R.std(1, ddof=1, keepdims=True),
        t.MSC: (R - offsets[:, None]) / slopes[:, None],
        t.Detrend: R - (np.vander(coarse.bands, 3) @ np.polyfit(coarse.bands, R.T, 2)).T,
        t.ContinuumRemoval: spectral.remove_continuum(R, coarse.bands),
    }
    for step, values in expected.items():
        close(step().fit_transform(coarse), values)
    for step in (t.Absorbance(), t.KubelkaMunk()):
        close(t.Reflectance().transform(step.transform(coarse)), R)


def test_fractional_derivatives_follow_the_closed_form():
    line = sp.Spectra((NM - 400) / 4000, NM)
    close(t.FractionalDerivative(0).transform(line), line)
    close(t.FractionalDerivative(1).transform(line).values[0, 1:], np.full(len(NM) - 1, 1 / 4000))
    close(
        t.FractionalDerivative(0.5).transform(line).values[0, 200:],
        np.sqrt(NM[200:] - 400) / special.gamma(1.5) / 4000,
        1e-3,
    )


@pytest.mark.parametrize("step", STEPS, ids=repr)
def test_frames_in_any_order_give_frames_with_the_same_values(coarse, step):
    frame = pd.DataFrame(coarse.values, coarse.samples.index, [f"X{band:g}" for band in coarse.bands])
    result = clone(step).fit_transform(frame.sample(frac=1, axis=1, random_state=0))
    assert result.index.equals(frame.index)
    close(result, clone(step).fit_transform(coarse))
    with pytest.raises(ValueError, match="needs to know the wavelengths"):
        clone(step).fit(coarse.values)


@pytest.mark.parametrize("step", STEPS, ids=repr)
def test_one_nan_is_named_or_stays_in_its_row(coarse, step):
    clean = clone(step).fit_transform(coarse).values.copy()
    coarse.values[4, 9] = np.nan
    try:
        result = clone(step).fit_transform(coarse).values
    except ValueError as error:
        assert "sample '5' has NaN at 600 nm" in str(error)
    else:
        close(np.delete(result, 4, 0), np.delete(clean, 4, 0))


def test_refusals_name_the_place_and_the_scale(coarse):
    with pytest.raises(ValueError, match="percent"):
        t.KubelkaMunk().transform(coarse.replace(values=coarse.values * 100))
    coarse.values[2, 0] = -0.003
    with pytest.raises(ValueError, match=r"'3' has -0.003 at 420 nm.*Trim\(440, 2500\)"):
        t.Log().transform(coarse)


def test_continuum_removal_at_the_edges(coarse):
    bands = np.array([400, 410, 900, 2500])
    close(t.ContinuumRemoval().transform(sp.Spectra(bands / 5000, bands)), np.ones((1, 4)))
    steps = make_pipeline(t.DropBands([(1350, 1450)]), t.ContinuumRemoval())
    coarse.values[:, 0] = 0
    before = steps.fit_transform(coarse).values
    coarse.values[:, coarse.bands == 1400] = 72
    assert np.isfinite(before).all()
    close(steps.fit_transform(coarse), before)


@pytest.mark.parametrize("stated", [False, True])
@pytest.mark.parametrize("joins", [[], [1000], [1000, 1800], [1000, 1830], [700, 1000, 1830]])
def test_steps_at_detector_joins_vanish(joins, stated):
    smooth = 0.2 + NM / 9000 + 0.02 * np.sin(NM / 200)
    steps = sum((0.02 * ((join < NM) - float(join < 1400)) for join in joins), np.zeros(len(NM)))
    samples = pd.DataFrame({"joins": [" ".join(map(str, joins))]}) if stated else None
    close(
        t.SpliceCorrection().fit_transform(sp.Spectra(smooth + steps, NM, samples=samples)).values[0],
        smooth,
        1e-4,
    )


def test_resampling_keeps_constants_and_names_what_is_not_covered(soils):
    close(t.Resample([450, 900.5, 2200], [10, 60, 180]).transform(sp.Spectra(NM * 0 + 0.3, NM)), [[0.3] * 3])
    close(t.Resample([600.25]).transform(soils).values[0], np.interp([600.25], soils.bands, soils.values[0]))
    variance = (40 / 2.3548200450) ** 2
    close(t.Resample([1000], 40).transform(sp.Spectra((NM - 1000) ** 2, NM)), [[variance + 1 / 12]], 1e-6)
    with pytest.raises(ValueError, match="1400, 2600 are not covered"):
        t.Resample([900, 1400, 2600], 10).transform(sp.Spectra(GRIDS[-1], GRIDS[-1]))


def test_epo_removes_a_planted_disturbance(coarse):
    shapes = np.exp(-(((coarse.bands - np.array([[1450], [1930]])) / 80) ** 2))
    wet = coarse.replace(values=coarse.values - np.random.default_rng(0).uniform(0, 0.1, (125, 2)) @ shapes)
    model = make_pipeline(t.EPO(coarse[:20], wet[19::-1], 2), sp.PLS(6)).fit(coarse[:90], "som")
    close(model.predict(wet[90:]), model.predict(coarse[90:]))


def test_pds_undoes_another_instruments_shift_and_gain(soils):
    reference = t.Resample(np.arange(450, 2450, 10)).transform(soils)
    other = t.Resample(np.arange(443, 2460, 10)).transform(soils)
    other = other.replace(values=other.values * (0.8 + other.bands / 9000) + 0.02)
    corrected = t.PDS(other[:30], reference[:30]).fit().transform(other[30:])
    assert np.std(corrected.values - reference.values[30:]) < 3e-4
