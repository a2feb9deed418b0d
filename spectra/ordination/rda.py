"""Redundancy analysis, plain and partial, by vegan's conventions."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.messages import format_list
from spectra._utils.results import Result
from spectra.numerics.least_squares import orthonormal_basis
from spectra.ordination.decomposition import Decomposition
from spectra.ordination.forward import ForwardSelection, select_forward
from spectra.ordination.hypothesis import Hypothesis, compress_responses
from spectra.ordination.inputs import TableLike, TableOrNames, centred_responses
from spectra.ordination.permutation_tests import (
    PermutationTest,
    axis_tests,
    model_test,
    permutation_orders,
    term_tests,
)
from spectra.ordination.scores import SCORE_KINDS, scaled_scores
from spectra.plots.triplot import plot_triplot
from spectra.samples.sample_tables import SampleTables, require_residual_df

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_EIGENVALUES_SHOWN = 10


class RDA(Result):
    """The result of `rda`.

    Attributes
    ----------
    eigenvalues, residual_eigenvalues : Series
        The variance along each constrained axis (RDA1, ...), and each unconstrained one (PC1, ...).
    variance : Series
        The `total`, `conditioned`, `constrained` and `residual` variance.
    r2, adj_r2 : float
        The constrained share of the total variance; in a partial RDA, the predictors' unique share.
    df_residual : int
        The residual degrees of freedom.
    aliased : list
        The columns of the predictors that add nothing to the conditions and the columns before them.
    notes : tuple of str
        What was averaged or left out.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.rda(sp.example(), ["som", "ph"]).variance.index.tolist()
    ['total', 'conditioned', 'constrained', 'residual']
    """

    def __init__(self, data: SampleTables, scale: bool) -> None:
        self._data = data
        self._predictors = data.tables["X"]
        responses = centred_responses(data, scale)
        n_samples = len(responses)

        conditions = np.empty((n_samples, 0))
        if "condition" in data.tables:
            conditions = data.tables["condition"].deviations
        condition_basis, _ = orthonormal_basis(conditions)
        predictor_basis, kept = orthonormal_basis(self._predictors.deviations, condition_basis)

        n_columns = conditions.shape[1] + self._predictors.deviations.shape[1]
        rank = condition_basis.shape[1] + predictor_basis.shape[1]
        self.df_residual = require_residual_df(
            n_samples, rank, f"{n_columns:,} columns of predictors and conditions"
        )
        if not predictor_basis.size:
            raise ValueError(
                "X is constant, or holds nothing beyond the conditions, so there is nothing to test."
            )

        self._fit = Decomposition(responses, condition_basis, predictor_basis)
        self.eigenvalues = self._fit.eigenvalues
        self.variance = self._fit.variances()
        self.r2 = self._fit.r2()
        self.adj_r2 = self._fit.adj_r2()

        names = self._predictors.design.columns
        self.aliased = [name for position, name in enumerate(names) if position not in kept]
        self.notes = data.notes
        if self.aliased:
            self.notes += (f"These add nothing to the columns before them: {format_list(self.aliased)}.",)

    @property
    def residual_eigenvalues(self) -> pd.Series:
        """The variance along each unconstrained axis."""
        return self._fit.residual_eigenvalues()

    def scores(self, which: str = "samples", *, scaling: int = 2, axes: int | None = None) -> pd.DataFrame:
        """Give the coordinates of samples, responses or predictors on the axes.

        Parameters
        ----------
        which : {"samples", "fitted", "responses", "predictors", "levels"}, default "samples"
            "samples" are weighted sums of the responses, and "fitted" are linear combinations of the
            predictors. "predictors" are the biplot arrows, and "levels" the centroids of factors' levels.
        scaling : {1, 2}, default 2
            1 keeps the distances between samples, and 2 the correlations between responses.
        axes : int, optional
            How many axes; unconstrained ones follow the constrained. By default, all constrained axes.

        Returns
        -------
        DataFrame
            A column for each axis.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.rda(sp.example(), ["som", "ph"]).scores(axes=3).columns.tolist()
        ['RDA1', 'RDA2', 'PC1']
        """
        check_choice("which", which, SCORE_KINDS)
        check_choice("scaling", scaling, (1, 2))
        if axes is not None:
            check_count("axes", axes)
        unscaled = self._fit.axes(min_count=axes or 0)
        scores = scaled_scores(which, scaling, unscaled, self.variance["total"], self._data)
        return scores.iloc[:, :axes]

    def test(
        self,
        permutations: int | ArrayLike = 999,
        *,
        by: str | None = None,
        blocks: TableOrNames | None = None,
    ) -> PermutationTest:
        """Test the model, its axes or its terms by permutation.

        Parameters
        ----------
        permutations : int or array of shape (permutations, samples), default 999
            How many seeded permutations, or your own as rows of positions from 0.
        by : {None, "axis", "term", "margin"}, default None
            None tests the whole model. "axis" and "term" test each after those before it, and "margin"
            tests each term after all others.
        blocks : str, Series or array, optional
            A block for each sample, or the name of a lab column. Samples are permuted within blocks only.

        Returns
        -------
        PermutationTest
            The F statistics and their p-values.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.rda(sp.example(), ["som", "ph"]).test(99, by="term").table.index.tolist()
        ['som', 'ph']
        """
        check_choice("by", by, (None, "axis", "term", "margin"))
        orders = permutation_orders(permutations, self._data.blocks(blocks))
        model = self._hypothesis()
        if by is None:
            return model_test(model, orders)
        if by == "axis":
            return axis_tests(model, orders, self._fit.fitted_scores, self.eigenvalues.index)
        return term_tests(model, orders, self._predictors, marginal=by == "margin")

    def forward_selection(
        self,
        permutations: int | ArrayLike = 999,
        *,
        p_enter: float = 0.05,
        adj_r2_limit: bool = True,
        blocks: TableOrNames | None = None,
    ) -> ForwardSelection:
        """Choose among this model's terms, adding at each step the one that raises adjusted R² most.

        Parameters
        ----------
        permutations : int or array of shape (permutations, samples), default 999
            As in `test`.
        p_enter : float, default 0.05
            The largest p-value with which a term enters. The model with all terms must pass it too.
        adj_r2_limit : bool, default True
            Whether to stop before adjusted R² exceeds that of the model with all terms.
        blocks : str, Series or array, optional
            As in `test`.

        Returns
        -------
        ForwardSelection
            The selected terms, their tests, and why the selection stopped.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.rda(sp.example(), ["ph", "som"]).forward_selection(99).selected[0]
        'som'
        """
        orders = permutation_orders(permutations, self._data.blocks(blocks))
        max_adj_r2 = self.adj_r2 if adj_r2_limit else np.inf
        return select_forward(self._hypothesis(), self._predictors, orders, p_enter, max_adj_r2)

    def plot(self, *, scaling: int = 2, ax: "Axes | None" = None) -> "Axes":
        """Draw the triplot of the first two axes.

        Parameters
        ----------
        scaling : {1, 2}, default 2
            As in `scores`.
        ax : matplotlib Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        matplotlib Axes
            Samples as dots, predictors as blue arrows and factors' levels as green diamonds. Responses are
            red crosses, or dots coloured by their place on the axis if they are many bands.

        Examples
        --------
        >>> import spectra as sp
        >>> ax = sp.rda(sp.example(), ["som", "ph"]).plot()
        """
        scores = {which: self.scores(which, scaling=scaling, axes=2) for which in SCORE_KINDS}
        if scores["samples"].shape[1] < 2:
            raise ValueError("A triplot needs two axes, but these data have one.")
        # A factor is drawn as the centroids of its levels, and not as arrows too.
        scores["predictors"] = scores["predictors"].drop(scores["levels"].index, errors="ignore")

        eigenvalues = self.eigenvalues
        if len(eigenvalues) < 2:
            eigenvalues = pd.concat([eigenvalues, self.residual_eigenvalues])
        shares = eigenvalues.iloc[:2] / self.variance["total"]
        axis_labels = [f"{name} ({share:.1%} of the variance)" for name, share in shares.items()]

        input_spec = self._data.tables["Y"].design.input_spec
        band_unit = input_spec.unit if input_spec else None
        return plot_triplot(scores, axis_labels, band_unit, ax)

    def _hypothesis(self) -> Hypothesis:
        responses = compress_responses(self._fit.responses)
        return Hypothesis(responses, self._fit.condition_basis, self._fit.predictor_basis)

    def _title(self) -> str:
        kind = "Partial RDA" if self._fit.condition_basis.size else "RDA"
        return f"{kind} of {len(self._data.ids):,} samples: R² {self.r2:.4g}, adjusted R² {self.adj_r2:.4g}"

    def _tables(self) -> dict[str, pd.DataFrame | pd.Series]:
        variance = pd.DataFrame({"variance": self.variance, "share": self.variance / self.variance["total"]})
        return {"Variance": variance, "Eigenvalues": self.eigenvalues.head(_MAX_EIGENVALUES_SHOWN)}


def rda(Y: TableLike, X: TableOrNames, *, condition: TableOrNames | None = None, scale: bool = False) -> RDA:
    """Find how much of the variation in many responses the predictors explain, by redundancy analysis.

    Tables are matched by sample id, and replicate scans are averaged.

    Parameters
    ----------
    Y : Spectra, DataFrame, Series or array
        The responses, which must be numbers.
    X : DataFrame, Series, array, Spectra, str or list of str
        The predictors. Text and categorical columns are factors. Where `Y` is Spectra, this may be names
        of their lab columns.
    condition : DataFrame, Series, array, Spectra, str or list of str, optional
        What to allow for first, which makes this a partial RDA. It is given like `X`.
    scale : bool, default False
        Whether to give every response unit variance.

    Returns
    -------
    RDA
        The variances, R² and axes, with methods for scores, tests, forward selection and the triplot.

    See Also
    --------
    varpart : Divide the variance among several tables of predictors.
    hellinger : Prepare abundances and compositions.

    Examples
    --------
    >>> import spectra as sp
    >>> fit = sp.rda(sp.example(), ["som", "ph"], condition="clay")
    >>> fit.eigenvalues.index.tolist()
    ['RDA1', 'RDA2']
    """
    if X is None:
        raise ValueError("rda needs predictors X.")
    return RDA(SampleTables({"Y": Y, "X": X, "condition": condition}), scale)
