"""Fits by sweeping equal fresh fits, and aliasing does not depend on the unit of a column."""

import numpy as np
import pytest

from spectra.numerics.least_squares import LeastSquares, SweptFits
from tests.helpers import close


@pytest.fixture
def table():
    """Five columns and then the target, whose sum of squares is small."""
    return np.random.default_rng(0).normal(size=(20, 6)) * [1, 3, 0.2, 5, 1, 0.01]


def sweep(table):
    return SweptFits.from_products((table.T @ table)[None], np.ones((1, 5), bool))


def sse_without(table, columns):
    return np.linalg.lstsq(np.delete(table[:, :5], columns, axis=1), table[:, 5], rcond=None)[1][0]


def test_a_fit_from_cross_products_agrees_with_numpy(table):
    coef, sse, _, _ = np.linalg.lstsq(table[:, :5], table[:, 5], rcond=None)
    close(sweep(table).coef[0], coef)
    close(sweep(table).sse, sse)


def test_removal_costs_after_a_removal_are_the_rise_in_sse(table):
    stack = sweep(table)
    stack.toggle(np.array([0]), np.array([4]))
    terms = [np.array([0]), np.array([1, 2]), np.array([3])]
    rises = [sse_without(table, [*term, 4]) - sse_without(table, [4]) for term in terms]
    close(stack.removal_costs(terms)[0], rises)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_same_column_is_aliased_in_any_unit(table, unit):
    table[:, 1] = 0.3 * table[:, 0]
    table *= unit
    assert LeastSquares.fit(table[:, :5], table[:, 5]).kept.tolist() == [0, 2, 3, 4]
    assert np.flatnonzero(sweep(table).active[0]).tolist() == [0, 2, 3, 4]
