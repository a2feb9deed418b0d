import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from spectra import transforms as t
from tests.helpers import close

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
    t.Derivative(2, 100),
    t.FractionalDerivative(0.5),
    t.ContinuumRemoval(),
    t.SpliceCorrection([1000]),
    t.Trim(500, 2000),
]


@pytest.mark.parametrize("step", STEPS, ids=repr)
def test_frames_in_any_order_give_frames_with_the_same_values(coarse, step):
    frame = pd.DataFrame(coarse.values, coarse.samples.index, [f"X{band:g}" for band in coarse.bands])
    result = clone(step).fit_transform(frame.sample(frac=1, axis=1, random_state=0))
    assert result.index.equals(frame.index)
    close(result, clone(step).fit_transform(coarse))


@pytest.mark.parametrize("step", STEPS, ids=repr)
def test_an_array_without_wavelengths_is_refused(coarse, step):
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
