"""Exact best-subset regression."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, safe_divide, sum_squares
from spectra.models.linear.ols import OLS
from spectra.numerics.least_squares import LeastSquares, orthonormal_basis, residuals
from spectra.records.fields import Field
from spectra.records.values import FRAME, LABELS
from spectra.selection.terms.criteria import Criterion
from spectra.selection.terms.stepwise import CHOSEN_NOTE, fit_columns
from spectra.selection.terms.subset_search import SubsetSearch

# In units of one subset of the largest size. The limit is under a minute's work.
_MOST_WORK, _SMALLER_SUBSET, _SET_OF_FACTORS = 2e9, 20, 100_000
_MOST_COLUMNS = 5000


class BestSubset(OLS):
    """Find the best subset of each size up to `max_size`, and fit `OLS` on the one that `criterion` prefers.

    `criterion` is "aic", "aicc", "bic" or "adj_r2". A factor is one term. The search is exhaustive, and is
    refused at once if it could not finish in about a minute.

    Attributes
    ----------
    selected_ : the chosen column names or bands.
    path_ : DataFrame with the best `terms` of each size and their fit.

    Examples
    --------
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 5)), columns=list("abcde"))
    >>> BestSubset(2).fit(X[list("abcd")], 5 * X.b - 4 * X.d + X.e).selected_
    ['b', 'd']
    """

    _kind = "best_subset"
    _fit_fields = (
        *OLS._fit_fields,
        Field("selected", LABELS, "selected_"),
        Field("path", FRAME, "path_"),
    )

    def __init__(self, max_size: int, *, criterion: str = "bic", target_unit: str | None = None) -> None:
        self.max_size, self.criterion, self.target_unit = max_size, criterion, target_unit

    def _choose(self, deviations: Array, y: Array) -> Array:
        check_count("max_size", self.max_size)
        check_choice("criterion", self.criterion, ("aic", "aicc", "bic", "adj_r2"))
        terms, labels, n = self._design.terms, self._design.labels, len(y)
        found = _search(deviations, y, terms, min(self.max_size, len(terms), n - 2))
        columns = {
            size: np.concatenate([terms[term] for term in found[size]]) for size in sorted(found) if size
        }
        fits = {size: LeastSquares.fit(deviations[:, used], y) for size, used in columns.items()}
        if not fits:
            raise ValueError("BestSubset finds nothing to choose from: every column is constant.")
        sse, p = (
            np.array([fit.sse for fit in fits.values()]),
            np.array([len(fit.kept) for fit in fits.values()]),
        )
        names = [tuple(labels[term] for term in found[size]) for size in fits]
        table = {"terms": names} | fit_columns(sse, float(sum_squares(y)), n, p)
        self.path_ = pd.DataFrame(table, pd.Index(list(fits), name="size"))
        best = int(np.argmin(Criterion(self.criterion).loss(sse, n, p)))
        self.selected_ = list(names[best])
        self.notes_ += (CHOSEN_NOTE,)
        return list(columns.values())[best]


def _work(numbers: int, factors: int, most: int) -> float:
    sets = sum(comb(factors, size) for size in range(most + 1))
    subsets = [comb(numbers + factors, size) for size in range(most + 1)]
    return sum(subsets[-2:]) + _SMALLER_SUBSET * sum(subsets[:-2]) + _SET_OF_FACTORS * sets


def _search(deviations: Array, y: Array, terms: list[Array], most: int) -> dict[int, list[int]]:
    numbers = [number for number, term in enumerate(terms) if len(term) == 1]
    factors = [number for number, term in enumerate(terms) if len(term) > 1]
    if len(numbers) > _MOST_COLUMNS:
        raise ValueError(
            f"BestSubset takes up to {_MOST_COLUMNS:,} columns, not {len(numbers):,}. Resample or Trim first."
        )
    fitting = next(
        (size - 1 for size in range(most + 1) if _work(len(numbers), len(factors), size) > _MOST_WORK), most
    )
    if fitting < most:
        count = sum(comb(len(terms), size) for size in range(1, most + 1))
        size = f"{count:,}" if count < 10**15 else f"over 10^{len(str(count)) - 1}"
        raise ValueError(
            f"Choosing up to {most} of {len(terms):,} terms means {size} subsets, too many to finish. "
            f"Lower max_size to {fitting}, narrow the columns first, or use Stepwise."
        )
    columns = np.column_stack([deviations[:, [terms[number][0] for number in numbers]], y])
    columns = safe_divide(columns, np.sqrt(sum_squares(columns, 0)))
    best: dict[int, tuple[float, list[int]]] = {}
    for chosen in (some for size in range(most + 1) for some in combinations(factors, size)):
        given = orthonormal_basis(deviations[:, [column for term in chosen for column in terms[term]]])[0]
        if (room := min(most - len(chosen), len(y) - 2 - given.shape[1])) < 0:
            continue
        rest = residuals(columns, given)
        for count, (sse, members) in SubsetSearch(rest.T @ rest, room).best.items():
            if sse < best.get(count + len(chosen), (np.inf,))[0]:
                best[count + len(chosen)] = sse, sorted([*chosen, *(numbers[at] for at in members)])
    return {size: members for size, (_, members) in best.items()}
