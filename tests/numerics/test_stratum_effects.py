import numpy as np

from spectra.numerics.stratum_effects import stratum_effects
from tests.helpers import close


def test_one_stratum_gives_the_mean_and_its_standard_error():
    residuals = np.random.default_rng(0).normal(1, 2, 25)
    effects = stratum_effects(residuals, np.ones(25), np.zeros(25, int), 1)
    close(effects.means, [residuals.mean()])
    close(effects.variances, [residuals.var(ddof=1) / 25])


def test_intervals_cover_in_strata_with_few_residuals_or_none():
    rng = np.random.default_rng(0)
    strata = np.repeat(np.arange(6), [12, 8, 5, 3, 2, 0])
    hits = []
    for _ in range(300):
        truth = rng.normal(0.5, 0.7, 6)
        effects = stratum_effects(truth[strata] + rng.normal(size=30), np.ones(30), strata, 6)
        hits.append(np.abs(effects.means - truth) <= 1.7 * np.sqrt(effects.variances))
    assert np.mean(hits, axis=0).min() > 0.85
