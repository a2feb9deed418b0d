import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from spectra.numerics import gp_kernel
from spectra.numerics.gp_solvers import NOISE_LEVELS, solve_through_anchors
from spectra.numerics.matern import Matern
from tests.helpers import close

COVARIANCE = Matern.with_length(2)
N_ROWS = 70


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    points = rng.normal(0, 0.4, (N_ROWS, 3)).astype(np.float32).astype(float)
    y = np.sin(4 * points[:, 0]) + rng.normal(0, 0.3, N_ROWS)
    return points, y


def peer(noise):
    kernel = COVARIANCE.height * kernels.Matern(2, nu=1.5)
    return GaussianProcessRegressor(kernel, alpha=noise, optimizer=None)


def refitted_residuals(points, y, left_out, noise):
    refit = peer(noise).fit(points[~left_out], y[~left_out])
    return y[left_out] - refit.predict(points[left_out])


@pytest.mark.parametrize("n_groups", [30, N_ROWS])
@pytest.mark.parametrize(
    ("max_tuning_rows", "max_exact_rows", "tolerance"), [(800, 4500, 1e-7), (30, 4500, 1e-7), (30, 40, 1e-3)]
)
def test_each_route_equals_refits_by_scikit_learn(
    monkeypatch, data, max_tuning_rows, max_exact_rows, tolerance, n_groups
):
    monkeypatch.setattr(gp_kernel, "_MAX_TUNING_ROWS", max_tuning_rows)
    monkeypatch.setattr(gp_kernel, "_MAX_EXACT_ROWS", max_exact_rows)
    points, y = data
    group_ids = np.arange(N_ROWS) % n_groups
    process, residuals = gp_kernel.fit_gp(points, y[:, None], group_ids, [COVARIANCE])
    noise = process.noise[0]
    new = points + 0.1
    close(process.predict(new)[:, 0], peer(noise).fit(points, y).predict(new), tolerance)
    for group in (0, 29):
        left_out = group_ids == group
        close(residuals[left_out, 0], refitted_residuals(points, y, left_out, noise), tolerance)


def test_the_chosen_noise_has_the_least_held_out_error(data):
    points, y = data
    group_ids = np.arange(N_ROWS) % 3
    squared_errors = np.zeros(len(NOISE_LEVELS))
    for level, noise in enumerate(NOISE_LEVELS):
        for group in range(3):
            squared_errors[level] += np.sum(refitted_residuals(points, y, group_ids == group, noise) ** 2)
    process, _ = gp_kernel.fit_gp(points, y[:, None], group_ids, [COVARIANCE])
    assert process.noise[0] == NOISE_LEVELS[squared_errors.argmin()]


@pytest.mark.parametrize("n_groups", [2, 14], ids=["groups larger than the anchors", "small groups"])
def test_residuals_through_few_anchors_equal_a_refit_of_the_subset_of_regressors(data, n_groups):
    points, y = data
    anchors = points[:10]
    noise = 0.1
    group_ids = np.arange(N_ROWS) % n_groups
    left_out = group_ids == 0
    # Rasmussen and Williams, section 8.3.
    cross = COVARIANCE(anchors, points[~left_out])
    weights = np.linalg.solve(cross @ cross.T + noise * COVARIANCE(anchors, anchors), cross @ y[~left_out])
    expected = y[left_out] - COVARIANCE(points[left_out], anchors) @ weights
    solution = solve_through_anchors(COVARIANCE, points, anchors, noise, y[:, None], group_ids)
    close(solution.residuals[left_out, 0], expected, 1e-5)


def test_gradients_are_proportional_to_finite_differences(data):
    points, y = data
    process, _ = gp_kernel.fit_gp(points, y[:, None], np.arange(N_ROWS), [COVARIANCE])
    step = 1e-5
    slopes = []
    for shift in step * np.eye(3):
        rise = process.predict(points + shift) - process.predict(points - shift)
        slopes.append(rise[:, 0] / (2 * step))
    factor = 3 * COVARIANCE.height / COVARIANCE.length**2
    close(factor * process.gradients(0), np.transpose(slopes), 1e-4)
