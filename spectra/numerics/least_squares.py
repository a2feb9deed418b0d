"""The least-squares kernel. Columns are centred by the caller, which accounts for the intercept."""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, count_leading, safe_divide, sum_squares

# A column is aliased when less than this share of its length is new, as in R's lm.
ALIAS_TOLERANCE = 1e-7
# The same for a sum of squares. Cross-products square the rounding error, so it is above ALIAS_TOLERANCE².
_SWEEP_TOLERANCE = 1e-11


def residuals(values: Array, basis: Array) -> Array:
    """What is left of `values` after their projection on the orthonormal columns of `basis`."""
    return values - basis @ (basis.T @ values)


def orthonormal_basis(columns: Array, given: Array | None = None) -> tuple[Array, Array]:
    """A basis for what `columns` add, in their order, to the basis `given`; and the columns that add it."""
    n_rows, n_columns = columns.shape
    min_lengths = ALIAS_TOLERANCE * np.sqrt(sum_squares(columns, axis=0))
    basis = np.empty((n_rows, 0)) if given is None else given
    n_given = basis.shape[1]
    kept: list[int] = []
    waiting = np.arange(n_columns)

    while len(waiting):
        # The second projection takes out what rounding left after the first.
        new_parts = residuals(columns[:, waiting], basis)
        new_parts = residuals(new_parts, basis)
        adds_something = np.sqrt(sum_squares(new_parts, axis=0)) > min_lengths[waiting]
        waiting = waiting[adds_something]
        new_parts = new_parts[:, adds_something]
        if not len(waiting):
            break

        # No more columns can be independent than there are rows.
        candidates = waiting[:n_rows]
        q, r = np.linalg.qr(new_parts[:, :n_rows])
        new_lengths = np.abs(np.diag(r))
        # Past the first aliased column the factorisation is noise, so it starts again from there.
        n_independent = count_leading(new_lengths > min_lengths[candidates])
        basis = np.hstack([basis, q[:, :n_independent]])
        kept += waiting[:n_independent].tolist()
        waiting = waiting[max(n_independent, 1) :]

    return basis[:, n_given:], np.array(kept, int)


@dataclass
class LeastSquares:
    """A fit on the columns X that are not aliased, by the factorisation X = QR."""

    kept: Array  # the positions of those columns
    basis: Array  # Q
    inverse_factor: Array  # R⁻¹; times its transpose, it is (XᵀX)⁻¹
    coef: Array
    sse: float

    @classmethod
    def fit(cls, columns: Array, y: Array) -> "LeastSquares":
        basis, kept = orthonormal_basis(columns)
        return cls.on_basis(columns, y, basis, kept)

    @classmethod
    def on_basis(cls, columns: Array, y: Array, basis: Array, kept: Array) -> "LeastSquares":
        """The fit, where `orthonormal_basis` has been run already."""
        factor = np.triu(basis.T @ columns[:, kept])  # R = QᵀX
        inverse_factor = np.linalg.inv(factor)
        coef = inverse_factor @ (basis.T @ y)  # b = R⁻¹Qᵀy
        sse = float(sum_squares(residuals(y, basis)))
        return cls(kept, basis, inverse_factor, coef, sse)


class SweptFits:
    """Many small fits at once, which can each drop columns without a new factorisation.

    `swept` holds, for each fit, the cross-products of its columns and then its target. Goodnight's sweep
    of the `active` columns X turns their rows and columns from the left matrix into the right one:

        XᵀX  Xᵀy        −(XᵀX)⁻¹  b
        yᵀX  yᵀy         bᵀ       SSE
    """

    def __init__(self, swept: Array, active: Array) -> None:
        self.swept = swept  # (fits, columns + 1, columns + 1)
        self.active = active  # (fits, columns)

    @classmethod
    def from_fit(cls, fit: LeastSquares) -> "SweptFits":
        """A stack of one fit, with all its columns active."""
        inverse = fit.inverse_factor @ fit.inverse_factor.T
        swept = np.block([[-inverse, fit.coef[:, None]], [fit.coef, fit.sse]])
        active = np.ones(len(fit.kept), bool)
        return cls(swept[None], active[None])

    @classmethod
    def from_products(cls, products: Array, present: Array) -> "SweptFits":
        """Fit the `present` columns of each matrix of centred cross-products, passing over aliased ones."""
        stack = cls(products.copy(), np.zeros_like(present))
        for column in range(present.shape[1]):
            total_squares = products[:, column, column]
            unexplained_squares = stack.swept[:, column, column]
            adds_something = unexplained_squares > _SWEEP_TOLERANCE * total_squares
            fits = np.flatnonzero(present[:, column] & adds_something)
            stack.toggle(fits, np.full(len(fits), column))
        return stack

    @property
    def sse(self) -> Array:
        """Each fit's sum of squared residuals."""
        return self.swept[:, -1, -1].clip(min=0)

    @property
    def coef(self) -> Array:
        """(fits, columns), and 0 for a column that is out."""
        return self.swept[:, :-1, -1] * self.active

    def toggle(self, fits: Array, columns: Array) -> None:
        """In each of `fits`, bring its column in if it is out, and take it out if it is in."""
        pivot_rows = self.swept[fits, columns]  # (fits, columns + 1)
        pivots = self.swept[fits, columns, columns]

        # With the pivot at k: a[i, j] −= a[i, k] a[k, j] / a[k, k]
        ratios = pivot_rows / pivots[:, None]
        self.swept[fits] -= pivot_rows[:, :, None] * ratios[:, None, :]

        # The pivot of an active column is negative, so its absolute value makes the same sweep undo itself.
        new_rows = pivot_rows / np.abs(pivots)[:, None]
        self.swept[fits, columns, :] = new_rows
        self.swept[fits, :, columns] = new_rows
        self.swept[fits, columns, columns] = -1 / pivots
        self.active[fits, columns] ^= True

    def removal_costs(self, terms: list[Array]) -> Array:
        """How much each fit's SSE would rise without each term, a term being one or more columns.

        That is bᵀV⁻¹b, with b the term's coefficients and V its block of (XᵀX)⁻¹; for one column, b² / V.
        """
        coef = self.coef
        inverse_diagonal = -np.diagonal(self.swept, axis1=1, axis2=2)[:, :-1]
        column_costs = safe_divide(coef**2, inverse_diagonal)
        first_columns = [term[0] for term in terms]
        costs = column_costs[:, first_columns]  # (fits, terms)

        for position, term in enumerate(terms):
            if len(term) == 1:
                continue
            fits = np.flatnonzero(self.active[:, term[0]])
            if len(fits):
                term_coef = coef[np.ix_(fits, term)]
                inverse_block = -self.swept[np.ix_(fits, term, term)]
                solved = np.linalg.solve(inverse_block, term_coef[:, :, None])  # V⁻¹b
                costs[fits, position] = (term_coef * solved[:, :, 0]).sum(axis=1)
        return costs
