"""What an ASD header says of a scan."""

import pytest

import spectra as sp
from tests.formats.instruments.made_files import VALUES
from tests.helpers import write_asd

COOLER_ALARM = 8


@pytest.fixture
def scans(tmp_path):
    for name, alarms in {"a": 0, "b": 1 | 4, "c": COOLER_ALARM}.items():
        path = write_asd(tmp_path / f"{name}.asd", VALUES)
        data = bytearray(path.read_bytes())
        data[422] = alarms
        path.write_bytes(data)
    return sp.read(tmp_path)


def test_saturated_detectors_are_listed(scans):
    assert scans.samples["saturated"].tolist() == ["", "VNIR SWIR2", ""]


def test_check_names_the_saturated_scan(scans):
    assert scans.check().set_index("check").loc["saturated", "samples"] == ("b",)


def test_sound_scans_have_no_such_column(tmp_path):
    assert "saturated" not in sp.read(write_asd(tmp_path / "a.asd", VALUES)).samples
