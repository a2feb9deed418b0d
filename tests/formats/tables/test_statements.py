"""What a table states of itself is believed."""

import pytest

import spectra as sp

FLAT = "".join(f"{band}\t1.2\n" for band in range(2800, 3100, 10))


@pytest.mark.parametrize(
    "top",
    [
        "X Units: Wavenumber (cm-1)\nY Units: Reflectance (percent)\n",
        "Reflectance (%)\ncm-1\tvalue\n",
        "Wave\tReflectance\n[cm-1]\t[%]\n",
    ],
)
def test_unit_quantity_and_scale_are_read_wherever_they_stand(tmp_path, top):
    (tmp_path / "t.txt").write_text(top + FLAT)
    found = sp.read(tmp_path / "t.txt")
    assert (found.unit, found.quantity, found.values[0, 0]) == ("cm-1", "reflectance", 0.012)


def test_the_name_of_a_project_states_no_quantity(tmp_path):
    (tmp_path / "t.txt").write_text("Reflectance study\ncm-1\tvalue\n" + FLAT)
    assert sp.read(tmp_path / "t.txt").quantity == "unknown"


def test_a_corner_cell_states_the_quantity(tmp_path):
    (tmp_path / "t.csv").write_text("wavelength (nm) / absorbance,2800,2900,3000\na,.1,.2,.3\n")
    assert sp.read(tmp_path / "t.csv").quantity == "absorbance"
