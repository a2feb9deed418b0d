from itertools import combinations

import numpy as np
import pandas as pd

from spectra.plots import labels, style
from tests.helpers import close


def test_the_names_of_coinciding_points_do_not_cover_one_another():
    ax = style.axes(None)
    ax.set(xlim=(0, 2), ylim=(0, 2))
    points = pd.DataFrame(1.0, index=["sand", "silt", "clay"], columns=["x", "y"])
    labels.name_points(ax, labels.named_rows(points, style.GREY))

    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert len(boxes) == 3
    for first, second in combinations(boxes, 2):
        assert not first.overlaps(second)


def test_bands_are_coloured_by_the_numbers_in_their_headers():
    ax = style.axes(None)
    labels.band_trail(ax, pd.DataFrame(np.eye(3, 2), index=[350, "X400", "nm.450.5"]), "nm")
    close(ax.collections[0].get_array(), [350, 400, 450.5])
