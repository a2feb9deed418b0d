from itertools import combinations

import pytest

import spectra as sp
from spectra.selection.terms import subset_search
from tests.helpers import close, noise

NUMBERS = list("abcdefghi")


def assert_equals_leaps(r):
    path = sp.BestSubset(6).fit(r["x"][NUMBERS], r["x"]["y"]).path_
    assert [list(terms) for terms in path["terms"]] == r["subsets"]["terms"]
    close(path["r2"], r["subsets"]["r2"])


def test_best_subsets_equal_leaps(r):
    assert_equals_leaps(r)


@pytest.mark.parametrize("limit", ["_MAX_PRODUCTS", "_PAIRS_PER_BATCH"])
def test_a_search_in_small_batches_finds_the_same_subsets(r, monkeypatch, limit):
    monkeypatch.setattr(subset_search, limit, 1)
    assert_equals_leaps(r)


def test_best_subsets_with_factors_equal_trying_them_all(r):
    X = r["x"][["a", "b", "d", "g", "use", "block"]]
    y = r["x"]["y"]
    path = sp.BestSubset(4).fit(X, y).path_
    for size, r2 in path["r2"].items():
        fits = [sp.OLS().fit(X[list(terms)], y) for terms in combinations(X.columns, size)]
        close(r2, max(fit.r2_ for fit in fits))


def test_a_hopeless_search_is_refused_with_its_size():
    with pytest.raises(ValueError, match=r"subsets, too many.*max_size to 3"):
        sp.BestSubset(6).fit(noise(30, 1000), "y")
