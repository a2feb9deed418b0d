import numpy as np

import spectra as sp


def test_the_farthest_pair_is_found_when_neither_point_is_among_the_outermost():
    # Three tight clusters on a circle of radius 1 are √3 apart, which two points nearer the centre exceed.
    angles = np.repeat([0, 2 * np.pi / 3, 4 * np.pi / 3], 100) + np.linspace(0, 1e-3, 300)
    clusters = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(300)])
    points = np.vstack([clusters, [0, 0, 0.9], [0, 0, -0.9]])
    assert sp.kennard_stone(points, 2).tolist() == [300, 301]


def test_spxy_on_identical_spectra_goes_by_the_lab_values():
    assert sp.spxy(np.ones((5, 2)), np.array([4.0, 0, 1, 10, 9]), 3).tolist() == [1, 3, 0]
