"""The least-squares kernel. Columns are centred by the caller, which accounts for the intercept."""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, safe_divide, sum_squares

# A column is aliased when less than this share of its length is new, as in R's lm.
ALIAS_TOLERANCE = 1e-7


def residuals(values: Array, basis: Array) -> Array:
    return values - basis @ (basis.T @ values)


def orthonormal_basis(columns: Array, given: Array | None = None) -> tuple[Array, Array]:
    """A basis for what `columns` add, in their order, to the basis `given`; and the columns that add it."""
    floor = ALIAS_TOLERANCE * np.sqrt(sum_squares(columns, 0))
    known = np.empty((len(columns), 0)) if given is None else given
    start, kept, waiting = known.shape[1], [], np.arange(columns.shape[1])
    while len(waiting):
        rest = residuals(residuals(columns[:, waiting], known), known)
        new = np.sqrt(sum_squares(rest, 0)) > floor[waiting]
        waiting = waiting[new]
        if not len(waiting):
            break
        q, r = np.linalg.qr(rest[:, new][:, : len(rest)])
        # Past the first aliased column the factorisation is noise, so it starts again from there.
        sound = int(np.argmin(np.append(np.abs(np.diag(r)) > floor[waiting[: len(r)]], False)))
        known = np.hstack([known, q[:, :sound]])
        kept += waiting[:sound].tolist()
        waiting = waiting[max(sound, 1) :]
    return known[:, start:], np.array(kept, int)


@dataclass
class LeastSquares:
    """A fit on the columns `kept`; `inverse_factor` @ `inverse_factor`.T is the inverse of their cross-products."""

    kept: Array
    basis: Array
    inverse_factor: Array
    coef: Array
    sse: float

    @classmethod
    def fit(cls, columns: Array, y: Array) -> "LeastSquares":
        return cls.on_basis(columns, y, *orthonormal_basis(columns))

    @classmethod
    def on_basis(cls, columns: Array, y: Array, basis: Array, kept: Array) -> "LeastSquares":
        inverse_factor = np.linalg.inv(np.triu(basis.T @ columns[:, kept]))
        return cls(
            kept,
            basis,
            inverse_factor,
            inverse_factor @ (basis.T @ y),
            float(sum_squares(residuals(y, basis))),
        )


class SweptFits:
    """Many small fits at once, which can each drop columns without a new factorisation.

    `swept` holds, for each fit, the cross-products of its columns and then its target after Goodnight's
    sweep of the `active` columns: minus their inverse, bordered by the coefficients and the SSE.
    """

    def __init__(self, swept: Array, active: Array) -> None:
        self.swept, self.active = swept, active

    @classmethod
    def from_fit(cls, fit: LeastSquares) -> "SweptFits":
        swept = np.block(
            [[-fit.inverse_factor @ fit.inverse_factor.T, fit.coef[:, None]], [fit.coef, fit.sse]]
        )
        return cls(swept[None], np.ones((1, len(fit.kept)), bool))

    @classmethod
    def from_products(cls, products: Array, present: Array) -> "SweptFits":
        """Fit the `present` columns of each matrix of centred cross-products, passing over aliased ones."""
        stack = cls(products.copy(), np.zeros_like(present))
        for column in range(present.shape[1]):
            # Cross-products square the rounding error, so the floor is higher than ALIASED².
            new = stack.swept[:, column, column] > 1e-11 * products[:, column, column]
            fits = np.flatnonzero(present[:, column] & new)
            stack.toggle(fits, np.full(len(fits), column))
        return stack

    @property
    def sse(self) -> Array:
        return self.swept[:, -1, -1].clip(min=0)

    @property
    def coef(self) -> Array:
        return self.swept[:, :-1, -1] * self.active

    def toggle(self, fits: Array, columns: Array) -> None:
        """In each of `fits`, bring its column in if it is out, and take it out if it is in."""
        line = self.swept[fits, columns]
        pivot = line[np.arange(len(fits)), columns]
        self.swept[fits] -= line[:, :, None] * (line / pivot[:, None])[:, None, :]
        self.swept[fits, columns] = self.swept[fits, :, columns] = line / np.abs(pivot)[:, None]
        self.swept[fits, columns, columns] = -1 / pivot
        self.active[fits, columns] ^= True

    def removal_costs(self, terms: list[Array]) -> Array:
        """How much each fit's SSE would rise without each term, a term being one or more columns."""
        coef, variances = self.coef, -np.diagonal(self.swept, axis1=1, axis2=2)[:, :-1]
        costs = safe_divide(coef**2, variances)[:, [term[0] for term in terms]]
        for number, term in enumerate(terms):
            if len(term) > 1 and (fits := self.active[:, term[0]]).any():
                inverse, part = -self.swept[fits][:, term][:, :, term], coef[fits][:, term]
                costs[fits, number] = (part * np.linalg.solve(inverse, part[..., None])[..., 0]).sum(axis=1)
        return costs
