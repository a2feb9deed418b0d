import pytest

import spectra as sp

# The models that reference/make.R fits with vegan: predictors, conditions, and whether Y is scaled.
CASES = {
    "plain": (["a", "h", "use"], None, False),
    "scaled": (["a", "c", "i"], None, True),
    "partial": (["a", "h", "use"], ["b", "block"], False),
    "aliased": (["a", "b", "ab", "h"], None, False),
}


@pytest.fixture(params=CASES)
def case(request):
    return request.param


@pytest.fixture
def fit(r, case):
    predictors, conditions, scale = CASES[case]
    condition = r["x"][conditions] if conditions else None
    return sp.rda(r["Y"], r["x"][predictors], condition=condition, scale=scale)


@pytest.fixture
def vegan(r, case):
    return r["rda"][case]
