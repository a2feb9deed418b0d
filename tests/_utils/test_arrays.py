import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from spectra._utils import arrays
from tests.helpers import close

VALUES = np.random.default_rng(0).normal(size=(6, 4))


def test_chunks_cover_every_item_within_the_budget():
    assert list(arrays.chunks(5, 10, budget=25)) == [slice(0, 2), slice(2, 4), slice(4, 5)]


@pytest.mark.parametrize(("mask", "count"), [([], 0), ([0, 1], 0), ([1, 1, 0, 1], 2), ([1, 1], 2)])
def test_counting_stops_at_the_first_false_value(mask, count):
    assert arrays.count_leading(np.array(mask, bool)) == count


def test_masked_sums_of_squares_are_about_the_mean_of_the_marked_rows():
    masks = np.array([[1.0, 1, 1, 0, 0, 0], [0, 1, 1, 0, 1, 1]])
    expected = [VALUES[mask == 1].var(axis=0) * mask.sum() for mask in masks]
    close(arrays.masked_sums_of_squares(VALUES, masks), expected)


@pytest.mark.parametrize("shape", [(7, 3), (2001, 2000)], ids=["small", "in threads"])
def test_centring_makes_a_constant_column_exactly_zero(shape):
    values = np.random.default_rng(0).random(shape)
    values[:, 1] = 0.1
    deviations = arrays.centred(values)
    assert not deviations[:, 1].any()
    close(deviations[:, -1], values[:, -1] - values[:, -1].mean())


def test_group_means_agree_with_pandas():
    codes = np.array([1, 0, 1, 2, 1, 0])
    close(arrays.group_means(VALUES, codes), pd.DataFrame(VALUES).groupby(codes).mean())


def test_squared_distances_agree_with_scipy():
    close(arrays.squared_distances(VALUES, VALUES[:2]), cdist(VALUES, VALUES[:2], "sqeuclidean"))
