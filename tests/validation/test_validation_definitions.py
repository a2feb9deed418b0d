"""What a Validation counts and says, on models whose predictions are known by hand."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor

import spectra as sp
from tests.helpers import close, thrice

X = np.arange(5.0)[:, None]
Y = np.array([1, 2, np.nan, 4, 9])


def test_leaving_one_out_of_a_mean_has_a_closed_form():
    found = sp.cross_validate(DummyRegressor(), X, Y, cv="loo")
    measured = np.array([1, 2, 4, 9])
    close(found.table["residual"], 4 / 3 * (measured - 4))
    close(found.metrics[["r2", "n", "n_missing"]], [1 - (4 / 3) ** 2, 4, 1])
    assert found.method == "Held out, 4 folds"


def test_a_prediction_that_is_too_high_has_a_negative_residual_and_a_positive_bias():
    model = DummyRegressor(strategy="constant", constant=10).fit(X, np.zeros(5))
    found = sp.validate(model, X, Y)
    close(found.table["residual"], [-9, -8, -6, -1])
    close(found.metrics["bias"], 6)


def test_there_are_ten_folds_by_default(coarse):
    assert set(sp.cross_validate(DummyRegressor(), coarse, "som").table["fold"]) == set(range(1, 11))


def test_only_replicates_bring_the_note_on_single_scans(coarse):
    model = sp.PLS(2).fit(coarse[:30], "som")
    assert "single scans" in " ".join(sp.validate(model, thrice(coarse[30:40]), "som").notes)
    assert "single scans" not in " ".join(sp.validate(model, coarse[30:40], "som").notes)


@pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
@pytest.mark.parametrize(
    ("n_seen", "n_samples", "method"),
    [
        (1, 10, "Not independent"),
        (1, 50, "Independent but for 1 sample"),
        (2, 50, "Not independent"),
    ],
)
def test_a_set_is_not_independent_if_over_a_fiftieth_was_fitted(coarse, n_seen, n_samples, method):
    model = sp.PLS(2).fit(coarse[:30], "som")
    start = 30 - n_seen
    assert sp.validate(model, coarse[start : start + n_samples], "som").method == method


def test_a_comparison_with_another_property_is_pointed_out(coarse):
    model = sp.PLS(2).fit(coarse[:30], "som")
    new = coarse[30:]
    assert "The model predicts 'som'" in " ".join(sp.validate(model, new, "ph").notes)
    assert "The model predicts" not in " ".join(sp.validate(model, new, "som").notes)
    assert "The model predicts" not in " ".join(sp.validate(model, new, new.samples.som.to_numpy()).notes)


def test_the_unit_is_the_models_unless_another_is_given(coarse):
    model = sp.PLS(2, target_unit="%").fit(coarse[:30], "som")
    assert sp.validate(model, coarse[30:], "som").target == "som (%)"
    assert sp.validate(model, coarse[30:], "som", target_unit="g/100 g").target == "som (g/100 g)"


def test_samples_that_share_one_lab_value_can_be_validated(coarse):
    model = sp.PLS(2).fit(coarse[:30], "som")
    errors = model.predict(coarse[30:35]) - 2
    close(sp.validate(model, coarse[30:35], np.full(5, 2.0)).metrics["bias"], errors.mean())
