"""Stepwise regression."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, sum_squares
from spectra._utils.parallel import one_blas_thread
from spectra.models.linear.ols import OLS
from spectra.numerics import metrics
from spectra.records.fields import Field
from spectra.records.values import FRAME, LABELS
from spectra.selection.terms.criteria import Criterion, partial_f
from spectra.selection.terms.elimination import eliminate
from spectra.selection.terms.stepwise_search import Search

CHOSEN_NOTE = (
    "The terms were chosen on these same data, so the p-values are too small. Use cross_validate to judge "
    "the model."
)
_SAMPLES_PER_TERM = 10
Move = tuple[str, int | None, float, int]


class Stepwise(OLS):
    """Add and drop terms one at a time, as R's `step` does, then fit `OLS` on those that stay.

    Parameters
    ----------
    direction : "both", "forward" or "backward"
        "both" and "forward" start from the empty model. A factor is one term.
    criterion : "aic", "aicc", "bic", "adj_r2" or "f"
    p_enter, p_leave : float
        The p-values of F to enter and to leave, for `criterion="f"`.
    max_terms : int, optional
        Where the columns are enough for a perfect fit, the default is one term for every ten samples.

    Attributes
    ----------
    selected_ : the chosen column names or bands, in the order of the columns.
    path_ : DataFrame, a row for each step.

    Examples
    --------
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 4)), columns=list("abcd"))
    >>> Stepwise(criterion="bic").fit(X[["a", "b", "c"]], 5 * X.b + X.d).selected_
    ['b']
    """

    _kind = "stepwise"
    _fit_fields = (
        *OLS._fit_fields,
        Field("selected", LABELS, "selected_"),
        Field("path", FRAME, "path_"),
    )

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
        self.direction, self.criterion = direction, criterion
        self.p_enter, self.p_leave, self.max_terms, self.target_unit = (
            p_enter,
            p_leave,
            max_terms,
            target_unit,
        )

    @one_blas_thread()
    def _choose(self, deviations: Array, y: Array) -> Array:
        check_choice("direction", self.direction, ("both", "forward", "backward"))
        rule, terms = Criterion(self.criterion, self.p_enter, self.p_leave), self._design.terms
        if self.criterion == "f" and self.direction == "both" and self.p_enter > self.p_leave:
            raise ValueError(
                f"p_enter ({self.p_enter}) is above p_leave ({self.p_leave}), so a term could enter and "
                "leave for ever. Raise p_leave."
            )
        n, width = deviations.shape
        saturates, most = width >= n - 1, self.max_terms
        if most is not None:
            check_count("max_terms", most)
        elif saturates:
            most = max(2, n // _SAMPLES_PER_TERM)
        if self.direction == "backward" and saturates:
            raise ValueError(
                f"Backward selection starts from all {width} columns, which {n} samples cannot fit. Use "
                f"direction='forward' or 'both', or first narrow the columns to {n - 2} or fewer."
            )
        if self.direction == "backward":
            search = Search(deviations, y, terms, [number for number, term in enumerate(terms) if len(term)])
            moves, model = _backward(search, rule, most)
        else:
            moves, model = _forward(
                search := Search(deviations, y, terms, []), rule, most, self.direction == "both"
            )
        if self.max_terms is None and len(model) == most:
            self.notes_ += (
                f"The search stopped at {most} terms: with {width} columns and {n} samples it would run on "
                "to a perfect fit. Set max_terms for another limit.",
            )
        self.notes_ += (CHOSEN_NOTE,)
        self.selected_ = [self._design.labels[term] for term in sorted(model)]
        self.path_ = _path_table(moves, self._design.labels, n, float(sum_squares(y)))
        return search.columns(sorted(model))


def _best_removal(search: Search, rule: Criterion) -> tuple[float, int]:
    if not search.model:
        return -np.inf, -1
    sse, p = search.removals()
    gains = rule.gain(search.sse, sse, len(search.y), search.p, p, adding=False)
    # A term that adds no degree of freedom goes first, and the last such one, as in R.
    gains[p == search.p] = np.inf
    at = len(gains) - 1 - int(gains[::-1].argmax())
    return float(gains[at]), search.model[at]


def _best_addition(search: Search, rule: Criterion) -> tuple[float, int]:
    n = len(search.y)
    sse, p = search.additions()
    gains = np.where(
        (p > search.p) & (p < n - 1), rule.gain(search.sse, sse, n, search.p, p, adding=True), -np.inf
    )
    # Of equal columns the first enters, whatever rounding says.
    return float(gains.max()), int(np.argmax(np.isclose(gains, gains.max(), rtol=1e-10, atol=0)))


def _forward(
    search: Search, rule: Criterion, most: int | None, may_remove: bool
) -> tuple[list[Move], list[int]]:
    moves: list[Move] = [("start", None, search.sse, 0)]
    visited, exact = set(), 1e-24 * search.sse
    while frozenset(search.model) not in visited and search.sse > exact:
        visited.add(frozenset(search.model))
        add_gain, to_add = _best_addition(search, rule) if len(search.model) != most else (-np.inf, -1)
        drop_gain, to_drop = _best_removal(search, rule) if may_remove else (-np.inf, -1)
        # p-values to enter and to leave are not on one scale, so by F a term that should go goes first.
        if drop_gain > 0 and (drop_gain >= add_gain or rule.name == "f"):
            search.remove(to_drop)
            moves.append(("drop", to_drop, search.sse, search.p))
        elif add_gain > 0:
            search.add(to_add)
            moves.append(("add", to_add, search.sse, search.p))
    return moves, search.model


def _backward(search: Search, rule: Criterion, most: int | None) -> tuple[list[Move], list[int]]:
    moves: list[Move] = [("start", None, search.sse, search.p)]
    while search.aliased:
        gain, term = _best_removal(search, rule)
        if gain <= 0 and (most is None or len(search.model) <= most):
            return moves, search.model
        search.remove(term)
        moves.append(("drop", term, search.sse, search.p))
    if not search.model:
        return moves, []
    stack, terms = search.stack()
    for going, sse in eliminate(stack, terms, len(search.y), rule, max_terms=most):
        moves.append(("drop", search.model[going[0]], float(sse[0]), moves[-1][3] - len(terms[going[0]])))
    return moves, [
        term for term, columns in zip(search.model, terms, strict=True) if stack.active[0, columns[0]]
    ]


def fit_columns(sse: Array, sst: float, n: int, p: Array) -> dict[str, Any]:
    """The columns that tables of candidate models share."""
    r2 = 1 - sse / sst
    table = {
        "n_slopes": p,
        "r2": r2,
        "adj_r2": metrics.adjusted_r2(r2, n, p),
        "rmse": np.sqrt(sse / (n - p - 1)),
    }
    return table | {name: metrics.information_criterion(name, sse, n, p) for name in ("aic", "aicc", "bic")}


def _path_table(moves: list[Move], labels: list[Any], n: int, sst: float) -> pd.DataFrame:
    actions, terms, sse, p = (np.array(column) for column in zip(*moves, strict=True))
    f, p_value = partial_f(sse[:-1], sse[1:], n, p[:-1], p[1:])
    table = {
        "action": actions,
        "term": np.array(["" if term is None else labels[term] for term in terms], object),
    }
    table |= fit_columns(sse, sst, n, p) | {
        "f": np.append(np.nan, f),
        "p_nominal": np.append(np.nan, p_value),
    }
    return pd.DataFrame(table).rename_axis("step")
