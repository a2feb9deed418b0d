import pytest

import spectra as sp
from tests.helpers import close

NUMBERS = list("abcdefghi")
TERMS = [*NUMBERS, "use", "block"]


@pytest.mark.parametrize("criterion", ["aic", "bic"])
@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
def test_stepwise_takes_the_steps_of_r(r, direction, criterion):
    fit = sp.Stepwise(direction, criterion).fit(r["x"][TERMS], r["x"]["y"])
    expected = r["stepwise"][f"{direction} {criterion}"]
    assert set(fit.selected_) == set(expected["terms"])
    close(fit.path_[criterion], expected["path"])


def loss(fit, criterion):
    """Lower is better."""
    value = getattr(fit, f"{criterion}_")
    return -value if criterion == "adj_r2" else value


@pytest.mark.parametrize("criterion", ["aic", "aicc", "bic", "adj_r2"])
def test_no_single_move_improves_on_the_result(r, criterion):
    table = r["x"]
    fit = sp.Stepwise("both", criterion).fit(table[TERMS], table["y"])
    for term in TERMS:
        one_move_away = sorted(set(fit.selected_).symmetric_difference([term]))
        other = sp.OLS().fit(table[one_move_away], table["y"])
        assert loss(other, criterion) > loss(fit, criterion)


@pytest.mark.parametrize("direction", ["both", "backward"])
def test_by_f_all_that_stay_are_significant(r, direction):
    fit = sp.Stepwise(direction, "f").fit(r["x"][NUMBERS], r["x"]["y"])
    assert fit.selected_
    assert (fit.p_values_.drop("(Intercept)") < 0.05).all()


@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
def test_max_terms_overrules_the_criterion(r, direction):
    fit = sp.Stepwise(direction, max_terms=1).fit(r["x"][TERMS], r["x"]["y"])
    assert len(fit.selected_) == 1


def test_backward_selection_first_drops_the_last_of_dependent_columns(r):
    fit = sp.Stepwise("backward").fit(r["x"][["a", "b", "ab", "d"]], r["x"]["y"])
    assert fit.path_.loc[1, "term"] == "ab"


def test_with_more_bands_than_samples_the_search_stops_short_of_a_perfect_fit(soils):
    fit = sp.Stepwise("forward").fit(soils[:100], "som")
    assert 2 <= len(fit.selected_) <= 10
    assert fit.r2_ < 0.99


def test_with_more_bands_than_samples_backward_selection_is_refused(soils):
    with pytest.raises(ValueError, match="direction='forward'"):
        sp.Stepwise("backward").fit(soils, "som")
