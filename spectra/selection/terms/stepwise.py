"""Stepwise regression."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, sum_squares
from spectra._utils.parallel import one_blas_thread
from spectra.models.linear.inference import fit_statistics
from spectra.models.linear.ols import OLS
from spectra.selection.terms.chosen import CHOSEN_FIELDS, CHOSEN_NOTE, columns_of
from spectra.selection.terms.criteria import Criterion, partial_f
from spectra.selection.terms.stepwise_model import CurrentModel
from spectra.selection.terms.stepwise_search import Move, search_backward, search_forward

# The default limit on a search that could run on to a perfect fit: the usual rule of thumb, with a floor.
_SAMPLES_PER_TERM = 10
_MIN_DEFAULT_TERMS = 2


class Stepwise(OLS):
    """Add and drop terms one at a time, as R's `step` does, then fit `OLS` on those that stay.

    A term is a column, a band or a whole factor. The terms are chosen on the data that are then fitted, so
    the p-values are too small: judge the model with `cross_validate`.

    Parameters
    ----------
    direction : "both", "forward" or "backward"
        "both" and "forward" start from the empty model. "backward" starts from all terms, and needs at least
        two more samples than columns.
    criterion : "aic", "aicc", "bic", "adj_r2" or "f"
        What a step must improve. With "f", the partial F test of the term decides.
    p_enter, p_leave : float
        With `criterion="f"`, a term enters with a p-value below `p_enter`, and leaves above `p_leave`.
    max_terms : int, optional
        The largest model allowed. Where the columns are enough for a perfect fit, the default is one term
        for every ten samples, but at least two. Otherwise there is no limit.
    target_unit : str, optional
        A label for the equation and for figures, such as "g/kg".

    Attributes
    ----------
    selected_ : list
        The chosen column names or bands, in the order of the columns.
    path_ : DataFrame
        A row for each step: its `action` and `term`, the statistics of the fit after it, and its partial `f`
        with `p_nominal`, which makes no allowance for the search.

    See Also
    --------
    OLS : The other attributes, which describe the chosen model.
    BestSubset : Tries every subset.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import spectra as sp
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 4)), columns=list("abcd"))
    >>> y = 5 * X["b"] + X["d"]
    >>> sp.Stepwise(criterion="bic").fit(X[["a", "b", "c"]], y).selected_
    ['b']
    """

    _kind = "stepwise"
    _fit_fields = (*OLS._fit_fields, *CHOSEN_FIELDS)

    def __init__(
        self,
        direction: str = "both",
        criterion: str = "aic",
        *,
        p_enter: float = 0.05,
        p_leave: float = 0.05,
        max_terms: int | None = None,
        target_unit: str | None = None,
    ) -> None:
        self.direction = direction
        self.criterion = criterion
        self.p_enter = p_enter
        self.p_leave = p_leave
        self.max_terms = max_terms
        self.target_unit = target_unit

    @one_blas_thread()
    def _choose_columns(self, deviations: Array, y: Array) -> Array:
        n_samples, n_columns = deviations.shape
        check_choice("direction", self.direction, ("both", "forward", "backward"))
        criterion = self._checked_criterion()
        max_terms = self._term_limit(n_samples, n_columns)
        moves, terms = self._search(deviations, y, criterion, max_terms)

        if self.max_terms is None and len(terms) == max_terms:
            self.notes_ += (
                f"The search stopped at {max_terms} terms: with {n_columns} columns and {n_samples} samples "
                "it would run on to a perfect fit. Set max_terms for another limit.",
            )
        self.notes_ += (CHOSEN_NOTE,)
        terms = sorted(terms)
        labels = self._design.labels
        self.selected_ = [labels[term] for term in terms]
        self.path_ = _path_table(moves, labels, y)
        return columns_of(terms, self._design.terms)

    def _checked_criterion(self) -> Criterion:
        criterion = Criterion(self.criterion, self.p_enter, self.p_leave)
        if self.criterion == "f" and self.direction == "both" and self.p_enter > self.p_leave:
            raise ValueError(
                f"p_enter ({self.p_enter}) is above p_leave ({self.p_leave}), so a term could enter and "
                "leave for ever. Raise p_leave."
            )
        return criterion

    def _term_limit(self, n_samples: int, n_columns: int) -> int | None:
        if self.max_terms is not None:
            check_count("max_terms", self.max_terms)
            return self.max_terms
        if _can_fit_perfectly(n_samples, n_columns):
            return max(_MIN_DEFAULT_TERMS, n_samples // _SAMPLES_PER_TERM)
        return None

    def _search(
        self, deviations: Array, y: Array, criterion: Criterion, max_terms: int | None
    ) -> tuple[list[Move], list[int]]:
        term_columns = self._design.terms
        if self.direction != "backward":
            empty_model = CurrentModel(deviations, y, term_columns, terms=[])
            return search_forward(empty_model, criterion, max_terms, may_remove=self.direction == "both")

        n_samples, n_columns = deviations.shape
        if _can_fit_perfectly(n_samples, n_columns):
            raise ValueError(
                f"Backward selection starts from all {n_columns} columns, which {n_samples} samples cannot "
                f"fit. Use direction='forward' or 'both', or first narrow the columns to {n_samples - 2} or "
                "fewer."
            )
        all_terms = [term for term, columns in enumerate(term_columns) if len(columns) > 0]
        full_model = CurrentModel(deviations, y, term_columns, all_terms)
        return search_backward(full_model, criterion, max_terms)


def _can_fit_perfectly(n_samples: int, n_columns: int) -> bool:
    return n_columns >= n_samples - 1


def _path_table(moves: list[Move], labels: list[Any], y: Array) -> pd.DataFrame:
    n_samples = len(y)
    total_ss = float(sum_squares(y))
    sse = np.array([move.sse for move in moves])
    n_slopes = np.array([move.n_slopes for move in moves])
    term_labels = ["" if move.term is None else labels[move.term] for move in moves]
    # Each step is tested against the one before it, so the start has no test.
    f, p_values = partial_f(sse[:-1], sse[1:], n_samples, n_slopes[:-1], n_slopes[1:])
    table = {
        "action": [move.action for move in moves],
        "term": np.array(term_labels, object),
        "n_slopes": n_slopes,
        **fit_statistics(sse, total_ss, n_samples, n_slopes),
        "f": np.append(np.nan, f),
        "p_nominal": np.append(np.nan, p_values),
    }
    return pd.DataFrame(table).rename_axis("step")
