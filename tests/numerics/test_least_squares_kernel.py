import numpy as np
import pytest

from spectra.numerics.least_squares import LeastSquares, SweptFits, orthonormal_basis
from tests.helpers import close


@pytest.fixture
def data():
    table = np.random.default_rng(0).normal(size=(20, 6))
    table -= table.mean(axis=0)
    return table[:, :5], table[:, 5]


def lstsq(X, y):
    coef, sse, _, _ = np.linalg.lstsq(X, y, rcond=None)
    return coef, sse[0]


def test_a_fit_agrees_with_numpy(data):
    X, y = data
    fit = LeastSquares.fit(X, y)
    coef, sse = lstsq(X, y)
    close(fit.coef, coef)
    close(fit.sse, sse)
    close(fit.inverse_factor @ fit.inverse_factor.T, np.linalg.inv(X.T @ X))


def test_the_later_of_aliased_columns_is_left_out(data):
    X, y = data
    X[:, 2] = X[:, 0] - X[:, 1]
    products = np.column_stack([X, y]).T @ np.column_stack([X, y])
    swept = SweptFits.from_products(products[None], np.ones((1, 5), bool))
    assert LeastSquares.fit(X, y).kept.tolist() == [0, 1, 3, 4]
    assert np.flatnonzero(swept.active[0]).tolist() == [0, 1, 3, 4]


def test_no_more_columns_are_kept_than_there_are_rows(data):
    X, _ = data
    _, kept = orthonormal_basis(X[:3])
    assert kept.tolist() == [0, 1, 2]


def test_a_basis_extends_the_given_one(data):
    X, _ = data
    given, _ = orthonormal_basis(X[:, :2])
    added, kept = orthonormal_basis(X, given)
    both = np.hstack([given, added])
    assert kept.tolist() == [2, 3, 4]
    close(both.T @ both, np.eye(5))


def test_sweeping_a_column_out_is_a_refit_without_it(data):
    X, y = data
    stack = SweptFits.from_fit(LeastSquares.fit(X, y))
    stack.toggle(np.array([0]), np.array([1]))
    coef, sse = lstsq(np.delete(X, 1, axis=1), y)
    close(stack.coef[0], np.insert(coef, 1, 0))
    close(stack.sse, [sse])


def test_removal_costs_are_the_rise_in_sse(data):
    X, y = data
    terms = [np.array([0]), np.array([1, 2, 3]), np.array([4])]
    fit = LeastSquares.fit(X, y)
    rises = [lstsq(np.delete(X, term, axis=1), y)[1] - fit.sse for term in terms]
    close(SweptFits.from_fit(fit).removal_costs(terms)[0], rises)
