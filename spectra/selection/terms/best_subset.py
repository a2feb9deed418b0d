"""Exact best-subset regression."""

from collections.abc import Iterator
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, safe_divide, sum_squares
from spectra.models.linear.inference import fit_statistics
from spectra.models.linear.ols import OLS
from spectra.numerics.least_squares import LeastSquares, orthonormal_basis, residuals
from spectra.selection.terms.chosen import CHOSEN_FIELDS, CHOSEN_NOTE, columns_of
from spectra.selection.terms.criteria import LOSS_CRITERIA, Criterion
from spectra.selection.terms.subset_search import Subset, best_subsets

# Work is counted in subsets of the two largest sizes, which have a closed form. The limit is under a minute.
_MAX_WORK = 2e9
_WORK_PER_SMALLER_SUBSET = 20
_WORK_PER_SET_OF_FACTORS = 100_000
# The cross-products of this many columns take 200 MB.
_MAX_COLUMNS = 5000
# From here on, a message gives a count as a power of ten.
_HUGE_COUNT = 10**15


class BestSubset(OLS):
    """Find the best subset of terms of each size, and fit `OLS` on the one that `criterion` prefers.

    A term is a column, a band or a whole factor. The search is exhaustive, and is refused at once if it could
    not finish in about a minute. The terms are chosen on the data that are then fitted, so the p-values are
    too small: judge the model with `cross_validate`.

    Parameters
    ----------
    max_size : int
        The number of terms in the largest subsets. The smallest have one.
    criterion : "aic", "aicc", "bic" or "adj_r2"
        What decides between the sizes. Within a size, the best subset is the one with the highest R².
    target_unit : str, optional
        A label for the equation and for figures, such as "g/kg".

    Attributes
    ----------
    selected_ : list
        The chosen column names or bands, in the order of the columns.
    path_ : DataFrame
        A row for each size: the best `terms`, and the statistics of their fit.

    See Also
    --------
    OLS : The other attributes, which describe the chosen model.
    Stepwise : For searches too large to be exhaustive.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import spectra as sp
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 5)), columns=list("abcde"))
    >>> y = 5 * X["b"] - 4 * X["d"] + X["e"]
    >>> sp.BestSubset(2).fit(X[["a", "b", "c", "d"]], y).selected_
    ['b', 'd']
    """

    _kind = "best_subset"
    _fit_fields = (*OLS._fit_fields, *CHOSEN_FIELDS)

    def __init__(self, max_size: int, *, criterion: str = "bic", target_unit: str | None = None) -> None:
        self.max_size = max_size
        self.criterion = criterion
        self.target_unit = target_unit

    def _choose_columns(self, deviations: Array, y: Array) -> Array:
        check_count("max_size", self.max_size)
        check_choice("criterion", self.criterion, LOSS_CRITERIA)
        term_columns = self._design.terms
        n_samples = len(y)
        max_size = min(self.max_size, len(term_columns), n_samples - 2)
        subsets = _best_terms_of_each_size(deviations, y, term_columns, max_size)
        if not subsets:
            raise ValueError("BestSubset finds nothing to choose from: every column is constant.")

        # The search works on cross-products, which lose digits, so its winners are fitted again.
        subset_columns = [columns_of(terms, term_columns) for terms in subsets]
        fits = [LeastSquares.fit(deviations[:, columns], y) for columns in subset_columns]
        sse = np.array([fit.sse for fit in fits])
        n_slopes = np.array([len(fit.kept) for fit in fits])
        losses = Criterion(self.criterion).loss(sse, n_samples, n_slopes)
        best = int(np.argmin(losses))

        labels = self._design.labels
        subset_labels = []
        for terms in subsets:
            subset_labels.append(tuple(labels[term] for term in terms))
        statistics = fit_statistics(sse, float(sum_squares(y)), n_samples, n_slopes)
        sizes = pd.Index([len(terms) for terms in subsets], name="size")
        self.path_ = pd.DataFrame({"terms": subset_labels, "n_slopes": n_slopes, **statistics}, index=sizes)
        self.selected_ = list(subset_labels[best])
        self.notes_ += (CHOSEN_NOTE,)
        return subset_columns[best]


def _best_terms_of_each_size(
    deviations: Array, y: Array, term_columns: list[Array], max_size: int
) -> list[list[int]]:
    """The terms with the lowest SSE, for each size from 1 up.

    The fast search takes single columns only. So each set of factors is fitted in turn, and the single
    columns are searched on what it leaves.
    """
    singles = [term for term, columns in enumerate(term_columns) if len(columns) == 1]
    factors = [term for term, columns in enumerate(term_columns) if len(columns) > 1]
    _require_feasible_search(len(term_columns), len(singles), len(factors), max_size)
    singles_and_y = np.column_stack([deviations[:, columns_of(singles, term_columns)], y])
    scaled = safe_divide(singles_and_y, np.sqrt(sum_squares(singles_and_y, axis=0)))
    max_slopes = len(y) - 2

    best: dict[int, Subset] = {}
    for factor_set in _sets_of(factors, max_size):
        factor_basis, _ = orthonormal_basis(deviations[:, columns_of(factor_set, term_columns)])
        max_singles = min(max_size - len(factor_set), max_slopes - factor_basis.shape[1])
        if max_singles < 0:
            continue
        after_factors = residuals(scaled, factor_basis)
        for subset in best_subsets(after_factors.T @ after_factors, max_singles):
            single_terms = [singles[position] for position in subset.members]
            terms = sorted([*factor_set, *single_terms])
            size = len(terms)
            if size not in best or subset.sse < best[size].sse:
                best[size] = Subset(subset.sse, terms)
    return [best[size].members for size in sorted(best) if size > 0]


def _sets_of(factors: list[int], max_size: int) -> Iterator[tuple[int, ...]]:
    """Every set of up to `max_size` factors, from the empty one up."""
    for size in range(max_size + 1):
        yield from combinations(factors, size)


def _require_feasible_search(n_terms: int, n_singles: int, n_factors: int, max_size: int) -> None:
    if n_singles > _MAX_COLUMNS:
        raise ValueError(
            f"BestSubset takes up to {_MAX_COLUMNS:,} columns, not {n_singles:,}. Resample or Trim first."
        )
    for size in range(max_size + 1):
        if _estimate_work(n_singles, n_factors, size) > _MAX_WORK:
            raise ValueError(
                f"Choosing up to {max_size} of {n_terms:,} terms means "
                f"{_format_subset_count(n_terms, max_size)} subsets, too many to finish. "
                f"Lower max_size to {size - 1}, narrow the columns first, or use Stepwise."
            )


def _estimate_work(n_singles: int, n_factors: int, max_size: int) -> int:
    sizes = range(max_size + 1)
    subsets_by_size = [comb(n_singles + n_factors, size) for size in sizes]
    n_largest = sum(subsets_by_size[-2:])
    n_smaller = sum(subsets_by_size[:-2])
    n_factor_sets = sum(comb(n_factors, size) for size in sizes)
    return n_largest + _WORK_PER_SMALLER_SUBSET * n_smaller + _WORK_PER_SET_OF_FACTORS * n_factor_sets


def _format_subset_count(n_terms: int, max_size: int) -> str:
    count = sum(comb(n_terms, size) for size in range(1, max_size + 1))
    if count < _HUGE_COUNT:
        return f"{count:,}"
    exponent = len(str(count)) - 1
    return f"over 10^{exponent}"
