"""Forward selection of an RDA's terms, with two stopping rules.

Reference: Blanchet, Legendre and Borcard (2008), Ecology 89, 2623–2632.
"""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_share
from spectra._utils.arrays import Array, sum_squares
from spectra._utils.messages import format_list
from spectra._utils.results import Result
from spectra.numerics.least_squares import orthonormal_basis
from spectra.numerics.metrics import adjusted_r2
from spectra.ordination.permutation_tests import Hypothesis
from spectra.samples.sample_tables import Table


class ForwardSelection(Result):
    """`.selected` lists the terms in their order of entry, and `.table` has the cumulative adjusted R²
    and tests.
    """

    def __init__(self, whole: Hypothesis, X: Table, orders: Array, p_enter: float, limit: float) -> None:
        check_share("p_enter", p_enter)
        Y, given, rows = whole.Y, whole.given, dict[Any, dict[str, float]]()

        def adjusted(basis: Array) -> float:
            return adjusted_r2(sum_squares(basis.T @ Y).sum() / np.vdot(Y, Y), len(Y), basis.shape[1])

        start, reason = adjusted(given), ""
        if (overall := whole.test(orders)[0]["p_value"]) > p_enter:
            reason = f"the model with all terms is not significant (p = {overall:.3g})"
        while not reason:
            terms = zip(X.design.labels, X.design.terms, strict=True)
            bases = {
                label: orthonormal_basis(X.deviations[:, term], given)[0]
                for label, term in terms
                if label not in rows
            }
            gains = {
                label: adjusted(np.hstack([given, new])) - start for label, new in bases.items() if new.size
            }
            best = max(gains, key=gains.__getitem__, default=None)
            if best is None or gains[best] <= adjusted(given) - start:
                reason = "no further term raises adjusted R²"
            elif gains[best] > limit + 1e-12:
                reason = (
                    f"{best!r} would take adjusted R² past the full model's {limit:.4g} (adj_r2_limit=False "
                    "lifts this rule)"
                )
            elif (row := Hypothesis(Y, given, bases[best]).test(orders)[0])["p_value"] > p_enter:
                reason = f"the next term, {best!r}, has p = {row['p_value']:.3g}"
            else:
                rows[best], given = {"adj_r2": gains[best]} | row, np.hstack([given, bases[best]])
        self.selected, self.notes = list(rows), (f"Stopped because {reason}.",)
        self.table = pd.DataFrame.from_dict(
            rows, orient="index", columns=["adj_r2", "df", "variance", "f", "p_value"]
        )

    def _title(self) -> str:
        return f"Forward selection: {format_list(self.selected, 20) or 'no term'}"

    def _tables(self) -> dict[str, Any]:
        return {"Steps": self.table} if self.selected else {}
