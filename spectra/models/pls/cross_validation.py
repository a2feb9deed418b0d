"""The held-out errors of PLS for each count of components, and the choice of a count."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, safe_divide
from spectra._utils.results import Result
from spectra.models.pls.data import PLSData, prepare_data
from spectra.plots.components import plot_errors
from spectra.records.fields import INTEGER, Field, Fields, Numbers
from spectra.records.values import SAMPLE_IDS, Plain
from spectra.samples.design import Design
from spectra.samples.folds import Folds, folds_for
from spectra.samples.predictors import predictors
from spectra.samples.training_rows import TrainingRows, training_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RULES = ("minimum", "one_se")
# Losses within this share of the least are ties, which go to the fewest components.
_TIE_SHARE = 1e-9


class PLSErrors(Result):
    """The held-out errors of PLS, for each count of components from 1.

    Attributes
    ----------
    rmse : Series or DataFrame
        The root mean squared error by count of components. Many responses have a column each.
    q2 : Series or DataFrame
        1 − PRESS/SST, the held-out R², laid out like `rmse`.
    predictions : array
        The held-out predictions, as (samples, counts), with a third axis for many responses.
    ids : Index
        The sample of each row of `predictions`.
    n_folds : int
        The count of folds.

    Examples
    --------
    >>> import spectra as sp
    >>> errors = sp.pls_cross_validate(sp.example(), "som", 12)
    >>> errors.predictions.shape
    (125, 12)
    """

    _fields: ClassVar[Fields] = (
        Field("rmse", Plain(pd.Series | pd.DataFrame)),
        Field("q2", Plain(pd.Series | pd.DataFrame)),
        Field("predictions", Plain(np.ndarray)),
        Field("ids", SAMPLE_IDS),
        Field("n_folds", INTEGER),
        Field("losses", Numbers("counts"), "_mean_losses"),
        Field("loss_errors", Numbers("counts"), "_standard_errors"),
    )

    def __init__(self, data: PLSData, samples: TrainingRows, folds: Folds, max_components: int) -> None:
        sample_order = np.argsort(folds.rows, kind="stable")
        tested = folds.rows[sample_order]
        observed = data.Y[tested]  # (samples, responses)
        predicted = data.held_out(folds, max_components)[sample_order]  # (samples, counts, responses)
        squared_errors = (predicted - observed[:, None]) ** 2
        mean_squared_errors = squared_errors.mean(axis=0)
        variances = observed.var(axis=0)

        self.rmse = _by_count(np.sqrt(mean_squared_errors), samples.names)
        self.q2 = _by_count(1 - mean_squared_errors / variances, samples.names)
        self.predictions = predicted[..., 0] if len(samples.names) == 1 else predicted
        self.ids = samples.ids[tested]
        self.n_folds = len(folds)

        # Responses count as they do in the fit: equally if scaled, and else by their own units.
        response_weights = safe_divide(1, variances) if data.scale else np.ones(len(variances))
        losses = squared_errors @ response_weights  # (samples, counts)
        self._mean_losses = losses.mean(axis=0)
        self._standard_errors = losses.std(axis=0, ddof=1) / np.sqrt(len(losses))

    def best(self, rule: str = "minimum") -> int:
        """Choose a count of components.

        Parameters
        ----------
        rule : {"minimum", "one_se"}
            The count with the least mean squared error, or the fewest within one standard error of that.
            The standard error is taken over the held-out samples.

        Returns
        -------
        int
            The count of components.

        Examples
        --------
        >>> import spectra as sp
        >>> errors = sp.pls_cross_validate(sp.example(), "som", 12)
        >>> errors.best("one_se") <= errors.best()
        True
        """
        check_choice("rule", rule, RULES)
        at_minimum = self._mean_losses.argmin()
        min_loss = self._mean_losses[at_minimum]
        margin = self._standard_errors[at_minimum] if rule == "one_se" else _TIE_SHARE * min_loss
        is_good_enough = self._mean_losses <= min_loss + margin
        first_good_enough = int(np.argmax(is_good_enough))
        return first_good_enough + 1

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Plot the held-out error against the count of components, and mark the least.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> ax = sp.pls_cross_validate(sp.example(), "som", 12).plot()
        """
        return plot_errors(self.rmse, self.q2, self.best(), ax)

    def _title(self) -> str:
        return (
            f"PLS in {self.n_folds} folds: the held-out error is least with {self.best()} components, and "
            f"within one standard error of that from {self.best('one_se')}."
        )

    def _tables(self) -> dict[str, Any]:
        return {"Held out": pd.concat({"rmse": self.rmse, "q2": self.q2}, axis=1)}


def _by_count(values: Array, responses: list[Any]) -> pd.Series | pd.DataFrame:
    """Label (counts, responses). One response gives a Series."""
    counts = pd.RangeIndex(1, len(values) + 1, name="components")
    if len(responses) == 1:
        return pd.Series(values[:, 0], index=counts, name=responses[0])
    return pd.DataFrame(values, index=counts, columns=responses)


def pls_cross_validate(
    X: Any, y: Any, max_components: int, *, cv: Any = 10, groups: Any = None, scale: bool = False
) -> PLSErrors:
    """Find the held-out errors of PLS with 1 to `max_components` components.

    Replicate scans are averaged. Centring and scaling are redone in each fold.

    Parameters
    ----------
    X : Spectra, DataFrame or array
        The predictors.
    y : str, list of str, Series, DataFrame or array
        Column names, or the lab values of one or many responses.
    max_components : int
        The highest count to try. Past the rank of a fold, its errors stay the same.
    cv : int, "loo" or a scikit-learn splitter
        A count of folds, leave-one-out, or your own folds.
    groups : str, list of str, Series, array or False, optional
        Samples that stay together, such as a profile's. By default they are found from the data. With False,
        only replicates stay together.
    scale : bool
        Scale predictors and responses to unit variance, as columns in different units need.

    Returns
    -------
    PLSErrors
        With `rmse` and `q2` for each count, the held-out `predictions`, `best()` and `plot()`.

    See Also
    --------
    PLS : Chooses the count in this way, and fits the model.
    cross_validate : Validates a whole model, with the choice of the count redone in each fold.

    Examples
    --------
    >>> import spectra as sp
    >>> errors = sp.pls_cross_validate(sp.example(), "som", 12)
    >>> len(errors.rmse)
    12
    """
    check_count("max_components", max_components)
    rows = training_rows(X, y, groups, min_samples=3).averaging_by_id()
    columns = rows.rows_of(predictors(X, y, groups))
    _, matrix = Design.learn(columns, "pls_cross_validate")
    folds = sample_folds(rows, cv)
    data, _, _ = prepare_data(matrix, rows, scale)
    errors = PLSErrors(data, rows.averaged(), folds, max_components)
    errors.notes = (
        *rows.notes(),
        "The least of these errors is slightly optimistic, since it was chosen as such.",
    )
    return errors


def sample_folds(rows: TrainingRows, cv: Any) -> Folds:
    """Folds over the samples, whose replicate scans have been averaged."""
    return folds_for(rows, cv).recoded(rows.sample_codes)
