from itertools import combinations

import numpy as np
import pytest

import spectra as sp
from tests.helpers import close, noise

TERMS = [*"abcdefghi", "use", "block"]


@pytest.mark.parametrize("criterion", ["aic", "bic"])
@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
def test_stepwise_takes_the_steps_of_r(r, direction, criterion):
    fit, want = (
        sp.Stepwise(direction, criterion).fit(r["x"][TERMS], r["x"].y),
        r["stepwise"][f"{direction} {criterion}"],
    )
    assert set(fit.selected_) == set(want["terms"])
    close(fit.path_[criterion], want["path"])


@pytest.mark.parametrize("criterion", ["aic", "aicc", "bic", "adj_r2"])
def test_no_single_move_improves_on_the_result(r, criterion):
    x, sign = r["x"], -1 if criterion == "adj_r2" else 1
    fit = sp.Stepwise("both", criterion).fit(x[TERMS], x.y)
    for term in TERMS:
        other = sp.OLS().fit(x[sorted(set(fit.selected_) ^ {term})], x.y)
        assert sign * getattr(other, f"{criterion}_") > sign * getattr(fit, f"{criterion}_")


@pytest.mark.parametrize("direction", ["both", "backward"])
def test_by_f_all_that_stay_are_significant(r, direction):
    fit = sp.Stepwise(direction, "f").fit(r["x"][TERMS[:9]], r["x"].y)
    assert fit.selected_ and (fit.p_values_[1:] < 0.05).all()


def test_more_bands_than_samples(soils):
    fit = sp.Stepwise("forward").fit(soils[:100], "som")
    assert 2 <= len(fit.selected_) <= 10 and fit.r2_ < 0.99
    with pytest.raises(ValueError, match="direction='forward'"):
        sp.Stepwise("backward").fit(soils, "som")


def test_best_subsets_equal_leaps(r):
    path = sp.BestSubset(6).fit(r["x"][TERMS[:9]], r["x"].y).path_
    assert list(map(list, path["terms"])) == r["subsets"]["terms"]
    close(path["r2"], r["subsets"]["r2"])


def test_best_subsets_with_factors_equal_trying_them_all(r):
    x, terms = r["x"], [*"abdg", "use", "block"]
    for size, r2 in sp.BestSubset(4).fit(x[terms], x.y).path_["r2"].items():
        close(r2, max(sp.OLS().fit(x[list(some)], x.y).r2_ for some in combinations(terms, size)))


def test_a_hopeless_search_is_refused_with_its_size():
    with pytest.raises(ValueError, match=r"subsets, too many.*max_size to 3"):
        sp.BestSubset(6).fit(noise(30, 1000), "y")


def test_akaike_weights_follow_from_aic_and_need_the_same_samples(r):
    x = r["x"]
    fits = {"small": sp.OLS().fit(x[["a"]], x.y), "large": sp.OLS().fit(x[["a", "b"]], x.y)}
    weights = sp.compare_models(fits)["weight"]
    close(weights["small"] / weights["large"], np.exp((fits["large"].aic_ - fits["small"].aic_) / 2))
    with pytest.raises(ValueError, match="other samples"):
        sp.compare_models([fits["small"], sp.OLS().fit(x[["a"]][1:], x.y[1:])])
