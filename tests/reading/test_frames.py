"""Spectra from DataFrames."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.formats.table_helpers import assert_same, in_columns, in_long_form, in_rows
from tests.helpers import close


@pytest.mark.parametrize(
    "as_frame", [in_columns, in_long_form, in_rows, lambda spectra: in_rows(spectra).reset_index()]
)
def test_each_layout_of_a_frame_gives_the_same_spectra(dozen, as_frame):
    assert_same(sp.read(as_frame(dozen)), dozen, lab=False)


def test_sample_numbers_in_the_headers_are_not_taken_for_bands(dozen):
    frame = pd.DataFrame(dozen.values[:4].T, dozen.bands, [401, 402, 403, 404])
    close(sp.read(frame), dozen[:4])


@pytest.mark.parametrize(("form", "quantity"), [("m{:.1f}", "unknown"), ("scan_mir.{:g}_abs", "absorbance")])
def test_mid_infrared_headers_give_wavenumbers(form, quantity):
    headers = [form.format(band) for band in range(4000, 599, -100)]
    found = sp.read(pd.DataFrame(np.ones((2, 35)), columns=headers))
    assert found.unit == "cm-1"
    assert found.bands[0] == 600
    assert found.quantity == quantity
