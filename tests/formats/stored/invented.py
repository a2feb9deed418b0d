"""The numbers that r_files/make.R writes, for the other formats too."""

import numpy as np
import pandas as pd

BANDS = np.arange(400.0, 2401, 100)
IDS = ["A1", "A2", "Bö3", "B4"]
VALUES = np.add.outer(np.arange(1, 5) / 16, np.arange(1, 22) / 64)
OC = [1.5, np.nan, 3.5, 4.5]


def assert_is_invented(found, *, has_lab=True):
    np.testing.assert_array_equal(found.values, VALUES)
    np.testing.assert_array_equal(found.bands, BANDS)
    assert list(found.samples.index) == IDS
    if has_lab:
        np.testing.assert_array_equal(found.samples["oc"], OC)


def invented_frame():
    spectra = pd.DataFrame(VALUES, columns=[f"{band:g}" for band in BANDS])
    return pd.concat([pd.DataFrame({"id": IDS, "oc": OC}), spectra], axis=1)
