"""The permutations, the tests of an RDA's axes and terms, and the table that holds them."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, chunks
from spectra._utils.results import Result
from spectra._utils.seed import SEED
from spectra.numerics.least_squares import orthonormal_basis
from spectra.numerics.permutations import permute_within
from spectra.ordination.hypothesis import FTest, Hypothesis
from spectra.samples.sample_tables import Table


class PermutationTest(Result):
    """The result of `RDA.test` and `Partition.test`.

    Attributes
    ----------
    table : DataFrame
        A row for each test, with its `df`, the `variance` explained, `f` and `p_value`.
    f : float or Series
        The pseudo-F statistic: a number for the test of a whole model, and otherwise one for each test.
    p_value : float or Series
        The share of the orders, counting the observed one, whose F is at least the observed F.

    Examples
    --------
    >>> import spectra as sp
    >>> test = sp.rda(sp.example(), ["som", "ph"]).test(99)
    >>> test.table.columns.tolist()
    ['df', 'variance', 'f', 'p_value']
    >>> test.p_value
    0.01
    """

    def __init__(
        self, title: str, tests: Mapping[Any, FTest], n_permutations: int, *, single: bool = False
    ) -> None:
        self._heading = f"{title}, {n_permutations:,} permutations"
        self.table = pd.DataFrame.from_dict(dict(tests), orient="index")
        self.f: float | pd.Series = self.table["f"]
        self.p_value: float | pd.Series = self.table["p_value"]
        if single:
            self.f = float(self.table["f"].iloc[0])
            self.p_value = float(self.table["p_value"].iloc[0])

    def _title(self) -> str:
        return self._heading

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"Tests": self.table}


def permutation_orders(permutations: int | ArrayLike, blocks: Array) -> Array:
    """Seeded orders of the samples within blocks, or the user's own rows of positions."""
    if np.ndim(permutations) == 2:
        orders = np.asarray(permutations)
        _check_orders(orders, len(blocks))
        return orders
    check_count("permutations", permutations)
    return _random_orders(cast(int, permutations), blocks)


def _check_orders(orders: Array, n_samples: int) -> None:
    if orders.shape[1] != n_samples or (np.sort(orders) != np.arange(n_samples)).any():
        raise ValueError(f"Each row of permutations must hold the positions 0 to {n_samples - 1}, once each.")


def _random_orders(count: int, blocks: Array) -> Array:
    largest_block = np.bincount(blocks).max()
    if largest_block < 2:
        raise ValueError("Every block holds one sample, so nothing can be permuted. Give larger blocks.")
    rng = np.random.default_rng(SEED)
    batches = []
    for batch in chunks(count, len(blocks)):
        orders = permute_within(blocks, batch.stop - batch.start, rng)
        batches.append(orders.astype(np.int32))  # half the memory of the default
    return np.concatenate(batches)


def model_test(model: Hypothesis, orders: Array) -> PermutationTest:
    """Test all the predictors together."""
    return PermutationTest("Test of all constraints", {"model": model.test(orders)}, len(orders), single=True)


def axis_tests(model: Hypothesis, orders: Array, fitted_scores: Array, names: pd.Index) -> PermutationTest:
    """Test each constrained axis, with the axes before it among the conditions."""
    tests = {}
    for number, name in enumerate(names):
        earlier_axes = fitted_scores[:, :number]
        condition_basis = np.hstack([model.condition_basis, earlier_axes])
        remaining_basis, _ = orthonormal_basis(model.predictor_basis, condition_basis)
        hypothesis = Hypothesis(model.responses, condition_basis, remaining_basis)
        tests[name] = hypothesis.test_first_axis(orders)
    return PermutationTest("Tests of each axis after those before it", tests, len(orders))


def term_tests(model: Hypothesis, orders: Array, predictors: Table, *, marginal: bool) -> PermutationTest:
    """Test what each term adds to the terms before it or, if `marginal`, to all the others."""
    X = predictors.deviations
    term_bases = []
    for columns in predictors.design.terms:
        if marginal:
            other_terms = np.delete(X, columns, axis=1)
        else:
            # A factor with one level has no columns.
            first_column = columns.min(initial=X.shape[1])
            other_terms = X[:, :first_column]
        others_basis, _ = orthonormal_basis(other_terms, model.condition_basis)
        allowed_for = np.hstack([model.condition_basis, others_basis])
        term_basis, _ = orthonormal_basis(X[:, columns], allowed_for)
        term_bases.append(term_basis)

    results = model.test_subspaces(orders, term_bases)
    tests = dict(zip(predictors.design.labels, results, strict=True))
    after = "all others" if marginal else "those before it"
    return PermutationTest(f"Tests of each term after {after}", tests, len(orders))
