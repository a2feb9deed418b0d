"""How far a fitted PLS model can be trusted: held-out errors, jack-knife intervals and distances."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn.utils.validation import check_is_fitted

from spectra._utils.arguments import check_share
from spectra._utils.arrays import Array, sum_squares
from spectra._utils.results import Summary
from spectra.models.pls.cross_validation import PLSErrors, sample_folds
from spectra.models.pls.tables import PLSTables
from spectra.samples.alignment import ids_of
from spectra.samples.folds import Folds
from spectra.samples.training_rows import TrainingRows

# Beyond this ratio of squared mean to variance, rounding would show in the residuals of uncentred rows.
_FAR_FROM_ZERO = 1000


class PLSDiagnostics(PLSTables):
    """Whatever needs cross-validation is worked out when it is asked for."""

    n_components: int | None
    max_components: int
    cv: Any
    _training_rows: TrainingRows  # absent from a loaded model
    _errors: PLSErrors | None

    @property
    def errors_(self) -> PLSErrors:
        """The held-out errors for each count of components."""
        if self._errors is None:
            data = self._require_training_data()
            wanted = max(self.max_components, self.n_components or 0)
            max_components = min(wanted, data.n_samples, data.n_columns)
            self._errors = PLSErrors(data, self._training_rows.averaged(), self._folds(), max_components)
        return self._errors

    @property
    def q2_(self) -> float | pd.Series:
        """The held-out R² with this model's count of components: a Series for many responses."""
        return self.errors_.q2.loc[self.n_components_]

    def coefficients(self, coverage: float = 0.95) -> pd.DataFrame:
        """Give the coefficients, with jack-knife intervals from the folds of `cv`.

        The intervals are approximate, since PLS is biased. They need the training spectra, which a loaded
        model lacks.

        Parameters
        ----------
        coverage : float
            The confidence level of the intervals.

        Returns
        -------
        DataFrame
            By band or column: `coef`, its standard error `se`, `lower` and `upper`; and `standard`,
            `standard_lower` and `standard_upper`, in standard deviations of the column and the response.
            For many responses the index is (response, column).

        Examples
        --------
        >>> import spectra as sp
        >>> sp.PLS(5).fit(sp.example(), "som").coefficients().columns.tolist()
        ['coef', 'se', 'lower', 'upper', 'standard', 'standard_lower', 'standard_upper']
        """
        check_share("coverage", coverage)
        data = self._require_training_data()
        folds = self._folds()
        standard_errors = data.jackknife_errors(folds, self.n_components_) / self._x_scales[:, None]
        coefficients = self.coef_.reshape(standard_errors.shape)  # (columns, responses)
        t_quantile = special.stdtrit(len(folds) - 1, (1 + coverage) / 2)
        x_standard_deviations = np.sqrt(self._x_sums_of_squares / (data.n_samples - 1)) * self._x_scales

        tables = {}
        for position, response in enumerate(self.targets_):
            coef = coefficients[:, position]
            se = standard_errors[:, position]
            lower = coef - t_quantile * se
            upper = coef + t_quantile * se
            to_standard = x_standard_deviations / self._y_scales[position]
            columns = {
                "coef": coef,
                "se": se,
                "lower": lower,
                "upper": upper,
                "standard": coef * to_standard,
                "standard_lower": lower * to_standard,
                "standard_upper": upper * to_standard,
            }
            tables[response] = pd.DataFrame(columns, index=self._design.columns)
        return pd.concat(tables) if len(tables) > 1 else tables[self.targets_[0]]

    def distances(self, X: Any = None) -> pd.DataFrame:
        """Measure how far samples lie from the model, within its factors and off them.

        Parameters
        ----------
        X : Spectra, DataFrame or array, optional
            New samples. By default the training samples, which a loaded model lacks.

        Returns
        -------
        DataFrame
            By sample id: Hotelling's `t2` of the scores, and `q`, the sum of squared residuals of X.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> sp.PLS(5).fit(soils[:100], "som").distances(soils[100:]).shape
        (25, 2)
        """
        if X is None:
            matrix = self._require_training_data().deviations * self._x_scales + self._x_means
            ids = self._sample_ids
        else:
            matrix = self._matrix(X)
            ids = ids_of(X)
        _, t2, q = self._project(matrix)
        return pd.DataFrame({"t2": t2, "q": q}, index=ids)

    def summary(self) -> Summary:
        """Show the variance that each factor explains, and the held-out errors.

        Returns
        -------
        Summary
            The tables and notes, which print as a page.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.PLS(5).fit(sp.example(), "som").summary().title
        'PLS with 5 components on 125 samples'
        """
        check_is_fitted(self)
        held_out = {"rmse_cv": self.errors_.rmse.loc[self.n_components_], "q2": self.q2_}
        tables = {
            "Variance explained by each factor, in the fit": self.explained_variance_,
            "Held out": pd.DataFrame(held_out, index=self.targets_),
        }
        notes = self.notes_
        if self.n_components is None:
            notes += (
                "The count was chosen on these folds, so the held-out figures are slightly optimistic.",
            )
        return Summary(
            f"PLS with {self.n_components_} components on {self.n_samples_} samples", tables, notes
        )

    def _folds(self) -> Folds:
        return sample_folds(self._training_rows, self.cv)

    def _mean_sum_of_squares(self) -> float:
        """The mean squared distance of the training samples from their centre."""
        return self._x_sums_of_squares.sum() / len(self._scores)

    def _project(self, matrix: Array) -> tuple[Array, Array, Array]:
        """Scores, Hotelling's T² and Q residuals of encoded rows."""
        scores, along_loadings, squared_lengths = self._centred_products(matrix)
        score_precisions = (len(self._scores) - 1) / sum_squares(self._scores, 0)
        t2 = scores**2 @ score_precisions
        # |x − P t|² = |x|² + tᵀ(PᵀP t − 2 Pᵀx). Forming the residuals would take most of the time of a map.
        loading_products = self._x_loadings.T @ self._x_loadings
        bracket = scores @ loading_products - 2 * along_loadings
        q = squared_lengths + np.einsum("ij,ij->i", scores, bracket)
        return scores, t2, q.clip(min=0)

    def _centred_products(self, matrix: Array) -> tuple[Array, Array, Array]:
        """The scores t, Pᵀx and |x|², where x is a row that is centred and scaled as in the fit."""
        means = self._x_means
        is_far_from_zero = means @ means > _FAR_FROM_ZERO * self._mean_sum_of_squares()
        if self.scale or is_far_from_zero:
            matrix = (matrix - means) / self._x_scales
            means = np.zeros(len(means))
        # Otherwise the means come off the products, which spares a map a copy of every pixel.
        directions = np.hstack([self._rotations, self._x_loadings])
        products = matrix @ np.column_stack([directions, means])
        along_directions = products[:, :-1] - means @ directions
        along_means = products[:, -1]
        scores, along_loadings = np.hsplit(along_directions, 2)
        squared_lengths = sum_squares(matrix) - 2 * along_means + means @ means
        return scores, along_loadings, squared_lengths
