"""The quantity and the scale of what is read."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.formats.table_helpers import assert_same, in_rows
from tests.helpers import write_asd
from tests.reading.scan_helpers import SOIL


def test_counts_are_never_called_reflectance(folder):
    assert sp.read(write_asd(folder / "raw.asd", SOIL, referenced=False)).quantity == "counts"
    with pytest.raises(sp.ReadError, match=r"counts in .*raw\.asd"):
        sp.read(folder)


@pytest.mark.parametrize(
    ("factor", "word"), [(1, "Quantity: reflectance"), (100, "percent"), (10_000, "× 10,000")]
)
def test_the_scale_comes_from_the_bulk_and_the_display_says_so(dozen, factor, word):
    dozen.values[0, dozen.bands == 1860] = 72
    found = sp.read(in_rows(dozen.replace(values=dozen.values * factor)))
    assert_same(found, dozen)
    assert word in repr(found)


def test_peat_between_2000_and_2500_nm_is_not_mislabelled():
    bands = np.arange(2000, 2500, 2)
    absorbance = 0.4 + (bands - 2000) / 4000 - 0.03 * np.exp(-(((bands - 2205) / 50) ** 2))
    assert sp.read(pd.DataFrame([absorbance], columns=bands)).quantity == "unknown"


def test_absorbance_is_told_by_its_shape(dozen):
    absorbance = sp.transforms.Absorbance().transform(dozen)
    assert sp.read(in_rows(absorbance)).quantity == "absorbance"


def test_weak_evidence_leaves_the_quantity_for_the_user_to_state(dozen):
    found = sp.read(in_rows(sp.transforms.Trim(1000, 1300).transform(dozen)))
    assert found.quantity == "unknown"
    with pytest.raises(ValueError, match="quantity="):
        sp.transforms.Absorbance().transform(found)


def test_a_stated_quantity_wins(dozen):
    assert sp.read(in_rows(dozen), quantity="transmittance").quantity == "transmittance"


@pytest.mark.parametrize("factor", [0.01, 100])
def test_rows_of_fractions_and_of_percent_in_one_table_are_refused(dozen, factor):
    values = dozen.values * max(1, 1 / factor)
    values[[3, 4]] *= factor
    with pytest.raises(sp.ReadError, match="differ in scale: 'Å3', 'Å4'"):
        sp.read(in_rows(dozen.replace(values=values)))
