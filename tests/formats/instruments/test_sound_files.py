"""Instrument files, made and real, give the spectra that they hold."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.formats.instruments.made_files import BANDS, EVERY, VALUES, write_instrument_file
from tests.helpers import close


@pytest.mark.parametrize("name", EVERY)
def test_each_layout(tmp_path, name):
    found = sp.read(write_instrument_file(tmp_path, name))
    close(found.bands, BANDS)
    close(found, [VALUES])
    assert found.quantity == ("absorbance" if name == "a.nir" else "reflectance")


@pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
def test_real_files_give_their_known_values(shared):
    for expected in pd.read_csv(shared / "instruments/expected.csv").itertuples():
        found = sp.read(shared / "instruments" / expected.path)
        quantities = [expected.quantity, "unknown"] if expected.may_be_unknown else [expected.quantity]
        assert found.quantity in quantities, expected.path
        assert len(found) == expected.n_spectra, expected.path
        assert found.unit == expected.x_unit.replace("um", "nm"), expected.path
        if expected.path.endswith(".sig"):
            # Where an SVC instrument's detectors overlap, only one of them is kept.
            assert found.shape[1] > 0.95 * expected.n_bands, expected.path
        else:
            assert found.shape[1] == expected.n_bands, expected.path

        factor = 1000 if expected.x_unit == "um" else 1
        close(found.bands[[0, -1]], np.sort([expected.x_first, expected.x_last]) * factor, 1e-5)
        probed_band = np.abs(found.bands - expected.probe_x * factor).argmin()
        close(found.values[0, probed_band], expected.probe_value, 1e-5)
