"""The state of a stepwise search: the current model, and what each move from it would give."""

import numpy as np
from scipy.linalg import blas

from spectra._utils.arrays import Array, safe_divide, sum_squares
from spectra.numerics.least_squares import (
    ALIAS_TOLERANCE,
    LeastSquares,
    SweptFits,
    orthonormal_basis,
    residuals,
)
from spectra.selection.terms.chosen import columns_of


class CurrentModel:
    """Keeps every column's residual from the current model, so that all candidates are scored together.

    `deviations` and `y` are centred. `term_columns` holds each candidate term's columns: one for a number,
    and one for each level of a factor but its first. `terms` lists those in the model, in order of entry.
    """

    terms: list[int]
    _kept_columns: Array  # the model's columns, less the aliased ones
    _basis: Array  # (samples, slopes), orthonormal
    _x_residuals: Array  # (samples, all columns)
    _y_residuals: Array  # (samples,)

    def __init__(self, deviations: Array, y: Array, term_columns: list[Array], terms: list[int]) -> None:
        self.n_samples = len(y)
        self._deviations = deviations
        self._y = y
        self._term_columns = term_columns
        self._aliased_ss = ALIAS_TOLERANCE**2 * sum_squares(deviations, axis=0)
        # A factor of one level has no column. Like all factors it is scored apart, so any column will do.
        self._first_columns = np.array([columns[0] if len(columns) else 0 for columns in term_columns])
        self._factors = [term for term, columns in enumerate(term_columns) if len(columns) != 1]
        self._refit(terms)

    @property
    def n_slopes(self) -> int:
        return len(self._kept_columns)

    @property
    def sse(self) -> float:
        return float(sum_squares(self._y_residuals))

    @property
    def has_aliased_columns(self) -> bool:
        return self.n_slopes < len(columns_of(self.terms, self._term_columns))

    def add(self, term: int) -> None:
        columns = self._term_columns[term]
        new_basis, kept = orthonormal_basis(self._deviations[:, columns], self._basis)
        self.terms = [*self.terms, term]
        self._basis = np.hstack([self._basis, new_basis])
        self._kept_columns = np.append(self._kept_columns, columns[kept])
        self._y_residuals = residuals(self._y_residuals, new_basis)
        # x_residuals -= new_basis @ projections, without a second array as large as the data.
        projections = new_basis.T @ self._x_residuals
        self._x_residuals = blas.dgemm(
            alpha=-1, a=new_basis, b=projections, beta=1, c=self._x_residuals, overwrite_c=True
        )

    def remove(self, term: int) -> None:
        self._refit(self._terms_without(term))

    def try_additions(self) -> tuple[Array, Array]:
        """The SSE and the number of slopes with each candidate term added."""
        # A column with residual r explains (r·e)² / (r·r) of the target's residual e.
        residual_ss = sum_squares(self._x_residuals, axis=0)
        residual_ss[residual_ss <= self._aliased_ss] = 0
        explained_by_column = safe_divide((self._y_residuals @ self._x_residuals) ** 2, residual_ss)
        is_new_column = residual_ss > 0

        explained_ss = explained_by_column[self._first_columns]
        added_slopes = is_new_column[self._first_columns].astype(int)
        for term in self._factors:
            columns = self._term_columns[term]
            new_basis, _ = orthonormal_basis(self._deviations[:, columns], self._basis)
            explained_ss[term] = sum_squares(self._y_residuals @ new_basis)
            added_slopes[term] = new_basis.shape[1]
        added_slopes[self.terms] = 0
        new_sse = (self.sse - explained_ss).clip(min=0)
        return new_sse, self.n_slopes + added_slopes

    def try_removals(self) -> tuple[Array, Array]:
        """The SSE and the number of slopes without each term of the model."""
        if self.has_aliased_columns:
            # Dropping one term can free columns of another, which only a new fit shows.
            fits = [self._fit_without(term) for term in self.terms]
            new_sse = np.array([fit.sse for fit in fits])
            return new_sse, np.array([len(fit.kept) for fit in fits])
        swept, swept_columns = self.as_swept_fit()
        costs = swept.removal_costs(swept_columns)[0]
        lost_slopes = np.array([len(columns) for columns in swept_columns])
        return self.sse + costs, self.n_slopes - lost_slopes

    def as_swept_fit(self) -> tuple[SweptFits, list[Array]]:
        """The model, which must have no aliased columns, and the positions of each term's columns in it."""
        positions = np.arange(self.n_slopes)
        fit = LeastSquares.on_basis(self._deviations[:, self._kept_columns], self._y, self._basis, positions)
        term_ends = np.cumsum([len(self._term_columns[term]) for term in self.terms])
        return SweptFits.from_fit(fit), np.split(positions, term_ends[:-1])

    def _refit(self, terms: list[int]) -> None:
        self.terms = terms
        columns = columns_of(terms, self._term_columns)
        self._basis, kept = orthonormal_basis(self._deviations[:, columns])
        self._kept_columns = columns[kept]
        # BLAS updates an array in place only if it is in Fortran's order.
        self._x_residuals = np.asfortranarray(residuals(self._deviations, self._basis))
        self._y_residuals = residuals(self._y, self._basis)

    def _terms_without(self, term: int) -> list[int]:
        return [other for other in self.terms if other != term]

    def _fit_without(self, term: int) -> LeastSquares:
        columns = columns_of(self._terms_without(term), self._term_columns)
        return LeastSquares.fit(self._deviations[:, columns], self._y)
