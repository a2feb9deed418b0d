"""The algebra of an RDA: sums of squares, and the constrained and unconstrained axes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, sum_squares
from spectra.numerics.least_squares import residuals
from spectra.numerics.metrics import adjusted_r2

# Axes below these shares of the total sum of squares are rounding error. The unconstrained axes come from
# a matrix of cross-products, which keeps fewer digits than the SVD behind the constrained ones.
_MIN_CONSTRAINED_SHARE = 1e-16
_MIN_UNCONSTRAINED_SHARE = 1e-12


@dataclass
class UnscaledAxes:
    """Axes and their scores, before a scaling is chosen."""

    eigenvalues: pd.Series
    eigenvectors: Array  # (axes, responses), rows of length 1
    sample_scores: Array  # (samples, axes), weighted sums of the responses
    fitted_scores: Array  # (samples, axes), linear combinations of the predictors, of length 1


class Decomposition:
    """A PCA of the responses' fitted values and, when it is asked for, one of their residuals."""

    def __init__(self, responses: Array, condition_basis: Array, predictor_basis: Array) -> None:
        self.responses = responses
        self.condition_basis = condition_basis
        self.predictor_basis = predictor_basis
        self.df_total = len(responses) - 1

        # The fitted values are predictor_basis @ coordinates, so this small SVD is also theirs.
        coordinates = predictor_basis.T @ responses
        left_vectors, singular_values, right_vectors = np.linalg.svd(coordinates, full_matrices=False)
        self.total_squares = float(np.vdot(responses, responses))
        self.conditioned_squares = explained_squares(condition_basis, responses)
        self.constrained_squares = float(singular_values @ singular_values)

        axis_squares = singular_values**2
        n_axes = max(1, np.count_nonzero(axis_squares > _MIN_CONSTRAINED_SHARE * self.total_squares))
        signs = _axis_signs(right_vectors[:n_axes])
        self.eigenvalues = _named_eigenvalues(axis_squares[:n_axes] / self.df_total, "RDA")
        self.eigenvectors = right_vectors[:n_axes] * signs[:, None]
        self.fitted_scores = predictor_basis @ left_vectors[:, :n_axes] * signs

    def variances(self) -> pd.Series:
        residual_squares = self.total_squares - self.conditioned_squares - self.constrained_squares
        squares = {
            "total": self.total_squares,
            "conditioned": self.conditioned_squares,
            "constrained": self.constrained_squares,
            "residual": max(residual_squares, 0),
        }
        return pd.Series(squares) / self.df_total

    def r2(self) -> float:
        return self.constrained_squares / self.total_squares

    def adj_r2(self) -> float:
        """Adjusted R² of the conditions and predictors together, less that of the conditions."""
        n_samples, condition_rank = self.condition_basis.shape
        model_rank = condition_rank + self.predictor_basis.shape[1]
        conditions_r2 = self.conditioned_squares / self.total_squares
        together = adjusted_r2(self.r2() + conditions_r2, n_samples, model_rank)
        conditions_alone = adjusted_r2(conditions_r2, n_samples, condition_rank)
        return float(together - conditions_alone)

    def residual_eigenvalues(self) -> pd.Series:
        eigenvalues, _ = self._residual_pca
        return _named_eigenvalues(eigenvalues, "PC")

    def axes(self, min_count: int) -> UnscaledAxes:
        """The constrained axes, followed by unconstrained ones if they are fewer than `min_count`."""
        constrained = self._constrained_axes()
        n_missing = min_count - len(self.eigenvalues)
        if n_missing <= 0:
            return constrained
        unconstrained = self._unconstrained_axes(n_missing)
        return UnscaledAxes(
            eigenvalues=pd.concat([constrained.eigenvalues, unconstrained.eigenvalues]),
            eigenvectors=np.vstack([constrained.eigenvectors, unconstrained.eigenvectors]),
            sample_scores=np.hstack([constrained.sample_scores, unconstrained.sample_scores]),
            fitted_scores=np.hstack([constrained.fitted_scores, unconstrained.fitted_scores]),
        )

    def _constrained_axes(self) -> UnscaledAxes:
        scores = self._sample_scores(self.eigenvalues, self.eigenvectors, self.condition_basis)
        return UnscaledAxes(self.eigenvalues, self.eigenvectors, scores, self.fitted_scores)

    def _unconstrained_axes(self, count: int) -> UnscaledAxes:
        eigenvalues = self.residual_eigenvalues().iloc[:count]
        _, all_eigenvectors = self._residual_pca
        eigenvectors = all_eigenvectors[:count]
        scores = self._sample_scores(eigenvalues, eigenvectors, self._model_basis())
        # No predictor bears on these axes, so the two kinds of score are the same.
        return UnscaledAxes(eigenvalues, eigenvectors, sample_scores=scores, fitted_scores=scores)

    def _sample_scores(self, eigenvalues: pd.Series, eigenvectors: Array, allowed_for: Array) -> Array:
        projections = residuals(self.responses @ eigenvectors.T, allowed_for)
        singular_values = np.sqrt(self.df_total * eigenvalues.to_numpy())
        return projections / singular_values

    def _model_basis(self) -> Array:
        return np.hstack([self.condition_basis, self.predictor_basis])

    @cached_property
    def _residual_pca(self) -> tuple[Array, Array]:
        """Eigenvalues and eigenvectors of what the model leaves, largest first."""
        unexplained = residuals(self.responses, self._model_basis())
        n_samples, n_responses = unexplained.shape

        # RRᵀ and RᵀR have the same eigenvalues, so the smaller of them will do.
        is_wide = n_responses > n_samples
        cross_products = unexplained @ unexplained.T if is_wide else unexplained.T @ unexplained
        squares, vectors = np.linalg.eigh(cross_products)

        total_variance = self.total_squares / self.df_total
        min_squares = _MIN_UNCONSTRAINED_SHARE * total_variance * n_samples
        largest_first = np.flatnonzero(squares > min_squares)[::-1]
        squares = squares[largest_first]
        eigenvectors = vectors[:, largest_first].T
        if is_wide:
            # From the samples' space to the responses'.
            eigenvectors = eigenvectors @ unexplained / np.sqrt(squares)[:, None]
        return squares / self.df_total, eigenvectors * _axis_signs(eigenvectors)[:, None]


def explained_squares(basis: Array, responses: Array) -> float:
    """The sum of squares that a fit on an orthonormal basis explains, over all responses."""
    return sum_squares(basis.T @ responses).sum()


def explained_share(basis: Array, responses: Array) -> float:
    """The R² of that fit."""
    return explained_squares(basis, responses) / np.vdot(responses, responses)


def _axis_signs(eigenvectors: Array) -> Array:
    """The signs that make each row's largest entry positive, so that none is left to the solver."""
    rows = np.arange(len(eigenvectors))
    largest_entries = np.abs(eigenvectors).argmax(axis=1)
    return np.sign(eigenvectors[rows, largest_entries])


def _named_eigenvalues(values: Array, prefix: str) -> pd.Series:
    names = [f"{prefix}{number}" for number in range(1, len(values) + 1)]
    return pd.Series(values, index=names, name="eigenvalue")
