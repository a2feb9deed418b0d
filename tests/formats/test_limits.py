"""Small files that stand for huge ones are refused quickly, in a process with little memory."""

import gzip
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import polars as pl
import pytest
from scipy.io import savemat

MEGABYTE = 2**20
# Polars and NumPy reserve addresses as they start, so the cap is on what reading adds.
READ_UNDER_A_CAP = """
import resource, sys, time
import polars, rdata, scipy.io
from spectra import ReadError, read

polars.LazyFrame({"a": [1]}).sum().collect()
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 600 * 2**20,) * 2)
for path in sys.argv[1:]:
    start = time.process_time()
    try:
        read(path)
        message = "read"
    except ReadError as error:
        message = str(error)
    print(time.process_time() - start, message)
"""
R_HEADER = b"X\n" + struct.pack(">3i", 2, 0x40000, 0x20300)
MAT_HEADER = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"


def write_gigabyte_of_r(path):
    path.write_bytes(gzip.compress(R_HEADER) + gzip.compress(bytes(MEGABYTE)) * 1024)


def write_long_r_list(path):
    path.write_bytes(gzip.compress(R_HEADER + struct.pack(">2i", 19, 10**7) + struct.pack(">i", 254) * 10**7))


def write_long_r_sequence(path):
    """1:2e9, as R stores it."""
    name = b"compact_intseq"
    info = struct.pack(">4i", 2, 1, 9, len(name)) + name + struct.pack(">i", 254)
    state = struct.pack(">2i3d", 14, 3, 2e9, 1, 1)
    path.write_bytes(R_HEADER + struct.pack(">i", 238) + info + state + struct.pack(">i", 254))


def write_gigabyte_of_matlab(path):
    packed = zlib.compress(bytes(MEGABYTE))
    path.write_bytes(MAT_HEADER + (struct.pack("<2I", 15, len(packed)) + packed) * 1024)


def write_huge_nested_cell(path):
    savemat(path, {"outer": {"inner": np.full((3, 7), "a", object)}})
    path.write_bytes(path.read_bytes().replace(struct.pack("<2i", 3, 7), struct.pack("<2i", 40_000, 40_000)))


def write_constant_parquet(path):
    pl.select(pl.repeat(True, 20_000_000)).write_parquet(path)


def write_parquet_of_one_long_text(path):
    pl.select(pl.repeat("a" * 100_000, 20_000, dtype=pl.Categorical)).write_parquet(path)


def write_zip_of_zeros(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", bytes(80 * MEGABYTE))


def write_zip_that_declares(path, n_bytes):
    write_zip_of_zeros(path)
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 80 * MEGABYTE), struct.pack("<I", n_bytes)))


def write_zip_of_many(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(50_001):
            archive.writestr(str(number), b"")


CASES = {
    "zeros.rds": (write_gigabyte_of_r, "100 times its size"),
    "list.rds": (write_long_r_list, "list elements"),
    "sequence.rds": (write_long_r_sequence, "sequences hold over"),
    "zeros.mat": (write_gigabyte_of_matlab, "100 times its size"),
    "cell.mat": (write_huge_nested_cell, "declares 1,600,000,000 values"),
    "constant.parquet": (write_constant_parquet, "100 times its size"),
    "text.parquet": (write_parquet_of_one_long_text, "100 times its size"),
    "zeros.zip": (write_zip_of_zeros, "100 times its size"),
    "understated.zip": (lambda path: write_zip_that_declares(path, 100), "damaged"),
    "many.zip": (write_zip_of_many, "more than 50,000 files"),
}
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("huge")
    for name, (write, _) in CASES.items():
        write(folder / name)
    command = [sys.executable, "-c", READ_UNDER_A_CAP, *(str(folder / name) for name in CASES)]
    lines = subprocess.run(
        command, capture_output=True, text=True, check=True, timeout=120
    ).stdout.splitlines()
    return {name: line.split(" ", 1) for name, line in zip(CASES, lines, strict=True)}


@pytest.mark.parametrize("name", CASES)
def test_the_limit_is_named_within_seconds(outcomes, name):
    seconds, message = outcomes[name]
    assert name in message
    assert CASES[name][1] in message
    assert float(seconds) < 5
