import numpy as np
import pandas as pd

from spectra.plots.maps import plot_pair_map, plot_raster
from tests.helpers import close


def test_the_map_of_pairs_is_empty_across_a_gap():
    bands = pd.Index([400.0, 410, 900, 910], name="nm")
    r = pd.DataFrame(0.5, index=bands, columns=bands)
    best = pd.Series({"first": 400, "second": 910, "r": 0.5}, name="R400 - R910")
    mesh = plot_pair_map(r, [slice(0, 2), slice(2, 4)], best, "r", None).collections[0]

    column_edges = mesh.get_coordinates()[0, :, 0]
    close(column_edges, [395, 405, 415, 895, 905, 915])
    is_empty = mesh.get_array().mask
    assert is_empty.all(axis=0).tolist() == [False, False, True, False, False]
    assert is_empty.all(axis=1).tolist() == [False, False, True, False, False]


def test_a_flagged_pixel_does_not_stretch_the_colours_of_a_raster():
    prediction = np.array([[1.0, 2.0], [3.0, 500.0]])
    flag = np.array([[0, 0], [0, 1]])
    ax = plot_raster(np.stack([prediction, flag]), (2, 2), "som", None)
    close(ax.images[0].get_clim(), np.percentile([1, 2, 3], [1, 99]))
