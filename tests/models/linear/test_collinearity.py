import numpy as np
import pytest

import spectra as sp
from tests.helpers import close


@pytest.fixture
def X(r):
    return r["x"][["a", "b", "c", "d"]]


def test_variance_inflation_factors_equal_r(r, X):
    close(sp.collinearity(X).vif, r["ols"]["vif"])


def test_the_last_index_is_the_root_of_the_condition_number_of_the_correlations(X):
    close(sp.collinearity(X).condition_indices.iloc[-1], np.sqrt(np.linalg.cond(X.corr())))


def test_the_proportions_of_two_columns_follow_from_their_correlation(X):
    correlation = abs(X["a"].corr(X["b"]))
    proportions = sp.collinearity(X[["a", "b"]]).proportions
    close(proportions["a"], [(1 - correlation) / 2, (1 + correlation) / 2])


def test_the_columns_of_an_exact_dependency_are_named(r):
    result = sp.collinearity(r["x"][["a", "b", "h", "ab"]])
    assert result.involved == ["a", "b", "ab"]
    assert np.isfinite(result.vif).tolist() == [False, False, True, False]


def test_a_constant_column_is_refused_by_name(X):
    with pytest.raises(ValueError, match="'depth' is constant"):
        sp.collinearity(X.assign(depth=10.0))


def test_as_many_columns_as_samples_are_refused(X):
    with pytest.raises(ValueError, match="Choose at most 3"):
        sp.collinearity(X[:4])
