import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import spectra as sp
from tests.helpers import noise


def by_the_book(distances, n):
    taken = sorted(np.unravel_index(distances.argmax(), distances.shape))
    while len(taken) < n:
        taken.append(distances[taken].min(axis=0).argmax())
    return taken


@given(st.integers(0, 10_000), st.integers(6, 400), st.integers(1, 4))
def test_selections_equal_the_textbook_algorithm(seed, count, width):
    rng = np.random.default_rng(seed)
    X, y, n = rng.normal(size=(count, width)) * rng.uniform(1, 9, width), rng.normal(size=count), count // 2
    in_x, in_y = cdist(X, X), np.abs(y - y[:, None])
    assert sp.kennard_stone(X, n).tolist() == by_the_book(in_x, n)
    assert sp.spxy(X, y, n).tolist() == by_the_book(in_x / in_x.max() + in_y / in_y.max(), n)
    assert sp.kennard_stone(X, n, metric="mahalanobis", n_components=width).tolist() == by_the_book(
        cdist(X, X, "mahalanobis"), n
    )


def test_no_sample_is_taken_twice():
    assert sorted(sp.kennard_stone(np.ones((5, 2)), 5)) == list(range(5))
    scans = noise(10, 30, replicates=3)
    assert scans[sp.kennard_stone(scans, 10)].samples.index.is_unique
    with pytest.raises(ValueError, match="only 10 samples"):
        sp.kennard_stone(scans, 11)


def test_memory_grows_with_n_alone():
    X = np.random.default_rng(0).normal(size=(50_000, 20))
    tracemalloc.start()
    sp.kennard_stone(X, 100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500e6
