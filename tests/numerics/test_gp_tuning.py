"""What a Gaussian process chooses, for several targets and on a part of the rows."""

import numpy as np
import pytest

from spectra.numerics import gp_kernel
from spectra.numerics.matern import Matern

N_ROWS = 120
COVARIANCE = Matern.with_length(0.3)


@pytest.fixture
def points():
    return np.random.default_rng(0).uniform(-1, 1, (N_ROWS, 1))


@pytest.mark.parametrize("noise_sd", [0.02, 0.2, 2])
def test_the_chosen_noise_is_near_that_which_made_the_data(noise_sd):
    rng = np.random.default_rng(0)
    points = rng.uniform(-3, 3, (300, 1))
    covariance = Matern.with_length(2)
    y = rng.multivariate_normal(np.zeros(300), covariance(points, points)) + rng.normal(0, noise_sd, 300)
    process, _ = gp_kernel.fit_gp(points, y[:, None], np.arange(300), [covariance])
    assert abs(np.log10(process.noise[0] / noise_sd**2)) < 1


@pytest.mark.parametrize("max_exact_rows", [4500, 50], ids=["exact", "through anchors"])
def test_after_tuning_on_some_rows_each_target_has_the_noise_of_the_lead(monkeypatch, points, max_exact_rows):
    monkeypatch.setattr(gp_kernel, "_MAX_TUNING_ROWS", 40)
    monkeypatch.setattr(gp_kernel, "_MAX_EXACT_ROWS", max_exact_rows)
    clean = np.sin(4 * points)
    noisy = np.random.default_rng(1).normal(size=(N_ROWS, 1))
    alone, _ = gp_kernel.fit_gp(points, clean, np.arange(N_ROWS), [COVARIANCE])
    both, _ = gp_kernel.fit_gp(points, np.hstack([noisy, clean]), np.arange(N_ROWS), [COVARIANCE], lead=1)
    assert both.noise.tolist() == [alone.noise[0]] * 2


def test_tuning_rows_take_small_groups_whole():
    group_ids = np.arange(3000) // 3
    rows = gp_kernel._tuning_rows(group_ids, 300)
    assert len(rows) == 300
    assert set(np.bincount(group_ids[rows])) == {0, 3}


def test_tuning_rows_take_a_share_of_every_large_group():
    group_ids = np.arange(3000) // 500
    rows = gp_kernel._tuning_rows(group_ids, 300)
    assert np.bincount(group_ids[rows], minlength=6).min() > 25
