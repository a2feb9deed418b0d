"""Permutation tests of constrained variance, by permuting the residuals of the conditions.

Reference: Legendre, Oksanen and ter Braak (2011), Methods in Ecology and Evolution 2, 269–277.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, chunks, sum_squares
from spectra._utils.progress import progress
from spectra._utils.results import Result
from spectra._utils.seed import SEED
from spectra.numerics.least_squares import residuals
from spectra.numerics.metrics import f_statistic, permutation_p
from spectra.numerics.permutations import permute_within


class PermutationTest(Result):
    """`.table` has a row for each test.

    `.f` and `.p_value` are numbers for one test, and Series for several.
    """

    def __init__(
        self, title: str, rows: dict[Any, dict[str, float]], count: int, *, single: bool = False
    ) -> None:
        self.table, self.title = (
            pd.DataFrame.from_dict(rows, orient="index"),
            f"{title}, {count:,} permutations",
        )
        self.f: Any = float(self.table["f"].iloc[0]) if single else self.table["f"]
        self.p_value: Any = float(self.table["p_value"].iloc[0]) if single else self.table["p_value"]

    def _title(self) -> str:
        return self.title

    def _tables(self) -> dict[str, Any]:
        return {"Tests": self.table}


def orders_for(permutations: Any, blocks: Array) -> Array:
    """Seeded orders of the samples within blocks, or the user's own rows of positions."""
    if np.ndim(permutations) == 2:
        orders = np.asarray(permutations)
        if orders.shape[1] != len(blocks) or (np.sort(orders) != np.arange(len(blocks))).any():
            raise ValueError(
                f"Each row of permutations must hold the positions 0 to {len(blocks) - 1}, once each."
            )
        return orders
    check_count("permutations", permutations)
    if np.bincount(blocks).max() < 2:
        raise ValueError("Every block holds one sample, so nothing can be permuted. Give larger blocks.")
    rng = np.random.default_rng(SEED)
    parts = chunks(permutations, len(blocks))
    return np.concatenate(
        [permute_within(blocks, part.stop - part.start, rng).astype(np.int32) for part in parts]
    )


def compressed(Y: Array) -> Array:
    """The same YYᵀ from no more columns than rows."""
    return np.transpose(np.linalg.qr(Y.T, mode="r")) if Y.shape[1] > 2 * len(Y) else Y


@dataclass
class Hypothesis:
    """Orthonormal bases: of the conditions, and of what the predictors add to them."""

    Y: Array
    given: Array
    basis: Array

    def test(
        self, orders: Array, parts: list[Array] | None = None, *, first_axis: bool = False
    ) -> list[dict[str, float]]:
        """A row for each part of the predictors' space, given as an orthonormal basis; by default for
        all of it.
        """
        rest, n, known = residuals(self.Y, self.given), len(self.Y), self.given.shape[1]
        whole, total = np.hstack([self.given, self.basis]), np.vdot(rest, rest)
        turns = [None] if parts is None else [part.T @ self.basis for part in parts]
        sizes = np.array(
            [1 if first_axis else self.basis.shape[1]] if parts is None else [part.shape[1] for part in parts]
        )
        orders = np.vstack([np.arange(n), orders])
        explained, unexplained = np.empty((len(orders), len(turns))), np.empty((len(orders), 1))
        for some in progress(
            list(chunks(len(orders), whole.shape[1] * max(rest.shape), 3_000_000)), "Permutations"
        ):
            # Moving the few columns of the basis the other way is the same as moving the many responses.
            moved = np.empty((whole.shape[1], len(orders[some]), n))
            moved[:, np.arange(moved.shape[1])[:, None], orders[some]] = whole.T[:, None]
            fitted = (moved.reshape(-1, n) @ rest).reshape(*moved.shape[:2], -1).transpose(1, 0, 2)
            unexplained[some, 0] = total - sum_squares(fitted).sum(axis=1)
            for number, turn in enumerate(turns):
                part = fitted[:, known:] if turn is None else turn @ fitted[:, known:]
                explained[some, number] = (
                    np.linalg.eigvalsh(part @ part.transpose(0, 2, 1))[:, -1]
                    if first_axis
                    else sum_squares(part).sum(axis=1)
                )
        f = f_statistic(explained, sizes, unexplained.clip(min=0), n - whole.shape[1] - 1)
        p_values = np.where(sizes > 0, permutation_p(f[0], f[1:]), np.nan)
        columns = zip(sizes.tolist(), explained[0] / (n - 1), f[0], p_values, strict=True)
        return [dict(zip(("df", "variance", "f", "p_value"), row, strict=True)) for row in columns]
