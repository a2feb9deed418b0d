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


class Search:
    """Keeps every column's residual from the current model, so that all candidates are scored together."""

    def __init__(self, deviations: Array, y: Array, terms: list[Array], start: list[int]) -> None:
        self.deviations, self.y, self.terms = deviations, y, terms
        self.floor = ALIAS_TOLERANCE**2 * sum_squares(deviations, 0)
        self.firsts = np.array([term[0] if len(term) else 0 for term in terms])
        self.factors = [number for number, term in enumerate(terms) if len(term) != 1]
        self._restart(start)

    def columns(self, model: list[int]) -> Array:
        return np.concatenate([np.empty(0, int), *(self.terms[term] for term in model)])

    def _restart(self, model: list[int]) -> None:
        self.model = model
        self.basis, kept = orthonormal_basis(self.deviations[:, self.columns(model)])
        self.kept = self.columns(model)[kept]
        self.rest = np.asfortranarray(residuals(self.deviations, self.basis))
        self.unexplained = residuals(self.y, self.basis)

    @property
    def p(self) -> int:
        return len(self.kept)

    @property
    def sse(self) -> float:
        return float(sum_squares(self.unexplained))

    @property
    def aliased(self) -> bool:
        return self.p < len(self.columns(self.model))

    def add(self, term: int) -> None:
        new, kept = orthonormal_basis(self.deviations[:, self.terms[term]], self.basis)
        self.model = [*self.model, term]
        self.basis, self.kept = np.hstack([self.basis, new]), np.append(self.kept, self.terms[term][kept])
        self.rest = blas.dgemm(-1, new, new.T @ self.rest, 1, self.rest, overwrite_c=True)
        self.unexplained = residuals(self.unexplained, new)

    def remove(self, term: int) -> None:
        self._restart([other for other in self.model if other != term])

    def additions(self) -> tuple[Array, Array]:
        """The SSE and the number of slopes with each term added."""
        lengths = sum_squares(self.rest, 0)
        lengths[lengths <= self.floor] = 0
        gains = safe_divide((self.unexplained @ self.rest) ** 2, lengths)[self.firsts]
        widths = (lengths > 0)[self.firsts].astype(int)
        for term in self.factors:
            new, _ = orthonormal_basis(self.deviations[:, self.terms[term]], self.basis)
            gains[term], widths[term] = sum_squares(self.unexplained @ new), new.shape[1]
        widths[self.model] = 0
        return (self.sse - gains).clip(min=0), self.p + widths

    def stack(self) -> tuple[SweptFits, list[Array]]:
        """The current model, which must not be aliased, and its terms' columns within it."""
        fit = LeastSquares.on_basis(self.deviations[:, self.kept], self.y, self.basis, np.arange(self.p))
        ends = np.cumsum([len(self.terms[term]) for term in self.model])
        return SweptFits.from_fit(fit), np.split(np.arange(self.p), ends[:-1])

    def removals(self) -> tuple[Array, Array]:
        """The SSE and the number of slopes without each term of the model."""
        if not self.aliased:
            stack, terms = self.stack()
            return self.sse + stack.removal_costs(terms)[0], self.p - np.array([len(term) for term in terms])
        # Dropping one term can free columns of another, which only a new fit shows.
        others = ([term for term in self.model if term != gone] for gone in self.model)
        fits = [LeastSquares.fit(self.deviations[:, self.columns(model)], self.y) for model in others]
        return np.array([fit.sse for fit in fits]), np.array([len(fit.kept) for fit in fits])
