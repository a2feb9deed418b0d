"""Groups reach the tuning and the intervals of a calibration, in its fit and in each of its folds."""

import numpy as np
import pytest

import spectra as sp
from tests.helpers import close

GROUPS = np.arange(60) // 4


def test_the_validation_is_that_of_a_loop_by_hand_with_the_groups(coarse):
    soils = coarse[:60]
    table = sp.calibrate(soils, "som", groups=GROUPS, cv=2).validation_.table
    for train, test in sp.folds(soils, groups=GROUPS, cv=2):
        by_hand = sp.Calibrator().fit(soils[train], "som", groups=GROUPS[train]).assess(soils[test])
        close(table[["predicted", "lower", "upper"]].iloc[test], by_hand[["prediction", "lower", "upper"]])


def test_a_value_shared_only_within_groups_is_not_learnt_from_neighbours():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(15, 5))[GROUPS] + rng.normal(0, 0.1, (60, 5))
    y = rng.normal(10, 1, 15)[GROUPS] + rng.normal(0, 0.05, 60)
    model = sp.calibrate(X, y, groups=GROUPS, cv=None)
    assert model.members_["rmse_inner"].min() == pytest.approx(y.std(), rel=0.4)
