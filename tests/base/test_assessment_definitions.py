"""The conformal rank, the bounds on what is handed on, and the flag on a prediction's range."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import spectra as sp
from spectra.base.assessment import UNBOUNDED, TargetLimits, conformal_quantile
from spectra.base.possible_values import possible_range
from tests.helpers import close


@pytest.mark.parametrize(
    ("n", "coverage", "rank"),
    # In floating point, 100 × 0.55 is a little above 55.
    [(9, 0.9, 9), (10, 0.9, 10), (19, 0.9, 18), (20, 0.9, 19), (20, 0.5, 11), (99, 0.55, 55)],
)
def test_the_conformal_rank_is_n_plus_one_times_the_coverage_rounded_up(n, coverage, rank):
    assert conformal_quantile(np.arange(1.0, n + 1), coverage) == rank


@pytest.mark.parametrize(("n", "max_coverage"), [(2, 0.66), (8, 0.88), (18, 0.94)])
def test_too_few_errors_are_refused_with_the_highest_coverage_that_they_support(n, max_coverage):
    errors = np.arange(1.0, n + 1)
    with pytest.raises(ValueError, match=f"coverage={max_coverage} or less"):
        conformal_quantile(errors, max_coverage + 0.01)
    assert conformal_quantile(errors, max_coverage) == n


@pytest.mark.parametrize(
    ("low", "high", "first_plausible", "last_plausible"),
    [(10, 18, 8, 20), (-10, -2, -12, 0), (0.5, 8.5, -1.5, 10.5), (-0.5, 7.5, -2.5, 9.5)],
)
def test_a_prediction_is_flagged_a_quarter_of_the_range_out(low, high, first_plausible, last_plausible):
    limits = TargetLimits.learn(np.array([low, high]), UNBOUNDED)
    predictions = np.array([first_plausible - 0.01, first_plausible, last_plausible, last_plausible + 0.01])
    assert (limits.assess(predictions).flags > 0).tolist() == [True, False, False, True]


def limits_of(values):
    y = np.array(values, float)
    return TargetLimits.learn(y, possible_range(y, "y", None))


def test_an_interval_stops_at_zero_if_no_lab_value_is_negative():
    found = limits_of([0, 8]).assess(np.array([0.5, 5]), half_width=2)
    close(found.lower, [0, 3])
    close(found.upper, [2.5, 7])


def test_an_interval_passes_zero_if_a_lab_value_does():
    found = limits_of([-0.1, 8]).assess(np.array([0.5]), half_width=2)
    close(found.lower, [-1.5])


def test_predictions_and_intervals_stay_within_given_bounds():
    limits = TargetLimits(prediction_bounds=(0, 100), interval_bounds=(0, 100))
    found = limits.assess(np.array([-3.0, 50, 99, 104]), half_width=2)
    close(found.prediction, [0, 50, 99, 100])
    close(found.lower, [0, 48, 97, 98])
    close(found.upper, [2, 52, 100, 100])


def test_another_librarys_model_gets_no_interval_and_no_flag():
    model = LinearRegression().fit([[0], [1]], [0, 1])
    table = sp.assess(model, np.array([[-1e6], [1e6]]))
    close(table["prediction"], [-1e6, 1e6])
    assert table[["lower", "upper"]].isna().all(axis=None)
    assert not table["flagged"].any()


@pytest.mark.parametrize(
    ("name", "unit", "largest", "ceiling"),
    [
        ("som", "%", 60, 100),
        ("som (%)", None, 60, 100),
        ("base saturation", "%", 130, np.inf),
        ("oc", "g/kg", 400, 1000),
        ("p", "mg/kg", 400, np.inf),
        ("pH_KCl", None, 9, 14),
        ("phosphorus", None, 9, np.inf),
        ("Sand", None, 98, 100),
        ("sand", None, 980, np.inf),
    ],
)
def test_the_ceiling_comes_from_the_unit_or_the_name(name, unit, largest, ceiling):
    assert possible_range(np.array([1.0, largest]), name, unit) == (0, ceiling)
