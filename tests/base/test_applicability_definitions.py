"""Which rows are flagged, on columns that are three known factors and a little noise."""

import numpy as np
import pytest

from spectra.base.applicability import ApplicabilityDomain
from spectra.base.assessment import Flag
from tests.helpers import close

N_COLUMNS = 60
LOADINGS = np.random.default_rng(0).normal(size=(3, N_COLUMNS))


def draw(n_rows, seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n_rows, 3)) @ LOADINGS + rng.normal(0, 0.05, (n_rows, N_COLUMNS))


def learn(columns, group_ids=None):
    if group_ids is None:
        group_ids = np.arange(len(columns))
    return ApplicabilityDomain.learn(columns, group_ids)[0]


@pytest.fixture(scope="module")
def domain():
    return learn(draw(200, seed=1))


def test_few_ordinary_rows_are_flagged(domain):
    flags, _ = domain.check(draw(2000, seed=2))
    assert np.mean(flags > 0) < 0.03


def test_an_ordinary_row_has_a_remoteness_of_about_one(domain):
    _, remoteness = domain.check(draw(2000, seed=2))
    assert np.median(remoteness) == pytest.approx(1, abs=0.1)


def test_rows_with_twice_the_noise_are_unlike_the_set(domain):
    extra_noise = np.random.default_rng(3).normal(0, 0.05 * np.sqrt(3), (200, N_COLUMNS))
    flags, _ = domain.check(draw(200, seed=2) + extra_noise)
    assert np.mean((flags & Flag.UNLIKE) > 0) > 0.95


def test_a_row_far_along_a_known_factor_is_far_out_but_not_unlike(domain):
    flags, _ = domain.check(np.outer([2, 8, -8], LOADINGS[0]))
    assert flags.tolist() == [0, Flag.FAR_OUT, Flag.FAR_OUT]


def test_remoteness_grows_in_proportion_to_the_distance_from_the_centre(domain):
    centre = draw(200, seed=1).mean(axis=0)
    direction = draw(1, seed=2) - centre
    _, remoteness = domain.check(centre + direction * [[1], [3], [9]])
    close(remoteness / remoteness[0], [1, 3, 9], 1e-5)


def test_replicates_do_not_make_new_samples_look_foreign():
    sample_of_row = np.repeat(np.arange(20), 4)
    domain = learn(draw(20, seed=1)[sample_of_row], sample_of_row)
    flags, _ = domain.check(draw(500, seed=2))
    assert np.mean(flags > 0) < 0.1


def test_one_odd_training_row_does_not_hide_the_next():
    columns = draw(100, seed=1)
    columns[0] += 30 * LOADINGS[0]
    flags, _ = learn(columns).check(20 * LOADINGS[:1])
    assert flags[0] > 0
