import numpy as np
import pytest

import spectra as sp


@pytest.mark.parametrize("method", ["stratified", "kennard_stone", "spxy", "random"])
def test_a_split_keeps_groups_whole(coarse, method):
    groups = np.arange(125) // 4
    known, new = sp.split(coarse, 0.3, groups=groups, method=method, target="som")
    assert sorted([*known, *new]) == list(range(125))
    assert abs(len(new) - 37.5) <= 4
    assert not set(groups[known]) & set(groups[new])


def test_the_default_draws_from_every_range_of_the_target(coarse):
    y = np.random.default_rng(0).permutation(125) + 0.5
    _, held_back = sp.split(coarse, 0.2, target=y)
    assert sorted(y[held_back] // 5) == list(range(25))


def test_the_default_gives_the_error_of_new_samples_where_kennard_stone_does_not():
    ratios = {"stratified": [], "kennard_stone": []}
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1200, 4))
        y = X[:, 0] + rng.normal(size=1200) * (X**2).sum(axis=1)
        for method, found in ratios.items():
            known, held_back = sp.split(X[:200], method=method)
            errors = np.abs(sp.OLS().fit(X[known], y[known]).predict(X) - y)
            found.append(errors[held_back].mean() / errors[200:].mean())
    assert np.mean(ratios["stratified"]) == pytest.approx(1, abs=0.1)
    assert np.mean(ratios["kennard_stone"]) < 0.8
