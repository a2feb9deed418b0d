import numpy as np
import pytest

import spectra as sp
from tests.helpers import close


@pytest.fixture
def small(r):
    return sp.OLS().fit(r["x"][["a"]], r["x"]["y"])


@pytest.mark.parametrize("criterion", ["aic", "aicc", "bic"])
def test_akaike_weights_follow_from_the_criterion(r, small, criterion):
    large = sp.OLS().fit(r["x"][["a", "b"]], r["x"]["y"])
    weights = sp.compare_models({"small": small, "large": large}, criterion=criterion)["weight"]
    difference = getattr(large, f"{criterion}_") - getattr(small, f"{criterion}_")
    close(weights["small"] / weights["large"], np.exp(difference / 2))


def test_models_of_different_samples_are_refused(r, small):
    fewer = r["x"][1:]
    with pytest.raises(ValueError, match="other samples"):
        sp.compare_models([small, sp.OLS().fit(fewer[["a"]], fewer["y"])])


def test_an_unfitted_model_is_refused_by_name(small):
    with pytest.raises(ValueError, match="unlike 'unfitted'"):
        sp.compare_models({"small": small, "unfitted": sp.OLS()})
