"""Whether more lab analyses would help: the held-out error against their number, and a forecast.

Errors of such models fall about as a power of the number of samples (Viering and Loog, 2023, IEEE
Transactions on Pattern Analysis and Machine Intelligence 45, 7799–7819). The forecast continues that line
from the largest fit. Its uncertainty comes from resampling the analysed soils.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, safe_divide
from spectra._utils.codes import count_codes
from spectra._utils.messages import warn
from spectra._utils.results import Result
from spectra._utils.seed import SEED
from spectra.campaign.scans import Campaign
from spectra.plots.learning import plot_learning_curve
from spectra.samples.folds import Folds
from spectra.samples.training_rows import TrainingRows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SMALLER_SHARES = (0.25, 0.4, 0.6)
_MIN_FITTED = 6
_N_RESAMPLES = 1000
# Few values say little about the exponent, so it is drawn towards this, with this standard deviation.
_USUAL_EXPONENT = -0.25
_EXPONENT_SPREAD = 0.12
# The line bends, so the exponent ahead differs from that behind by about this share of it.
_BENDING = 0.3
# The luck of the training soils, which resampling the tested ones misses: a variance, times their number.
_TRAINING_LUCK = 0.5
# An interval that a bound has cut to nothing must not blow an error up.
_MIN_DIFFICULTY = 0.1
# As multiples of today's number of analyses. Beyond the last, a forecast would be a guess.
_FORECAST_STEPS = (1, 1.25, 1.5, 2, 3, 4)
# Rare large errors make up much of an RMSE, and resampling cannot show those that a few soils have missed.
# This, over the square root of the number of groups, is added as a standard deviation of its logarithm.
_UNSEEN_ERRORS = 1.6
_QUANTILES = (0.05, 0.95)


@dataclass(repr=False)
class LearningCurve(Result):
    """The error of `calibrate` against the number of lab analyses.

    Attributes
    ----------
    table : DataFrame
        `n`, `rmse`, its 90% interval from `lower` to `upper`, and whether the row is a `forecast`.
    target : str
        The name of the lab values.
    n_analysed : int
        Today's number of analyses, where the forecast starts.
    notes : tuple of str
        What was left out or decided.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.learning_curve(sp.example()[:12], "som").n_analysed
    12
    """

    table: pd.DataFrame
    target: str
    n_analysed: int
    notes: tuple[str, ...] = ()

    def needed(self, rmse: float) -> int | None:
        """Say how many more analyses a wanted error needs.

        Parameters
        ----------
        rmse : float
            The wanted error, in the target's unit.

        Returns
        -------
        int or None
            0 if it is reached already. None, with a warning, if four times today's number would not do.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.learning_curve(sp.example()[:12], "som").needed(5)
        0
        """
        if not rmse > 0:
            raise ValueError(f"rmse must be above 0, but is {rmse!r}.")
        ahead = self.table[self.table["forecast"]]
        last = ahead.iloc[-1]
        if rmse >= ahead["rmse"].iloc[0]:
            return 0
        if rmse < last["rmse"]:
            warn(
                f"An RMSE of {rmse:g} is out of reach: even {last['n']:,} analyses are forecast to give "
                f"{last['rmse']:.3g} ({last['lower']:.3g} to {last['upper']:.3g})."
            )
            return None
        log_n = np.interp(-np.log(rmse), -np.log(ahead["rmse"]), np.log(ahead["n"]))
        return int(np.ceil(np.exp(log_n).round(6))) - self.n_analysed

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the measured errors, the forecast, and their intervals.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> ax = sp.learning_curve(sp.example()[:12], "som").plot()
        """
        return plot_learning_curve(self.table, self.target, self.n_analysed, ax)

    def _title(self) -> str:
        return f"Learning curve of {self.target}, from {self.n_analysed:,} lab values"

    def _tables(self) -> dict[str, Any]:
        return {"Held-out RMSE, with 90% intervals": self.table.set_index("n")}


def learning_curve(spectra: Any, target: Any, *, groups: Any = None) -> LearningCurve:
    """Measure how the error falls with the number of lab analyses, and forecast what more would give.

    The model of `calibrate` is fitted to parts of the analysed soils, and tested on the rest of them.

    Parameters
    ----------
    spectra : Spectra or DataFrame
        All scans of the campaign.
    target : str, Series or array
        The lab values, blank where a soil was not analysed. It needs 10.
    groups : str, list of str, Series, array or False, optional
        Samples that stay together, such as a profile's. By default they are found from the data.

    Returns
    -------
    LearningCurve
        With `.table`, `.needed(rmse)` and `.plot()`.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.learning_curve(sp.example()[:12], "som").table["n"].tolist()[-3:]
    [24, 36, 48]
    """
    campaign = Campaign(spectra, target, groups, "learning_curve")
    data = campaign.data
    n_groups = count_codes(data.group_ids)
    rng = np.random.default_rng(SEED)
    counts = rng.multinomial(n_groups, np.full(n_groups, 1 / n_groups), _N_RESAMPLES)
    # The first "resample" is the data themselves.
    row_weights = np.vstack([np.ones(n_groups), counts])

    sizes = []
    log_errors = []
    for size, folds in _folds_by_size(data, campaign.n_folds).items():
        sizes.append(size)
        log_errors.append(_log_rmse(campaign.held_out(folds), data.group_ids, row_weights))
    measured = np.column_stack(log_errors)  # (resamples, sizes)
    measured[1:] += rng.normal(0, _UNSEEN_ERRORS / np.sqrt(n_groups), (_N_RESAMPLES, 1))

    ahead = np.unique(np.round(data.n_samples * np.array(_FORECAST_STEPS))).astype(int)
    exponents = _exponents(np.log(sizes), measured)
    forecast = measured[:, [-1]] + exponents[:, None] * np.log(ahead / sizes[-1])

    errors = np.exp(np.hstack([measured, forecast]))
    lower, upper = np.quantile(errors[1:], _QUANTILES, axis=0)
    table = pd.DataFrame({"n": [*sizes, *ahead], "rmse": errors[0], "lower": lower, "upper": upper})
    table["forecast"] = table.index >= len(sizes)
    return LearningCurve(table, data.name, data.n_samples, campaign.notes)


def _folds_by_size(data: TrainingRows, n_draws: int) -> dict[int, Folds]:
    """The groups stand in a ring, and each draw trains on an arc of it. So all are tested about as often."""
    n_groups = count_codes(data.group_ids)
    places = np.random.default_rng(SEED).permutation(n_groups)[data.group_ids]
    starts = np.unique(np.arange(n_draws) * n_groups // n_draws)
    longest_arc = n_groups - int(np.ceil(n_groups / len(starts)))
    by_size = {}
    for arc in sorted({longest_arc, *(int(share * n_groups) for share in _SMALLER_SHARES)}):
        are_trained = [(places - start) % n_groups < arc for start in starts]
        n_trained = [is_trained[data.first_scans].sum() for is_trained in are_trained]
        if arc >= 2 and min(n_trained) >= _MIN_FITTED:
            tested = [np.flatnonzero(~is_trained) for is_trained in are_trained]
            by_size[min(round(np.mean(n_trained)), data.n_samples - 1)] = Folds(len(places), tested, tested)
    if not by_size:
        raise ValueError(
            f"A learning curve needs more groups than these {n_groups}. Give finer groups, or groups=False."
        )
    return by_size


def _log_rmse(held_out: pd.DataFrame, group_ids: Array, group_weights: Array) -> Array:
    """For each resample. Soils that are picked for the laboratory are often harder than the rest."""
    as_if_unanalysed = held_out["residual"] ** 2 / held_out["difficulty"].clip(lower=_MIN_DIFFICULTY)
    groups = group_ids[held_out["row"]]
    n_groups = group_weights.shape[1]
    squared_errors = group_weights @ np.bincount(groups, as_if_unanalysed, n_groups)
    n_tested = group_weights @ np.bincount(groups, minlength=n_groups)
    return np.log(safe_divide(squared_errors, n_tested).clip(min=1e-300)) / 2


def _exponents(log_sizes: Array, log_errors: Array) -> Array:
    """The best guess at the exponent ahead, and then one draw for each resample."""
    mean = _USUAL_EXPONENT
    variance = _EXPONENT_SPREAD**2
    if len(log_sizes) > 1:
        slopes = np.polyfit(log_sizes, log_errors.T, 1)[0]
        slope_variance = slopes[1:].var() + (_BENDING * slopes[0]) ** 2
        slope_variance += _TRAINING_LUCK / np.exp(log_sizes[-1])
        trust = variance / (variance + slope_variance)
        mean += trust * (slopes[0] - mean)
        variance *= 1 - trust
    draws = np.random.default_rng(SEED + 1).normal(mean, np.sqrt(variance), _N_RESAMPLES)
    return np.append(mean, draws).clip(max=0)
