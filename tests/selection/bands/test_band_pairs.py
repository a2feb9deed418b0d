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


@pytest.fixture
def narrow(soils):
    return soils.keep_bands(np.arange(600, 750))


@pytest.fixture(params=INDICES)
def pairs(narrow, request):
    """Each index's map, from three scans of each soil."""
    return sp.band_pairs(thrice(narrow), "som", request.param)


def test_maps_equal_correlations_taken_one_by_one(narrow, pairs):
    for first, second in [(0, 1), (1, 0), (70, 71), (149, 3), (10, 140)]:
        index = INDICES[pairs.index](narrow.values[:, first], narrow.values[:, second])
        expected = np.corrcoef(index, narrow.samples.som)[0, 1]
        close(pairs.correlations.iloc[first, second], expected, 1e-7)


def test_only_a_band_with_itself_has_no_correlation(pairs):
    r = pairs.correlations.to_numpy()
    assert np.isnan(np.diag(r)).all()
    assert np.isfinite(r).sum() == 150 * 149


def test_the_strongest_pair_has_the_largest_correlation(pairs):
    strongest = pairs.strongest(1).iloc[0]
    close(abs(strongest["r"]), np.nanmax(np.abs(pairs.correlations)))


def test_the_plot_names_its_unit(pairs):
    assert "nm" in pairs.plot().get_xlabel()


@pytest.mark.parametrize("index", INDICES)
def test_the_selector_finds_a_planted_pair(coarse, index):
    y = 3 + 2 * INDICES[index](coarse.values[:, 20], coarse.values[:, 77])
    model = make_pipeline(sp.BandPairSelector(index), sp.OLS()).fit(coarse[:80], y[:80])
    assert model[0].pairs_.index[0].endswith("(820,1960)")
    close(model.predict(coarse[80:]), y[80:])


def test_later_pairs_keep_their_distance(coarse):
    selector = sp.BandPairSelector(n_pairs=3, distance=100).fit(coarse, "som")
    bands = selector.pairs_[["first", "second"]].to_numpy()
    for rank in (1, 2):
        distances = np.abs(np.subtract.outer(bands[rank], bands[:rank]))
        assert distances.min() >= 100


def test_the_selector_reads_its_groups(coarse):
    with pytest.raises(ValueError, match="no_such_column"):
        sp.BandPairSelector().fit(coarse, "som", groups="no_such_column")
