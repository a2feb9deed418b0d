"""One spectrum in each instrument's format, made from the format's layout."""

import struct

import numpy as np

from tests.helpers import write_asd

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


def write_instrument_file(folder, name):
    if name.endswith(".asd"):
        return write_asd(folder / name, VALUES, version=b"ASD" if name == "old.asd" else b"as8")
    (folder / name).write_bytes(FILES[name])
    return folder / name
