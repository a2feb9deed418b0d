import numpy as np
import pytest

from spectra.numerics.pls_kernel import direct_kernel, extract_components, gram_kernel
from tests.helpers import close, close_up_to_signs

ALL_ROWS = np.ones((1, 30))


def nipals(X, Y, n_components):
    """The textbook algorithm, numbered as in pls_kernel.py. W, T, P and C have a column a component."""
    E = X - X.mean(axis=0)
    F = Y - Y.mean(axis=0)
    components = []
    for _ in range(n_components):
        u = F[:, 0]  # 1
        for _ in range(500):
            w = E.T @ u  # 2
            t = E @ w
            t /= np.linalg.norm(t)  # 5
            u = F @ (F.T @ t)  # 3
        c = F.T @ t  # 6
        F = F - np.outer(t, c)  # 7
        p = E.T @ t  # 8
        E = E - np.outer(t, p)
        components.append((w, t, p, c))
    return [np.column_stack(vectors) for vectors in zip(*components, strict=True)]


def nipals_coefficients(X, Y, n_components):
    W, _, P, C = nipals(X, Y, n_components)
    return W @ np.linalg.inv(P.T @ W) @ C.T


def centred_data(n_responses):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 8))
    Y = X @ rng.normal(size=(8, n_responses)) + rng.normal(size=(30, n_responses))
    return X - X.mean(axis=0), Y


@pytest.mark.parametrize("n_responses", [1, 3])
@pytest.mark.parametrize("use_gram", [False, True])
def test_components_are_those_of_nipals(n_responses, use_gram):
    X, Y = centred_data(n_responses)
    kernel = gram_kernel(X @ X.T) if use_gram else direct_kernel(X, None)
    fit = extract_components(kernel, Y.T, ALL_ROWS, 4)
    W, T, P, C = nipals(X, Y, 4)
    weights = (fit.duals[0] @ X).T
    close_up_to_signs(weights / np.linalg.norm(weights, axis=0), W / np.linalg.norm(W, axis=0))
    close_up_to_signs(fit.scores[0].T, T)
    close_up_to_signs((fit.scores[0] @ X).T, P)
    close_up_to_signs(fit.y_loadings[0].T, C)
    close((fit.dual_coefficients(4)[0] @ X).T, nipals_coefficients(X, Y, 4))


def test_mixing_is_weights_times_loadings():
    X, Y = centred_data(1)
    fit = extract_components(direct_kernel(X, None), Y.T, ALL_ROWS, 4)
    close(fit.mixing[0], (fit.duals[0] @ X) @ (fit.scores[0] @ X).T)


@pytest.mark.parametrize("n_responses", [1, 2])
def test_rows_outside_a_mask_are_predicted_as_by_a_fit_without_them(n_responses):
    X, Y = centred_data(n_responses)
    fold_of_row = np.arange(30) % 3
    masks = fold_of_row != np.arange(3)[:, None]
    fits = extract_components(direct_kernel(X, None), Y.T, masks.astype(float), 3)
    predicted = fits.predictions(fold_of_row, np.arange(30))[:, -1]
    for train in masks:
        coef = nipals_coefficients(X[train], Y[train], 3)
        close(predicted[~train], (X[~train] - X[train].mean(axis=0)) @ coef + Y[train].mean(axis=0))


def test_scaling_is_nipals_on_standardised_columns():
    X, Y = centred_data(2)
    kernel = direct_kernel(X, 1 / X.var(axis=0)[None])
    fit = extract_components(kernel, Y.T, ALL_ROWS, 3, scale_y=True)
    _, T, _, _ = nipals(X / X.std(axis=0), Y / Y.std(axis=0), 3)
    close_up_to_signs(fit.scores[0].T, T)


def test_components_past_the_rank_are_zero():
    X, Y = centred_data(1)
    rank_two = X[:, [0, 1, 0, 1]]
    fit = extract_components(direct_kernel(rank_two, None), Y.T, ALL_ROWS, 4)
    assert fit.scores[0].any(axis=1).tolist() == [True, True, False, False]
