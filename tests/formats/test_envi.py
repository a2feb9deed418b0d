"""ENVI libraries."""

import numpy as np
import pytest

import spectra as sp
from tests.helpers import close, write_cube


def test_a_library_past_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "big.hdr").write_text(
        "ENVI\nsamples = 4000\nlines = 200000\nbands = 1\ndata type = 1\nbyte order = 0\nfile type = ENVI "
        "Spectral Library\n"
    )
    with (tmp_path / "big.sli").open("wb") as stream:
        stream.truncate(800_000_000)
    with pytest.raises(sp.ReadError, match="limit"):
        sp.read(tmp_path / "big.sli")


BANDS = np.arange(400.0, 2500, 50)
SOIL = np.round(0.1 + BANDS / 8000, 4)


def write_library(folder, stored, **entries):
    return write_cube(
        folder / "soils.hdr", stored[None, :, None], BANDS, file_type="ENVI Spectral Library", **entries
    )


@pytest.mark.parametrize("prefix", ["data", "data_reflectance"])
def test_a_librarys_gains_and_offsets_are_applied(tmp_path, prefix):
    gains = np.linspace(1e-4, 2e-4, len(BANDS))
    entries = {f"{prefix}_gain_values": gains, f"{prefix}_offset_values": [-0.1] * len(BANDS)}
    close(sp.read(write_library(tmp_path, (SOIL + 0.1) / gains, **entries)).values[0], SOIL)


def test_a_gain_and_a_scale_factor_that_say_the_same_count_once(tmp_path):
    entries = {"data_gain_values": [1e-4] * len(BANDS), "reflectance_scale_factor": 10000}
    close(sp.read(write_library(tmp_path, SOIL * 10000, **entries)).values[0], SOIL)


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", ">f8", "<i2", ">i2", ">u2"])
def test_a_missing_byte_order_is_found_from_the_values(tmp_path, dtype):
    stored = np.round(SOIL * 10000).astype(dtype)
    close(
        sp.read(write_library(tmp_path, stored, byte_order=None, reflectance_scale_factor=10000)).values[0],
        SOIL,
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("name", ["Lövstad", "Malmö", "Öland å"])
def test_a_header_may_hold_other_letters(tmp_path, encoding, name):
    path = write_library(tmp_path, SOIL)
    path.write_bytes(f"{path.read_text()}spectra names = {{{name}}}\r\n".encode(encoding))
    assert sp.read(path).samples.index.tolist() == [name]


def test_a_header_that_is_cut_short_is_refused(tmp_path):
    path = write_library(tmp_path, SOIL)
    path.write_text(path.read_text() + "fwhm = {10, 10,")
    with pytest.raises(sp.ReadError, match="never closed"):
        sp.read(path)
