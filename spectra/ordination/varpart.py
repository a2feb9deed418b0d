"""Variance partitioning by adjusted R².

Reference: Peres-Neto, Legendre, Dray and Borcard (2006), Ecology 87, 2614–2625.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from spectra._utils.arrays import Array
from spectra._utils.results import Result
from spectra.numerics.least_squares import orthonormal_basis
from spectra.numerics.metrics import adjusted_r2
from spectra.ordination.decomposition import explained_share
from spectra.ordination.hypothesis import FTest, Hypothesis, compress_responses
from spectra.ordination.inputs import TableLike, TableOrNames, centred_responses
from spectra.ordination.permutation_tests import PermutationTest, permutation_orders
from spectra.plots.venn import plot_venn
from spectra.samples.sample_tables import SampleTables, require_residual_df

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Some of the tables of predictors, by their positions in ascending order.
_Tables: TypeAlias = tuple[int, ...]


class Partition(Result):
    """The result of `varpart`.

    Attributes
    ----------
    fractions : Series
        Shares of the variance, as adjusted R², that sum to 1. "a" is table a's alone, "a & b" is shared
        by just those two, and "residual" is what no table explains.
    models : DataFrame
        The `df`, `r2` and `adj_r2` of each combination of tables, such as "a + b".
    notes : tuple of str
        What was averaged, and how to read the shared fractions.

    Examples
    --------
    >>> import spectra as sp
    >>> parts = sp.varpart(sp.example(), {"organic": "som", "mineral": "clay"})
    >>> parts.models.index.tolist()
    ['organic', 'mineral', 'organic + mineral']
    """

    def __init__(self, data: SampleTables, names: list[str], scale: bool) -> None:
        self._data = data
        self._names = names
        self._responses = centred_responses(data, scale)
        self._predictors = [table.deviations for name, table in data.tables.items() if name != "Y"]
        self._all_tables = tuple(range(len(names)))

        subsets = _subsets(self._all_tables, min_size=1)
        models = {tables: self._fit(tables) for tables in subsets}
        rows = {self._label(tables, " + "): model for tables, model in models.items()}
        self.models = pd.DataFrame.from_dict(rows, orient="index")

        adj_r2 = {tables: model["adj_r2"] for tables, model in models.items()}
        adj_r2[()] = 0.0
        self._fractions = {tables: _fraction(tables, self._all_tables, adj_r2) for tables in subsets}
        fractions = {self._label(tables, " & "): value for tables, value in self._fractions.items()}
        fractions["residual"] = 1 - adj_r2[self._all_tables]
        self.fractions = pd.Series(fractions, name="adj_r2")

        self.notes = (
            *data.notes,
            "Shared fractions are differences of adjusted R²: they can be negative, and cannot be tested.",
        )

    def test(
        self, permutations: int | ArrayLike = 999, *, blocks: TableOrNames | None = None
    ) -> PermutationTest:
        """Test each table's unique fraction, each table with what it shares, and all tables together.

        Parameters
        ----------
        permutations : int or array of shape (permutations, samples), default 999
            How many seeded permutations, or your own as rows of positions from 0.
        blocks : str, Series or array, optional
            A block for each sample, or the name of a lab column. Samples are permuted within blocks only.

        Returns
        -------
        PermutationTest
            The F statistics and their p-values. They are NaN for a table that adds nothing to the others.

        Examples
        --------
        >>> import spectra as sp
        >>> parts = sp.varpart(sp.example(), {"organic": "som", "mineral": "clay"})
        >>> float(parts.test(99).p_value["organic"])
        0.01
        """
        orders = permutation_orders(permutations, self._data.blocks(blocks))
        responses = compress_responses(self._responses)

        def test_of(tested: _Tables, allowed_for: _Tables = ()) -> FTest:
            condition_basis = self._basis(allowed_for)
            predictor_basis = self._basis(tested, condition_basis)
            if not predictor_basis.size:
                return FTest(df=0, variance=0.0, f=np.nan, p_value=np.nan)
            return Hypothesis(responses, condition_basis, predictor_basis).test(orders)

        tests = {}
        for table, name in enumerate(self._names):
            tests[name] = test_of((table,), allowed_for=_without(self._all_tables, (table,)))
        for table, name in enumerate(self._names):
            tests[f"{name}, with what it shares"] = test_of((table,))
        tests["all tables"] = test_of(self._all_tables)
        return PermutationTest("Tests of the fractions", tests, len(orders))

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the fractions in a Venn diagram, whose areas are not to scale.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        matplotlib Axes
            An ellipse for each table, and a fraction in each region.

        Examples
        --------
        >>> import spectra as sp
        >>> ax = sp.varpart(sp.example(), {"organic": "som", "mineral": "clay"}).plot()
        """
        return plot_venn(self._names, self._fractions, self.fractions["residual"], ax)

    def _fit(self, tables: _Tables) -> dict[str, float]:
        basis = self._basis(tables)
        n_samples, rank = basis.shape
        n_columns = sum(matrix.shape[1] for matrix in self._predictors)
        require_residual_df(n_samples, rank, f"The {n_columns:,} columns of these tables")
        r2 = explained_share(basis, self._responses)
        return {"df": rank, "r2": r2, "adj_r2": adjusted_r2(r2, n_samples, rank)}

    def _basis(self, tables: _Tables, condition_basis: Array | None = None) -> Array:
        """An orthonormal basis for what these tables add to the conditions."""
        if not tables:
            return np.empty((len(self._responses), 0))
        columns = np.hstack([self._predictors[table] for table in tables])
        basis, _ = orthonormal_basis(columns, condition_basis)
        return basis

    def _label(self, tables: _Tables, separator: str) -> str:
        return separator.join(self._names[table] for table in tables)

    def _title(self) -> str:
        return f"Variance partition of {len(self._responses):,} samples"

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"Fractions": self.fractions.to_frame(), "Models": self.models}


def _fraction(sharing: _Tables, all_tables: _Tables, adj_r2: dict[_Tables, float]) -> float:
    """The variance that each table in `sharing` explains and no other does, by inclusion and exclusion.

    The sum is over the models that hold all the other tables. With tables a, b and c, and R for
    adjusted R², a's own fraction is R(a + b + c) - R(b + c), and the fraction a & b is
    R(a + c) + R(b + c) - R(a + b + c) - R(c).
    """
    others = _without(all_tables, sharing)
    fraction = 0.0
    for included in _subsets(sharing, min_size=0):
        model = tuple(sorted(others + included))
        sign = 1 if len(included) % 2 == 1 else -1
        fraction += sign * adj_r2[model]
    return fraction


def _subsets(tables: _Tables, min_size: int) -> list[_Tables]:
    subsets: list[_Tables] = []
    for size in range(min_size, len(tables) + 1):
        subsets.extend(combinations(tables, size))
    return subsets


def _without(tables: _Tables, left_out: _Tables) -> _Tables:
    return tuple(table for table in tables if table not in left_out)


def varpart(Y: TableLike, tables: Mapping[str, TableOrNames], *, scale: bool = False) -> Partition:
    """Divide the variance of one or many responses among two to four tables of predictors.

    Tables are matched by sample id, and replicate scans are averaged.

    Parameters
    ----------
    Y : Spectra, DataFrame, Series or array
        The responses, which must be numbers.
    tables : dict
        The tables of predictors, under the names that the result is to use. Text and categorical columns
        are factors. Where `Y` is Spectra, a table may be given as names of their lab columns.
    scale : bool, default False
        Whether to give every response unit variance.

    Returns
    -------
    Partition
        The unique and shared fractions, with methods for their tests and a Venn diagram.

    See Also
    --------
    rda : The axes and scores of one table, with or without conditions.

    Examples
    --------
    >>> import spectra as sp
    >>> parts = sp.varpart(sp.example(), {"organic": "som", "mineral": ["clay", "ph"]})
    >>> parts.fractions.index.tolist()
    ['organic', 'mineral', 'organic & mineral', 'residual']
    """
    if not isinstance(tables, Mapping) or not 2 <= len(tables) <= 4:
        raise ValueError("tables must map two to four names to tables, as in {'soil': soil, 'space': space}.")
    names = [str(name) for name in tables]
    if "residual" in names:
        raise ValueError("A table cannot be named 'residual': that is the name of what no table explains.")
    # The keys are what error messages call the tables.
    predictors = {f"the table {name!r}": table for name, table in tables.items()}
    return Partition(SampleTables({"Y": Y, **predictors}), names, scale)
