"""Which soils to send to the laboratory."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, first_rows, group_means, safe_divide
from spectra._utils.codes import codes_of
from spectra._utils.messages import format_list, suppress_warnings, warn
from spectra._utils.seed import SEED
from spectra.calibration.binning import Binning
from spectra.calibration.calibrate import MIN_SAMPLES
from spectra.calibration.calibrator import Calibrator
from spectra.calibration.inputs import without_noisy_ends
from spectra.calibration.pretreatments import AS_BINNED, BROAD_FIRST_DERIVATIVE, NORMAL_VARIATE, Pretreated
from spectra.calibration.views import View, ViewSpec
from spectra.campaign.scans import predict_with_spread
from spectra.core.input_spec import InputSpec
from spectra.core.preparation import measured_spectra
from spectra.core.spectra import Spectra
from spectra.numerics.greedy_design import most_informative
from spectra.numerics.matern import Matern
from spectra.quality.faulty_scans import unsound_scans
from spectra.samples.grouping import find_grouping
from spectra.samples.targets import find_target

_CALLER = "select_for_lab"
_LENGTH_SCALE = 3
_NOISE = 0.01
# What the samples of one group share, beyond what their spectra show.
_GROUP_COVARIANCE = 0.02
# From larger sets, a random pool of at least this size stands for all.
_MIN_POOL = 1500
_POOL_PER_PICK = 3


def select_for_lab(spectra: Any, n: int, *, target: Any = None, groups: Any = None) -> Array:
    """Choose the samples whose lab values would teach a model most about all the others.

    Each pick is the sample that most lowers a Gaussian process's mean variance over all scans, given the
    picks before it. So any budget can take the top of the list. Faulty scans are passed over, with a warning.

    Parameters
    ----------
    spectra : Spectra or DataFrame
        All scans of the campaign. They need no lab values.
    n : int
        How many samples to choose.
    target : str, Series or array, optional
        For a later round: the lab values so far. Samples that have one count as done, and from 10 values up
        the choice leans to where the errors are likely to be largest.
    groups : str, list of str, Series, array or False, optional
        Samples that belong together, such as a field's. The choice is spread over the groups.

    Returns
    -------
    array
        Positions of rows, the most useful first, with one scan for each sample.

    See Also
    --------
    calibrate : Fit the model once the lab values are back.

    Examples
    --------
    >>> import spectra as sp
    >>> scans = sp.example()
    >>> len(scans[sp.select_for_lab(scans, 20)])
    20
    """
    check_count("n", n)
    spectra, _ = measured_spectra(spectra, _CALLER)
    y = (
        np.full(len(spectra), np.nan)
        if target is None
        else find_target(spectra, target, allow_codes=True).columns[:, 0]
    )
    grouping = find_grouping(spectra, groups)
    has_value = np.bincount(grouping.sample_codes, ~np.isnan(y)) > 0
    scans = _sound_scans(spectra, _pool(grouping.sample_codes, has_value, n))
    samples = codes_of(grouping.sample_codes[scans])
    first_scans = scans[first_rows(samples)]
    done = np.flatnonzero(has_value[grouping.sample_codes[first_scans]])
    if n > len(first_scans) - len(done):
        raise ValueError(
            f"n is {n:,}, but there are only {len(first_scans) - len(done):,} sound samples left to choose "
            "from."
        )

    means = spectra[first_scans].replace(values=group_means(spectra.values[scans], samples))
    means, _ = without_noisy_ends(means)
    covariances = _covariances(means)
    if grouping.grouped:
        group_ids = grouping.group_ids[first_scans]
        covariances += _GROUP_COVARIANCE * (group_ids[:, None] == group_ids)
    sample_values = pd.Series(y[scans]).groupby(samples).first().to_numpy()
    return first_scans[most_informative(covariances, _NOISE, _importance(means, sample_values), done, n)]


def _pool(sample_codes: Array, has_value: Array, n: int) -> Array:
    """The rows of the samples that are done, and of enough others."""
    others = np.random.default_rng(SEED).permutation(np.flatnonzero(~has_value))
    in_pool = has_value.copy()
    in_pool[others[: max(_MIN_POOL, _POOL_PER_PICK * n)]] = True
    return np.flatnonzero(in_pool[sample_codes])


def _sound_scans(spectra: Spectra, rows: Array) -> Array:
    quiet, _ = without_noisy_ends(spectra[rows])
    is_unsound = unsound_scans(quiet.values, quiet.quantity)
    if is_unsound.any():
        names = format_list(quiet.samples.index[is_unsound].unique())
        warn(f"Passed over the scans of {names}, which are faulty or far from any soil. See .check().")
    return rows[~is_unsound]


def _covariances(spectra: Spectra) -> Array:
    binning = Binning.learn(InputSpec.of(spectra))
    treated = Pretreated(binning(spectra.values), binning)
    specs: tuple[ViewSpec, ...] = (ViewSpec(AS_BINNED, whitening=0.5),)
    if binning.is_continuous:
        specs += (ViewSpec(NORMAL_VARIATE, whitening=0.5), ViewSpec(BROAD_FIRST_DERIVATIVE))
    points = View.learn(specs, treated)(treated)
    return Matern.with_length(_LENGTH_SCALE)(points, points)


def _importance(spectra: Spectra, y: Array) -> Array:
    """The squared width of each sample's interval under the lab values so far, or else 1."""
    known = y[~np.isnan(y)]
    if len(known) < MIN_SAMPLES or not np.ptp(known):
        return np.ones(len(y))
    with suppress_warnings():
        model = Calibrator().fit(spectra, y, groups=False)
    _, spread = predict_with_spread(model, spectra)
    return safe_divide(spread, np.median(spread))
