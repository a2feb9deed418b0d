import numpy as np
import pandas as pd

import spectra as sp
from tests.helpers import close


def test_with_all_samples_as_neighbours_it_is_pls(coarse):
    library = coarse[:100]
    new = coarse[100:]
    expected = sp.PLS(6).fit(library, "som").predict(new)
    close(sp.LocalPLS(100, 6).fit(library, "som").predict(new), expected, 1e-7)


def test_a_range_of_counts_averages_their_predictions(coarse):
    library = coarse[:100]
    new = coarse[100:]
    by_count = [sp.PLS(count).fit(library, "som").predict(new) for count in (3, 4, 5)]
    close(sp.LocalPLS(100, (3, 5)).fit(library, "som").predict(new), np.mean(by_count, axis=0), 1e-7)


def test_local_lines_follow_a_parabola():
    X = pd.DataFrame({"x": np.linspace(-3, 3, 200)})
    y = X["x"] ** 2
    predicted = sp.LocalPLS(10, 1).fit(X, y).predict(X)
    assert np.abs(predicted - y).max() < 0.02
