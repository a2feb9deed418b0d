"""Forward selection of an RDA's terms, with two stopping rules.

Reference: Blanchet, Legendre and Borcard (2008), Ecology 89, 2623–2632.
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_share
from spectra._utils.arrays import Array
from spectra._utils.messages import format_list
from spectra._utils.results import Result
from spectra.numerics.least_squares import orthonormal_basis
from spectra.numerics.metrics import adjusted_r2
from spectra.ordination.decomposition import explained_share
from spectra.ordination.hypothesis import Hypothesis
from spectra.samples.sample_tables import Table

# The last term brings adjusted R² to the full model's exactly, and rounding must not keep it out.
_ROUNDING_ALLOWANCE = 1e-12
_MAX_TERMS_IN_TITLE = 20


class ForwardSelection(Result):
    """The result of `RDA.forward_selection`.

    Attributes
    ----------
    selected : list
        The terms in their order of entry.
    table : DataFrame
        A row for each selected term: the cumulative `adj_r2`, and the `df`, `variance`, `f` and `p_value`
        of the test that let it in.
    notes : tuple of str
        Why the selection stopped.

    Examples
    --------
    >>> import spectra as sp
    >>> selection = sp.rda(sp.example(), ["som", "ph"]).forward_selection(99)
    >>> selection.table.columns.tolist()
    ['adj_r2', 'df', 'variance', 'f', 'p_value']
    """

    def __init__(self, steps: dict[Hashable, dict[str, object]], stop_reason: str) -> None:
        self.selected = list(steps)
        self.table = pd.DataFrame.from_dict(
            steps, orient="index", columns=["adj_r2", "df", "variance", "f", "p_value"]
        )
        self.notes = (f"Stopped because {stop_reason}.",)

    def _title(self) -> str:
        return f"Forward selection: {format_list(self.selected, _MAX_TERMS_IN_TITLE) or 'no term'}"

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"Steps": self.table} if self.selected else {}


class _Candidate(NamedTuple):
    label: Hashable
    added_basis: Array
    adj_r2: float  # of the model with this term, the conditions' share included


def select_forward(
    full_model: Hypothesis, predictors: Table, orders: Array, p_enter: float, max_adj_r2: float
) -> ForwardSelection:
    """Add the best term for as long as it is significant and adjusted R² stays within `max_adj_r2`."""
    check_share("p_enter", p_enter)
    global_p = full_model.test(orders)["p_value"]
    if global_p > p_enter:
        return ForwardSelection({}, f"the model with all terms is not significant (p = {global_p:.3g})")

    responses = full_model.responses
    model_basis = full_model.condition_basis
    conditions_adj_r2 = _adjusted_r2_of(model_basis, responses)
    remaining = dict(zip(predictors.design.labels, predictors.design.terms, strict=True))
    steps: dict[Hashable, dict[str, object]] = {}
    while True:
        best = _best_candidate(remaining, predictors.deviations, model_basis, responses)
        if best is None or best.adj_r2 <= _adjusted_r2_of(model_basis, responses):
            return ForwardSelection(steps, "no further term raises adjusted R²")

        adj_r2 = best.adj_r2 - conditions_adj_r2
        if adj_r2 > max_adj_r2 + _ROUNDING_ALLOWANCE:
            reason = (
                f"{best.label!r} would take adjusted R² past the full model's {max_adj_r2:.4g} "
                "(adj_r2_limit=False lifts this rule)"
            )
            return ForwardSelection(steps, reason)

        test = Hypothesis(responses, model_basis, best.added_basis).test(orders)
        if test["p_value"] > p_enter:
            return ForwardSelection(steps, f"the next term, {best.label!r}, has p = {test['p_value']:.3g}")

        steps[best.label] = {"adj_r2": adj_r2, **test}
        model_basis = np.hstack([model_basis, best.added_basis])
        del remaining[best.label]


def _best_candidate(
    terms: Mapping[Hashable, Array], X: Array, model_basis: Array, responses: Array
) -> _Candidate | None:
    """The term that gives the highest adjusted R², or None if each is aliased with the model."""
    candidates = []
    for label, columns in terms.items():
        added_basis, _ = orthonormal_basis(X[:, columns], model_basis)
        if added_basis.size:
            adj_r2 = _adjusted_r2_of(np.hstack([model_basis, added_basis]), responses)
            candidates.append(_Candidate(label, added_basis, adj_r2))
    return max(candidates, key=lambda candidate: candidate.adj_r2, default=None)


def _adjusted_r2_of(basis: Array, responses: Array) -> float:
    n_samples, rank = basis.shape
    return adjusted_r2(explained_share(basis, responses), n_samples, rank)
