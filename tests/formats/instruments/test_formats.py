"""Instrument formats: files made here from each layout, damaged copies of them, and real files."""

import struct
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import spectra as sp
from tests.helpers import close, write_asd

BANDS = np.arange(350.0, 414)
VALUES = np.arange(64) / 256 + 0.125


def packed(size, *fields):
    data = bytearray(size)
    for offset, form, *values in fields:
        struct.pack_into(f"<{form}", data, offset, *values)
    return bytes(data)


def lines(form):
    return "".join(
        form.format(band, value, 100 * value) + "\r\n" for band, value in zip(BANDS, VALUES, strict=True)
    )


def block(name, payload):
    return struct.pack("<HI", name, len(payload) + 2) + b"\0\0" + payload


FLOATS = VALUES.astype("<f4").tobytes()
FILES = {
    "float.spc": packed(544, (1, "B", 0x4B), (3, "b", -128), (4, "Idd", 64, 350, 413), (28, "BB", 3, 129))
    + FLOATS,
    "fixed.spc": packed(544, (1, "B", 0x4B), (3, "b", 2), (4, "Idd", 64, 350, 413), (28, "BB", 3, 129))
    + (VALUES * 2**30).astype("<i4").tobytes(),
    "a.spa": packed(
        400,
        (0, "18s", b"Spectral Data File"),
        (294, "H", 2),
        (304, "BxII", 2, 360, 24),
        (320, "BxII", 3, 400, 256),
        (364, "IB3xB3xff", 64, 3, 11, 350, 413),
    )
    + (100 * VALUES).astype("<f4").tobytes(),
    "a.nir": packed(
        1152, (0, "5H", 1, 1, 0, 64, 0), (160, "H", 1), (204, "f", 350), (232, "f", 1), (260, "f", 413)
    )
    + FLOATS
    + bytes(128),
    "a.sp": b"PEPE".ljust(44, b"\0")
    + block(35698, struct.pack("<dd", 350, 413))
    + block(35701, struct.pack("<i", 64))
    + block(35703, b"\2\0nm")
    + block(35704, b"\2\0%R")
    + block(35708, struct.pack("<i", 512) + (100 * VALUES).tobytes()),
    "a.sed": (
        "Comment: \r\nVersion: 2.2\r\nChannels: 64\r\nData:\r\nWvl\tReflect. %\r\n" + lines("{0}\t{2}")
    ).encode(),
    "a.sig": (
        "/*** Spectra Vista SIG Data ***/\r\nname= a\r\ndata= \r\n" + lines("{0}  1.0  {1}  {2}")
    ).encode(),
    "a.jdx": (
        "##TITLE=a\n##XUNITS=NANOMETERS\n##YUNITS=REFLECTANCE\n##XFACTOR=1\n##YFACTOR=1\n##FIRSTX=350\n##LASTX=413\n"
        "##NPOINTS=64\n##XYDATA=(X++(Y..Y))\n" + lines("{0:g} {1}") + "##END=\n"
    ).encode(),
}
BINARY = ["new.asd", "old.asd", "float.spc", "fixed.spc", "a.spa", "a.nir", "a.sp"]
EVERY = list(dict.fromkeys([*BINARY, *FILES]))
reusing_the_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def written(folder, name):
    if name.endswith(".asd"):
        return write_asd(folder / name, VALUES, version=b"ASD" if name == "old.asd" else b"as8")
    (folder / name).write_bytes(FILES[name])
    return folder / name


@pytest.mark.parametrize("name", EVERY)
def test_each_layout(tmp_path, name):
    found = sp.read(written(tmp_path, name))
    close(found.bands, BANDS)
    close(found, [VALUES])
    assert found.quantity == ("absorbance" if name == "a.nir" else "reflectance")


# An SVC header gives no count of bands, so a file cut at a line's end is a sound, shorter one.
@pytest.mark.parametrize("name", [name for name in EVERY if name != "a.sig"])
@reusing_the_folder
@given(share=st.floats(0, 0.97))
def test_a_truncated_file_is_refused_by_name(tmp_path, name, share):
    data = (path := written(tmp_path, name)).read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(sp.ReadError, match=name):
        sp.read(path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", EVERY)
@reusing_the_folder
@given(
    changes=st.lists(
        st.tuples(st.integers(0, 420), st.sampled_from([0, 0x7F, 0xFF])), min_size=1, max_size=30
    )
)
def test_a_corrupt_header_gives_one_kind_of_error_in_little_memory(tmp_path, name, changes):
    data = bytearray((path := written(tmp_path, name)).read_bytes())
    sp.read(path)
    for offset, value in changes:
        data[offset] = value
    path.write_bytes(data)
    tracemalloc.start()
    try:
        assert sp.read(path).shape[0] == 1
    except sp.ReadError as error:
        assert name in str(error)
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 20e6


def test_a_library_past_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "big.hdr").write_text(
        "ENVI\nsamples = 4000\nlines = 200000\nbands = 1\ndata type = 1\nbyte order = 0\nfile type = ENVI "
        "Spectral Library\n"
    )
    with (tmp_path / "big.sli").open("wb") as stream:
        stream.truncate(800_000_000)
    with pytest.raises(sp.ReadError, match="limit"):
        sp.read(tmp_path / "big.sli")


@pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
def test_real_files(shared):
    for row in pd.read_csv(shared / "instruments/expected.csv").itertuples():
        found, factor = sp.read(shared / "instruments" / row.path), 1000 if row.x_unit == "um" else 1
        assert found.quantity == row.quantity or (row.may_be_unknown and found.quantity == "unknown"), (
            row.path
        )
        assert (len(found), found.unit) == (row.n_spectra, row.x_unit.replace("um", "nm")), row.path
        # Where an SVC instrument's detectors overlap, only one of them is kept.
        assert found.shape[1] == row.n_bands or (
            row.path.endswith(".sig") and found.shape[1] > 0.95 * row.n_bands
        )
        close(found.bands[[0, -1]], np.sort([row.x_first, row.x_last]) * factor, 1e-5)
        close(found.values[0, np.abs(found.bands - row.probe_x * factor).argmin()], row.probe_value, 1e-5)
