import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mean_absolute_error, r2_score

from spectra.numerics import metrics
from tests.helpers import close


def test_prediction_metrics_follow_their_definitions():
    rng = np.random.default_rng(0)
    measured = rng.normal(5, 2, 30)
    predicted = 0.8 * measured + rng.normal(size=30)
    rmse = np.linalg.norm(predicted - measured) / np.sqrt(30)
    bias = predicted.mean() - measured.mean()
    covariances = np.cov(measured, predicted, bias=True)
    expected = {
        "r2": r2_score(measured, predicted),
        "rmse": rmse,
        "mae": mean_absolute_error(measured, predicted),
        "bias": bias,
        "rpd": measured.std(ddof=1) / rmse,
        "rpiq": stats.iqr(measured) / rmse,
        "ccc": 2 * covariances[0, 1] / (np.trace(covariances) + bias**2),
    }
    assert metrics.prediction_metrics(measured, predicted) == pytest.approx(expected, rel=1e-10)


def test_a_constant_target_has_no_r2():
    assert np.isnan(metrics.prediction_metrics(np.ones(3), np.arange(3.0))["r2"])


def test_adjusted_r2_and_f_by_hand():
    close(metrics.adjusted_r2(0.8, n=11, p=2), 0.75)
    close(metrics.f_statistic(12, 3, 10, 20), 8)


def test_aic_and_bic_count_the_intercept():
    close(metrics.information_criterion("aic", sse=5, n=20, p=3), 20 * np.log(5 / 20) + 2 * 4)
    close(metrics.information_criterion("bic", sse=5, n=20, p=3), 20 * np.log(5 / 20) + np.log(20) * 4)


def test_the_aicc_correction_counts_the_error_variance():
    # Three slopes, the intercept and the variance make k = 5, in 2k(k + 1) / (n − k − 1).
    aic = 20 * np.log(5 / 20) + 2 * 4
    close(metrics.information_criterion("aicc", sse=5, n=20, p=3), aic + 2 * 5 * 6 / (20 - 5 - 1))


def test_aicc_is_infinite_without_samples_to_spare():
    aicc = metrics.information_criterion("aicc", sse=5, n=np.array([5, 6, 7]), p=3)
    assert np.isposinf(aicc).tolist() == [True, True, False]


def test_a_permutation_p_counts_the_observed_value_and_ties():
    close(metrics.permutation_p(2.0, np.array([1, 1.9, 2 - 1e-12, 3])), 3 / 5)
