"""What intervals promise, on simulated errors whose sizes are known."""

from typing import NamedTuple

import numpy as np
import pytest

from spectra.base.intervals import Intervals
from tests.helpers import close

SIGNS = ["prediction", "disagreement", "remoteness"]


class Errors(NamedTuple):
    measured: np.ndarray
    prediction: np.ndarray
    disagreement: np.ndarray
    remoteness: np.ndarray


def draw(n, seed, grows_with=None):
    rng = np.random.default_rng(seed)
    signs = {name: rng.lognormal(0, 0.6, n) for name in SIGNS}
    sizes = 0.02 * signs.get(grows_with, 1)
    return Errors(signs["prediction"] + sizes * rng.laplace(size=n), **signs)


def learn(rows):
    y, prediction, *signs = rows
    return Intervals.learn(y, prediction, np.abs(y - prediction), *signs)


def half_widths(intervals, rows, coverage=0.9):
    return intervals.half_widths(coverage, rows.prediction, rows.disagreement, rows.remoteness)


def is_covered(intervals, rows, coverage=0.9):
    # The errors that set the width lie on its edge, to rounding.
    return np.abs(rows.measured - rows.prediction) <= half_widths(intervals, rows, coverage) * (1 + 1e-9)


@pytest.mark.parametrize(("coverage", "rank"), [(0.5, 21), (0.8, 33), (0.9, 37)])
def test_of_40_held_out_errors_the_conformal_rank_are_covered(coverage, rank):
    rows = draw(40, seed=0, grows_with="remoteness")
    assert is_covered(learn(rows), rows, coverage).sum() == rank


@pytest.mark.parametrize("coverage", [0.5, 0.9])
@pytest.mark.parametrize("sign", [None, *SIGNS])
def test_new_errors_are_covered_as_often_as_asked(sign, coverage):
    intervals = learn(draw(3000, seed=0, grows_with=sign))
    covered = is_covered(intervals, draw(10_000, seed=1, grows_with=sign), coverage)
    assert covered.mean() == pytest.approx(coverage, abs=0.03)


@pytest.mark.parametrize("sign", [None, *SIGNS])
@pytest.mark.parametrize("sorted_by", SIGNS)
def test_easy_and_hard_samples_are_covered_alike(sign, sorted_by):
    intervals = learn(draw(3000, seed=0, grows_with=sign))
    new = draw(10_000, seed=1, grows_with=sign)
    covered = is_covered(intervals, new)
    for third in np.array_split(np.argsort(getattr(new, sorted_by)), 3):
        assert covered[third].mean() == pytest.approx(0.9, abs=0.05)


def test_a_remote_spectrum_gets_a_wider_interval_though_remoteness_never_mattered():
    rows = draw(3000, seed=0)
    intervals = learn(rows)
    remote = rows._replace(remoteness=100 * rows.remoteness)
    assert (half_widths(intervals, remote) > 1.2 * half_widths(intervals, rows)).all()


def test_no_interval_shrinks_to_nothing():
    rows = draw(300, seed=0, grows_with="prediction")
    intervals = learn(rows)
    easiest = Errors(np.zeros(1), np.array([-5.0]), np.zeros(1), np.zeros(1))
    assert half_widths(intervals, easiest)[0] > 0.05 * np.median(half_widths(intervals, rows))


@pytest.mark.parametrize(("factor", "offset"), [(1000, 0), (1, 273)])
def test_widths_follow_the_unit_of_the_target_and_ignore_its_origin(factor, offset):
    rows = draw(200, seed=0, grows_with="prediction")
    converted = rows._replace(
        measured=factor * rows.measured + offset,
        prediction=factor * rows.prediction + offset,
        disagreement=factor * rows.disagreement,
    )
    expected = factor * half_widths(learn(rows), rows)
    close(half_widths(learn(converted), converted), expected, 1e-4)
