import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import spectra as sp
from tests.helpers import close, thrice

INDICES = {
    "difference": np.subtract,
    "ratio": np.divide,
    "normalized_difference": lambda a, b: (a - b) / (a + b),
}


@pytest.mark.parametrize("index", INDICES)
def test_maps_equal_correlations_taken_one_by_one(soils, index):
    some = soils.keep_bands(np.arange(600, 750))
    found = sp.band_pairs(thrice(some), "som", index)
    r, x = found.correlations.to_numpy(), some.values
    for i, j in [(0, 1), (1, 0), (70, 71), (149, 3), (10, 140)]:
        close(r[i, j], np.corrcoef(INDICES[index](x[:, i], x[:, j]), some.samples.som)[0, 1], 1e-7)
    assert np.isnan(np.diag(r)).all() and np.isfinite(r).sum() == 150 * 149
    close(abs(found.strongest(1)["r"].iloc[0]), np.nanmax(np.abs(r)))
    assert "nm" in found.plot().get_xlabel()


@pytest.mark.parametrize("index", INDICES)
def test_the_selector_finds_a_planted_pair(coarse, index):
    y = 3 + 2 * INDICES[index](coarse.values[:, 20], coarse.values[:, 77])
    model = make_pipeline(sp.BandPairSelector(index), sp.OLS()).fit(coarse[:80], y[:80])
    assert model[0].pairs_.index[0].endswith("(820,1960)")
    close(model.predict(coarse[80:]), y[80:])


def test_later_pairs_keep_their_distance(coarse):
    pairs = (
        sp.BandPairSelector(n_pairs=3, distance=100).fit(coarse, "som").pairs_[["first", "second"]].to_numpy()
    )
    assert min(np.abs(pairs[k, :, None] - pairs[:k].ravel()).min() for k in (1, 2)) >= 100
