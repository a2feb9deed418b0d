"""Redundancy analysis, plain and partial, by vegan's conventions."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array, column_scales, safe_divide, sum_squares
from spectra._utils.messages import format_list
from spectra._utils.results import Result
from spectra.numerics.least_squares import orthonormal_basis, residuals
from spectra.numerics.metrics import adjusted_r2
from spectra.ordination.forward import ForwardSelection
from spectra.ordination.permutation_tests import Hypothesis, PermutationTest, compressed, orders_for
from spectra.plots.ordination import plot_triplot
from spectra.samples.sample_tables import SampleTables, require_residual_df

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCORES = ("samples", "fitted", "responses", "predictors", "levels")


def responses_of(data: SampleTables, scale: bool) -> Array:
    Y = data.numbers("Y").deviations
    return Y / column_scales(Y) if scale else Y


def _signed(axes: Array) -> Array:
    """Rows whose largest entry is positive, so that no sign is left to the solver."""
    return axes * np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]


class RDA(Result):
    """The result of `rda`.

    Attributes
    ----------
    eigenvalues, residual_eigenvalues : Series, the variance along each constrained and unconstrained axis.
    variance : Series of the `total`, `conditioned`, `constrained` and `residual` variance.
    r2, adj_r2 : the constrained share of the total variance; in a partial RDA, the predictors' unique share.
    """

    def __init__(self, data: SampleTables, scale: bool) -> None:
        self._data, self._Y, self._X = data, responses_of(data, scale), data.tables["X"]
        n, condition = len(self._Y), data.tables.get("condition")
        self._given = orthonormal_basis(condition.deviations)[0] if condition else np.empty((n, 0))
        self._basis, kept = orthonormal_basis(self._X.deviations, self._given)
        known, rank = self._given.shape[1], len(kept)
        columns = self._X.deviations.shape[1] + (condition.deviations.shape[1] if condition else 0)
        self.df_residual = require_residual_df(
            n, known + rank, f"{columns:,} columns of predictors and conditions"
        )
        if not rank:
            raise ValueError(
                "X is constant, or holds nothing beyond the conditions, so there is nothing to test."
            )
        turn, lengths, axes = np.linalg.svd(self._basis.T @ self._Y, full_matrices=False)
        total, conditioned = np.vdot(self._Y, self._Y), sum_squares(self._given.T @ self._Y).sum()
        count = max(1, int((lengths**2 > 1e-16 * total).sum()))
        self._axes = _signed(axes[:count])
        self._fitted = self._basis @ turn[:, :count] * (self._axes * axes[:count]).sum(axis=1)
        self.eigenvalues = pd.Series(
            lengths[:count] ** 2 / (n - 1), [f"RDA{a + 1}" for a in range(count)], name="eigenvalue"
        )
        constrained = float(lengths @ lengths)
        parts = {"total": total, "conditioned": conditioned, "constrained": constrained}
        self.variance = pd.Series(parts | {"residual": max(total - conditioned - constrained, 0)}) / (n - 1)
        self.r2 = constrained / float(total)
        self.adj_r2 = float(
            adjusted_r2(self.r2 + conditioned / total, n, known + rank)
            - adjusted_r2(conditioned / total, n, known)
        )
        self.aliased = [name for at, name in enumerate(self._X.design.columns) if at not in kept]
        self.notes = data.notes
        if self.aliased:
            self.notes += (f"These add nothing to the columns before them: {format_list(self.aliased)}.",)

    @cached_property
    def _unconstrained(self) -> tuple[Array, Array]:
        """Eigenvalues and axes of what is left."""
        rest = residuals(self._Y, np.hstack([self._given, self._basis]))
        wide = rest.shape[1] > len(rest)
        squares, vectors = np.linalg.eigh(rest @ rest.T if wide else rest.T @ rest)
        keep = np.flatnonzero(squares > 1e-12 * self.variance["total"] * len(rest))[::-1]
        axes = vectors[:, keep].T @ rest / np.sqrt(squares[keep])[:, None] if wide else vectors[:, keep].T
        return squares[keep] / (len(rest) - 1), _signed(axes)

    @property
    def residual_eigenvalues(self) -> pd.Series:
        values = self._unconstrained[0]
        return pd.Series(values, [f"PC{a + 1}" for a in range(len(values))], name="eigenvalue")

    def scores(self, which: str = "samples", *, scaling: int = 2, axes: int | None = None) -> pd.DataFrame:
        """Scores on the constrained axes, or on the first `axes`, with unconstrained ones after them.

        `which` is "samples" (weighted sums of the responses), "fitted" (linear combinations of the
        predictors), "responses", "predictors" (biplot arrows) or "levels" (the centroids of factors'
        levels).
        Scaling 1 keeps the distances between samples, and scaling 2 the correlations between responses.
        """
        check_choice("which", which, _SCORES)
        check_choice("scaling", scaling, (1, 2))
        eigenvalues, vectors, n, fitted = self.eigenvalues, self._axes, len(self._Y), self._fitted
        samples = residuals(self._Y @ vectors.T, self._given) / np.sqrt((n - 1) * eigenvalues.to_numpy())
        if (more := (axes or 0) - len(eigenvalues)) > 0:
            values, others = self.residual_eigenvalues[:more], self._unconstrained[1][:more]
            free = residuals(self._Y @ others.T, np.hstack([self._given, self._basis])) / np.sqrt(
                (n - 1) * values.to_numpy()
            )
            eigenvalues, vectors = pd.concat([eigenvalues, values]), np.vstack([vectors, others])
            samples, fitted = np.hstack([samples, free]), np.hstack([fitted, free])
        shares = np.sqrt(eigenvalues.to_numpy() / self.variance["total"])
        size, stretch = ((n - 1) * self.variance["total"]) ** 0.25, shares if scaling == 1 else 1
        if which == "responses":
            table = pd.DataFrame(vectors.T * size * shares / stretch, self._data.tables["Y"].design.columns)
        elif which == "predictors":
            X = self._X.deviations
            table = pd.DataFrame(
                safe_divide(X.T @ fitted, np.sqrt(sum_squares(X, 0))[:, None]) * stretch,
                self._X.design.columns,
            )
        elif which == "levels":
            table = self._centroids(fitted * size * stretch)
        else:
            table = pd.DataFrame((samples if which == "samples" else fitted) * size * stretch, self._data.ids)
        return table.set_axis(eigenvalues.index, axis=1).iloc[:, :axes]

    def _centroids(self, points: Array) -> pd.DataFrame:
        design, rows = self._X.design, dict[str, Array]()
        for label, levels, term in zip(design.labels, design.levels, design.terms, strict=False):
            codes = (self._X.deviations[:, term] > 0) @ np.arange(1, len(term) + 1)
            rows |= {
                f"{label}[{level}]": points[codes == code].mean(axis=0)
                for code, level in enumerate(levels or [])
            }
        return pd.DataFrame.from_dict(rows, orient="index", columns=range(points.shape[1]))

    def test(self, permutations: Any = 999, *, by: str | None = None, blocks: Any = None) -> PermutationTest:
        """Test the whole model, or `by` "axis", "term" (each after those before it) or "margin" (each
        after all others).

        Samples are permuted within `blocks` where given. `permutations` is a count, or rows of positions.
        """
        check_choice("by", by, (None, "axis", "term", "margin"))
        orders, Y = orders_for(permutations, self._data.blocks(blocks)), compressed(self._Y)
        X, design, whole = self._X.deviations, self._X.design, Hypothesis(Y, self._given, self._basis)
        if by is None:
            return PermutationTest(
                "Test of all constraints", {"model": whole.test(orders)[0]}, len(orders), single=True
            )
        if by == "axis":
            rows = {}
            for number, name in enumerate(self.eigenvalues.index):
                given = np.hstack([self._given, self._fitted[:, :number]])
                rest = orthonormal_basis(self._basis, given)[0]
                rows[name] = Hypothesis(Y, given, rest).test(orders, first_axis=True)[0]
            return PermutationTest("Tests of each axis after those before it", rows, len(orders))
        parts = []
        for term in design.terms:
            others = np.delete(X, term, axis=1) if by == "margin" else X[:, : term.min(initial=X.shape[1])]
            given = np.hstack([self._given, orthonormal_basis(others, self._given)[0]])
            parts.append(orthonormal_basis(X[:, term], given)[0])
        title = f"Tests of each term after {'all others' if by == 'margin' else 'those before it'}"
        return PermutationTest(
            title, dict(zip(design.labels, whole.test(orders, parts), strict=True)), len(orders)
        )

    def forward_selection(
        self, permutations: Any = 999, *, p_enter: float = 0.05, adj_r2_limit: bool = True, blocks: Any = None
    ) -> ForwardSelection:
        """Add the term that raises adjusted R² most, while its test passes and this model's adjusted R²
        is not exceeded.
        """
        orders = orders_for(permutations, self._data.blocks(blocks))
        whole = Hypothesis(compressed(self._Y), self._given, self._basis)
        return ForwardSelection(whole, self._X, orders, p_enter, self.adj_r2 if adj_r2_limit else np.inf)

    def plot(self, *, scaling: int = 2, ax: "Axes | None" = None) -> "Axes":
        """The triplot of the first two axes."""
        scores = {which: self.scores(which, scaling=scaling, axes=2) for which in _SCORES}
        if scores["samples"].shape[1] < 2:
            raise ValueError("A triplot needs two axes, but these data have one.")
        scores["predictors"] = scores["predictors"].drop(scores["levels"].index, errors="ignore")
        values = (
            self.eigenvalues
            if len(self.eigenvalues) > 1
            else pd.concat([self.eigenvalues, self.residual_eigenvalues])
        )
        names = [
            f"{name} ({value / self.variance['total']:.1%} of the variance)"
            for name, value in values[:2].items()
        ]
        known = self._data.tables["Y"].design.input_spec
        return plot_triplot(scores, names, known.unit if known else None, ax)

    def _title(self) -> str:
        kind = "Partial RDA" if self._given.size else "RDA"
        return f"{kind} of {len(self._Y):,} samples: R² {self.r2:.4g}, adjusted R² {self.adj_r2:.4g}"

    def _tables(self) -> dict[str, Any]:
        variance = pd.DataFrame({"variance": self.variance, "share": self.variance / self.variance["total"]})
        return {"Variance": variance, "Eigenvalues": self.eigenvalues[:10]}


def rda(Y: Any, X: Any, *, condition: Any = None, scale: bool = False) -> RDA:
    """How much of the variation in the responses `Y` is due to `X`, once `condition` is allowed for.

    Tables are matched by sample id. Text and categorical columns are factors. Where `Y` is Spectra, `X` and
    `condition` may be names of their lab columns. `scale` gives every response unit variance.

    >>> from spectra import example
    >>> len(rda(example(), ["som", "ph"], condition="clay").eigenvalues)
    2
    """
    if X is None:
        raise ValueError("rda needs predictors X.")
    return RDA(SampleTables({"Y": Y, "X": X, "condition": condition}), scale)
