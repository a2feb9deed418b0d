"""Labels tell samples from what is measured beside them."""

import pytest

from spectra.formats.roles import role_of

LABELS = {
    "sample": ["PROCESSED SPECTRUM", "Reflectance", "dark loam", "SD12", "Ref 3", "ref.asd", "Waverley", ""],
    "axis": ["Wavelength (nm)", "Wave", "cm-1"],
    "dark": ["DARK SPECTRUM", "Dark [counts]", "dark_current"],
    "reference": ["REFERENCE SPECTRUM", "White reference", "Ref [counts]", "Background"],
    "raw counts": ["Sample [counts]", "Raw data"],
    "baseline": ["Baseline 100%T", "Baseline 0%T"],
    "deviation": ["standard deviation", "Std. Dev.", "reflectance_sd"],
}


@pytest.mark.parametrize(("label", "role"), [(label, role) for role in LABELS for label in LABELS[role]])
def test_a_label_has_a_role_only_if_it_says_nothing_else(label, role):
    assert role_of(label) == role
