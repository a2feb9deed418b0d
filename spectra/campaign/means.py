"""The mean of a campaign's soils, and its change between two campaigns, with intervals."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import stats

from spectra._utils.arguments import check_share
from spectra._utils.ids import has_ids
from spectra._utils.messages import format_count, format_list, warn
from spectra._utils.results import html_notes
from spectra.campaign.difference_estimator import sample_table, stratum_means
from spectra.campaign.scans import Campaign
from spectra.samples.alignment import sample_ids

_MIN_PAIRS = 5
# Even the same soils analysed twice have errors of their own.
_MAX_CORRELATION = 0.9
_POPULATION = (
    "The {coverage:.0%} interval is for {what}. It is one for the land only as far as these samples stand "
    "for it, and it leaves out any bias of the laboratory."
)


class Estimates(pd.DataFrame):
    """A DataFrame that shows, below itself, which population its intervals are for.

    Attributes
    ----------
    notes : tuple of str
        The population, and what was left out or decided.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.estimate_mean(sp.example()[:12], "som").notes[0][:57]
    'The 90% interval is for the mean of the 12 scanned soils.'
    """

    _metadata: ClassVar[list[str]] = ["notes"]
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), "", *self.notes])

    def _repr_html_(self) -> str:
        return self.to_html(border=0) + html_notes(self.notes)


def estimate_mean(
    spectra: Any,
    target: Any,
    *,
    by: Any = None,
    weights: Any = None,
    coverage: float = 0.9,
    groups: Any = None,
) -> Estimates:
    """Estimate the mean of all scanned soils from the lab values of a few.

    A model predicts the unanalysed soils, and its held-out errors on the analysed ones correct those
    predictions and give the interval. The plain mean of predictions has neither.

    Parameters
    ----------
    spectra : Spectra or DataFrame
        All scans of the campaign.
    target : str, Series or array
        The lab values, blank where a soil was not analysed. It needs 10, chosen at random or by
        `select_for_lab`.
    by : str, Series or array, optional
        A field or stratum for each scan. One model serves all, and each has its own correction.
    weights : str, Series or array, optional
        What each sample stands for, such as an area or a mass of soil.
    coverage : float
        Of the interval.
    groups : str, list of str, Series, array or False, optional
        Samples that stay together, such as a profile's. By default they are found from the data.

    Returns
    -------
    DataFrame
        A row for each level of `by`: `estimate`, `lower`, `upper`, `n_scanned` and `n_analysed`. Replicates
        count once. The interval is for the mean of the scanned soils, as the laboratory would measure it.

    See Also
    --------
    estimate_change : The difference between two campaigns.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> few = soils.samples["som"].where(soils.samples.reset_index().index % 10 == 0)
    >>> sp.estimate_mean(soils, few)[["n_scanned", "n_analysed"]].values.tolist()
    [[125, 13]]
    """
    check_share("coverage", coverage)
    samples, notes = sample_table(Campaign(spectra, target, groups, "estimate_mean"), by, weights)
    means = stratum_means(samples.assign(in_population=True))
    mean = "mean" if weights is None else "weighted mean"
    what = f"the {mean} of the {len(samples):,} scanned soils" + ("" if by is None else ", level by level")
    return _with_intervals(means, by, coverage, what, notes)


def estimate_change(
    before: Any,
    after: Any,
    target: str,
    *,
    by: str | None = None,
    coverage: float = 0.9,
    weights: str | None = None,
) -> Estimates:
    """Estimate how far the mean has changed between two campaigns.

    Each campaign is calibrated on its own lab values, so a drift of the instrument or of moisture does not
    show as a change.

    Parameters
    ----------
    before, after : Spectra or DataFrame
        The scans of each campaign, each with at least 10 lab values. If most ids match, the campaigns are
        paired, and the change is that of the samples that are in both.
    target : str
        The column of lab values.
    by : str, optional
        The column of fields or strata.
    coverage : float
        Of the interval.
    weights : str, optional
        The column of what each sample stands for, such as an area.

    Returns
    -------
    DataFrame
        As from `estimate_mean`, for after less before. The counts add up both campaigns.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> sp.estimate_change(soils[:12], soils[12:24], "som").columns.tolist()
    ['estimate', 'lower', 'upper', 'n_scanned', 'n_analysed']
    """
    check_share("coverage", coverage)
    earlier, earlier_notes = _samples_of("before", before, target, by, weights)
    later, later_notes = _samples_of("after", after, target, by, weights)
    notes = earlier_notes + later_notes
    pairs = _pairs(earlier, later)
    what = (
        f"the change in the mean, from the {len(earlier):,} soils scanned before to the {len(later):,} after"
    )
    if len(pairs):
        what = f"the mean change of the {len(pairs):,} soils that were scanned both times, paired by id"
        n_single = len(earlier) + len(later) - 2 * len(pairs)
        if n_single:
            notes += (
                warn(f"Left out of the change: {format_count(n_single, 'sample')} in only one campaign."),
            )
        earlier["in_population"] = earlier["id"].isin(pairs["id"])
        later["in_population"] = later["id"].isin(pairs["id"])

    first = stratum_means(earlier)
    second = stratum_means(later)
    unmatched = first.index.symmetric_difference(second.index)
    if len(unmatched):
        raise ValueError(
            f"The levels {format_list(unmatched)} of {by!r} are in only one campaign. Leave them out, or "
            "mend their spelling."
        )
    change = first + second
    change["estimate"] = second["estimate"] - first["estimate"]
    change["variance"] -= 2 * _error_correlation(pairs) * np.sqrt(first["variance"] * second["variance"])
    change["freedom"] = np.minimum(first["freedom"], second["freedom"])
    return _with_intervals(change, by, coverage, what, notes)


def _samples_of(
    name: str, spectra: Any, target: str, by: Any, weights: Any
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    try:
        campaign = Campaign(spectra, target, None, "estimate_change")
    except ValueError as error:
        raise ValueError(
            f"In {name}: {error} Each campaign needs its own lab values, or a drift would show as a change."
        ) from None
    samples, notes = sample_table(campaign, by, weights)
    has_own_ids = has_ids(sample_ids(campaign.spectra))
    samples = samples.assign(id=samples["id"].astype(str) if has_own_ids else name, in_population=True)
    return samples, tuple(f"{name.capitalize()}: {note}" for note in notes)


def _pairs(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """The samples of both campaigns, or none if they are the smaller part."""
    pairs = earlier.drop_duplicates("id").merge(
        later.drop_duplicates("id"), on="id", suffixes=("_before", "_after")
    )
    return pairs if 2 * len(pairs) > min(len(earlier), len(later)) else pairs[:0]


def _error_correlation(pairs: pd.DataFrame) -> float:
    """Between the errors of the two means. A soil analysed both times tends to be mispredicted alike."""
    residuals = pairs[["residual_before", "residual_after"]]
    both = residuals.dropna()
    if len(both) < _MIN_PAIRS or not both.std().all():
        return 0.0
    overlap = len(both) / np.sqrt(residuals.count().prod())
    # One standard error below the estimate, on Fisher's scale: too high a value would narrow the interval.
    correlation = np.clip(both.corr().iloc[0, 1], 0, _MAX_CORRELATION)
    cautious = np.tanh(np.arctanh(correlation) - 1 / np.sqrt(len(both) - 3))
    return float(overlap * max(cautious, 0))


def _with_intervals(
    means: pd.DataFrame, by: Any, coverage: float, what: str, notes: tuple[str, ...]
) -> Estimates:
    half_width = stats.t.ppf((1 + coverage) / 2, means["freedom"]) * np.sqrt(means["variance"])
    table = Estimates(means[["estimate", "n_scanned", "n_analysed"]])
    table.insert(1, "lower", means["estimate"] - half_width)
    table.insert(2, "upper", means["estimate"] + half_width)
    table.index.name = by if isinstance(by, str) else None
    unanalysed = table.index[table["n_analysed"] == 0]
    if len(unanalysed):
        notes += (
            f"No soil of {format_list(unanalysed)} was analysed, so its correction comes from the other "
            "levels.",
        )
    table.notes = (_POPULATION.format(coverage=coverage, what=what), *notes)
    return table
