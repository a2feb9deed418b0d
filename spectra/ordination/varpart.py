"""Variance partitioning by adjusted R².

Reference: Peres-Neto, Legendre, Dray and Borcard (2006), Ecology 87, 2614–2625.
"""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, sum_squares
from spectra._utils.results import Result
from spectra.numerics.least_squares import orthonormal_basis
from spectra.numerics.metrics import adjusted_r2
from spectra.ordination.permutation_tests import Hypothesis, PermutationTest, compressed, orders_for
from spectra.ordination.rda import responses_of
from spectra.plots.ordination import plot_venn
from spectra.samples.sample_tables import SampleTables, require_residual_df

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _subsets(members: Iterable[int], least: int) -> list[tuple[int, ...]]:
    members = tuple(members)
    return [some for size in range(least, len(members) + 1) for some in combinations(members, size)]


class Partition(Result):
    """The result of `varpart`.

    Attributes
    ----------
    fractions : Series of adjusted R² that sums to 1. "a" is table a's alone, and "a & b" is shared by
        just those.
    models : DataFrame with `df`, `r2` and `adj_r2` for each combination of tables.
    """

    def __init__(self, data: SampleTables, names: list[str], scale: bool) -> None:
        self._data, self._names, self._Y = data, names, responses_of(data, scale)
        self._matrices = [table.deviations for name, table in data.tables.items() if name != "Y"]
        everything, n, models = tuple(range(len(names))), len(self._Y), {}
        for members in reversed(_subsets(everything, 1)):
            basis = self._basis(members)
            require_residual_df(
                n, basis.shape[1], f"The {sum(m.shape[1] for m in self._matrices):,} columns of these tables"
            )
            r2 = sum_squares(basis.T @ self._Y).sum() / np.vdot(self._Y, self._Y)
            models[members] = {"df": basis.shape[1], "r2": r2, "adj_r2": adjusted_r2(r2, n, basis.shape[1])}
        adjusted = {(): 0.0} | {members: row["adj_r2"] for members, row in models.items()}
        # Inclusion and exclusion, over the models that hold all tables outside the fraction.
        self._fractions = {
            members: sum(
                (-1) ** (len(gone) + 1)
                * adjusted[tuple(t for t in everything if t not in members or t in gone)]
                for gone in _subsets(members, 0)
            )
            for members in _subsets(everything, 1)
        }
        labelled = {
            " & ".join(names[t] for t in members): value for members, value in self._fractions.items()
        }
        self.fractions = pd.Series(labelled | {"residual": 1 - adjusted[everything]}, name="adj_r2")
        rows = {" + ".join(names[t] for t in members): row for members, row in reversed(models.items())}
        self.models = pd.DataFrame.from_dict(rows, orient="index")
        self.notes = (
            *data.notes,
            "Shared fractions are differences of adjusted R²: they can be negative, and cannot be tested.",
        )

    def _basis(self, members: Iterable[int], given: Array | None = None) -> Array:
        return orthonormal_basis(np.hstack([self._Y[:, :0], *(self._matrices[t] for t in members)]), given)[0]

    def test(self, permutations: Any = 999, *, blocks: Any = None) -> PermutationTest:
        """Tests of each table's unique fraction, of each table with what it shares, and of all together."""
        orders, Y = orders_for(permutations, self._data.blocks(blocks)), compressed(self._Y)
        tables = range(len(self._names))
        questions: dict[str, tuple[Any, Any]] = {
            name: ([t], set(tables) - {t}) for t, name in enumerate(self._names)
        }
        questions |= {f"{name}, with what it shares": ([t], []) for t, name in enumerate(self._names)}
        rows = {}
        for name, (tested, others) in (questions | {"all tables": (tables, [])}).items():
            basis = self._basis(tested, given := self._basis(others))
            empty = {"df": 0, "variance": 0.0, "f": np.nan, "p_value": np.nan}
            rows[name] = Hypothesis(Y, given, basis).test(orders)[0] if basis.size else empty
        return PermutationTest("Tests of the fractions", rows, len(orders))

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """A Venn diagram. Its areas are not to scale."""
        return plot_venn(self._names, self._fractions, self.fractions["residual"], ax)

    def _title(self) -> str:
        return f"Variance partition of {len(self._Y):,} samples"

    def _tables(self) -> dict[str, Any]:
        return {"Fractions": self.fractions.to_frame(), "Models": self.models}


def varpart(Y: Any, tables: Mapping[str, Any], *, scale: bool = False) -> Partition:
    """Divide the variance of one or many responses among two to four named tables of predictors.

    >>> from spectra import example
    >>> varpart(example(), {"organic": "som", "mineral": ["clay", "ph"]}).fractions.index.tolist()
    ['organic', 'mineral', 'organic & mineral', 'residual']
    """
    if not isinstance(tables, Mapping) or not 2 <= len(tables) <= 4:
        raise ValueError("tables must map two to four names to tables, as in {'soil': soil, 'space': space}.")
    names = list(map(str, tables))
    if "residual" in names:
        raise ValueError("A table cannot be named 'residual': that is the name of what no table explains.")
    data = SampleTables({"Y": Y} | {f"the table {name!r}": table for name, table in tables.items()})
    return Partition(data, names, scale)
