"""Spectral Evolution and SVC files."""

import pytest

import spectra as sp
from tests.formats.instruments.made_files import BANDS, FILES, VALUES, lines
from tests.helpers import close

SED_HEADER = "Comment: \r\nVersion: 2.2\r\nChannels: 64\r\nData:\r\n"


def test_the_axis_is_the_wavelength_column_wherever_it_stands(tmp_path):
    rows = [f"{number}\t{row}" for number, row in enumerate(lines("{0}\t{2}").splitlines(), start=1)]
    (tmp_path / "a.sed").write_text(SED_HEADER + "Chan.#\tWvl\tReflect. %\n" + "\n".join(rows))
    found = sp.read(tmp_path / "a.sed")
    close(found.bands, BANDS)
    close(found, [VALUES])


def test_a_file_cut_within_its_last_number_is_refused(tmp_path):
    (tmp_path / "a.sed").write_text(SED_HEADER + "Wvl\tReflect. %\n" + lines("{0}\t{2:.4f}")[:-8])
    with pytest.raises(sp.ReadError, match="cut short"):
        sp.read(tmp_path / "a.sed")


def test_a_repeated_band_is_named(tmp_path):
    (tmp_path / "a.sig").write_bytes(FILES["a.sig"] + b"413.0  1.0  0.5  50\r\n")
    found = sp.read(tmp_path / "a.sig")
    close(found, [VALUES])
    assert "listed twice (413 nm)" in " ".join(found.notes)
