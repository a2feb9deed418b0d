import numpy as np
import pytest
from scipy.spatial.distance import cdist

import spectra as sp


def placed(soils, **columns):
    return soils.replace(samples=soils.samples.assign(**columns))


def test_distant_farms_become_the_blocks(coarse):
    rng = np.random.default_rng(0)
    farm = np.arange(125) % 5
    soils = placed(coarse, x=1000 * farm + rng.normal(size=125), y=rng.normal(size=125))
    folds = sp.folds(soils, coordinates=["x", "y"], cv=5)
    assert sorted(sorted(set(farm[test])) for _, test in folds) == [[0], [1], [2], [3], [4]]


def test_training_rows_are_exactly_those_beyond_the_buffer(coarse):
    xy = np.random.default_rng(0).uniform(0, 100, (125, 2))
    soils = placed(coarse, x=xy[:, 0], y=xy[:, 1])
    for train, test in sp.folds(soils, coordinates=["x", "y"], buffer=10, groups=False):
        assert train.tolist() == np.flatnonzero(cdist(xy, xy[test]).min(axis=1) > 10).tolist()


def test_with_degrees_the_buffer_is_in_metres(coarse):
    # At 60° north, a thousandth of a degree of longitude is 55.6 m.
    soils = placed(coarse[:10], lon=np.arange(10) / 1000, lat=60.0)
    train, _ = sp.folds(soils, coordinates=["lon", "lat"], buffer=115, cv="loo", groups=False)[0]
    assert train.tolist() == list(range(3, 10))


def test_a_group_stays_in_one_block(coarse):
    xy = np.random.default_rng(0).uniform(0, 100, (125, 2))
    groups = np.arange(125) // 5
    for train, test in sp.folds(
        placed(coarse, x=xy[:, 0], y=xy[:, 1]), coordinates=["x", "y"], groups=groups
    ):
        assert set(groups[train]).isdisjoint(groups[test])


def test_a_missing_position_is_refused_by_name(coarse):
    with pytest.raises(ValueError, match="'2' have no numbers"):
        sp.folds(placed(coarse[:3], x=[0, None, 2], y=0), coordinates=["x", "y"])
