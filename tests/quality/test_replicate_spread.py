import numpy as np
import pandas as pd

from spectra.quality.replicate_spread import ReplicateSpread
from tests.helpers import close


def test_the_spread_is_the_root_of_the_mean_variance_over_bands():
    values = np.random.default_rng(0).random((6, 9))
    ids = pd.Index(list("babbac"))
    variances = pd.DataFrame(values, ids).groupby(level=0, sort=False).var()
    close(ReplicateSpread(values, ids).spread, np.sqrt(variances.mean(axis=1)))


def test_only_the_sample_with_a_stray_scan_disagrees():
    rng = np.random.default_rng(0)
    values = np.repeat(rng.random((8, 30)), 2, axis=0) + rng.normal(0, 0.001, (16, 30))
    values[4] = values[0]
    replicates = ReplicateSpread(values, pd.Index(list("aabbccddeeffgghh")))
    assert list(replicates.ids[replicates.disagreeing()]) == ["c"]
