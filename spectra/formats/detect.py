"""Know a file's format by its content, and hand it to that format's reader."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spectra.formats import envi
from spectra.formats.errors import NotSpectra, reading
from spectra.formats.instruments import asd, field_text, foss, jcamp_dx, opus, perkin_elmer, spa, spc
from spectra.formats.instruments.zero_fill import check_zero_fill
from spectra.formats.limits import GIGABYTE, MAX_FILE_BYTES
from spectra.formats.scans import ReadOptions, Scans
from spectra.formats.stored import matlab, parquet, r_files
from spectra.formats.stored.objects import Group
from spectra.formats.tables.reader import read_text, read_workbook


class _Format(NamedTuple):
    name: str  # As in "it cannot be read as ...".
    read: Callable[[Path, ReadOptions], Scans]


_ENVI_LIBRARY = _Format("an ENVI library", envi.read_library)
_SED = _Format("a Spectral Evolution file", field_text.read_sed)
_SIG = _Format("an SVC file", field_text.read_sig)
_SPC = _Format("a Galactic SPC file", spc.read)
_TABLE = _Format("a table", read_text)
_WORKBOOK = _Format("a workbook", read_workbook)

# How the files of each format begin.
_SIGNATURES = {
    rb"(ASD|as[d2-9])(?=.{0,480}\0)": _Format("an ASD file", asd.read),
    rb"\n\n\xfe\xfe": _Format("a Bruker OPUS file", opus.read),
    rb"Spectral Data File": _Format("an OMNIC file", spa.read),
    rb"PEPE": _Format("a PerkinElmer file", perkin_elmer.read_blocks),
    rb"PE (IR|UV) ": _Format("a PerkinElmer file", perkin_elmer.read_text_header),
    rb"\W{0,9}(\$\$[^\n]*+\s++)*##(?i:TITLE)\s*=": _Format("a JCAMP-DX file", jcamp_dx.read),
    rb"\W{0,9}/\*\*\*.{0,40}SIG Data|///GER SIG": _SIG,
    rb"\W{0,3}Comment:.{0,300}\nVersion:": _SED,
    rb"[\x01\x02]\0.{6}[\0-\x20]\0": _Format("a FOSS file", foss.read),
}
_COMPILED_SIGNATURES = {re.compile(pattern, re.DOTALL): known for pattern, known in _SIGNATURES.items()}
# One letter is too little to go by, so the suffix must agree.
_SPC_SIGNATURE = re.compile(rb".[KM](?=.{0,30}\0)", re.DOTALL)
# ZIP and OLE, in which workbooks come, as do other documents.
CONTAINER_SIGNATURE = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_TEXT_FORMATS = {".sed": _SED, ".sig": _SIG}
_HEAD_BYTES = 512


class StoredFormat(NamedTuple):
    name: str
    read: Callable[[Path, str | None], Group]


_R_FILE = StoredFormat("an R file", r_files.read)
_MATLAB_FILE = StoredFormat("a MATLAB file", matlab.read)
_PARQUET_FILE = StoredFormat("a Parquet file", parquet.read)
# R's files are mostly compressed, and then begin like any other compressed file.
R_SUFFIXES = (".rds", ".rdata", ".rda")


def read_file(path: Path, options: ReadOptions, read_stored: Callable[[Group, ReadOptions], Scans]) -> Scans:
    """`read_stored` finds the spectra among the objects of an R, MATLAB or Parquet file."""
    with reading(path):
        file_format = _detect_format(path)
    with reading(path, file_format.name):
        if isinstance(file_format, StoredFormat):
            scans = read_stored(file_format.read(path, options.encoding), options)
        else:
            scans = file_format.read(path, options)
        if not scans.values.size or scans.values.shape[1] != len(scans.bands):
            raise ValueError("it holds no complete spectrum.")
        if not (np.isfinite(scans.bands).all() and scans.bands.min() > 0):
            raise ValueError("its axis is damaged: it holds values that are no wavelengths.")
        if isinstance(file_format, _Format) and file_format not in (_TABLE, _WORKBOOK, _ENVI_LIBRARY):
            check_zero_fill(path, scans)
    return scans


def detect_stored_format(path: Path, head: bytes) -> StoredFormat | None:
    if path.suffix.lower() in R_SUFFIXES and head:
        return _R_FILE
    if head.startswith(b"MATLAB ") and b"MAT-file" in head:
        return _MATLAB_FILE
    if head.startswith(b"PAR1") and b"\0" in head:
        return _PARQUET_FILE
    if path.suffix.lower() == ".mat" and b"\0" in head[:4]:
        raise NotSpectra("it is no MATLAB file of version 5 to 7. Save it in MATLAB with save(file, '-v7').")
    return None


def read_head(path: Path) -> bytes:
    """The first bytes of a file, unless the file is too large to read."""
    with open(path, "rb", buffering=0) as stream:
        head = stream.read(_HEAD_BYTES)
        size = stream.seek(0, os.SEEK_END)
    if size > MAX_FILE_BYTES:
        raise ValueError(
            f"its {size / GIGABYTE:.0f} GB are over the limit of {MAX_FILE_BYTES // GIGABYTE} GB. "
            "Read it in parts."
        )
    return head


def _detect_format(path: Path) -> _Format | StoredFormat:
    head = read_head(path)
    suffix = path.suffix.lower()
    if not head:
        raise NotSpectra("it is empty.")
    stored_format = detect_stored_format(path, head)
    if stored_format:
        return stored_format
    if suffix == ".sli" or head.startswith(b"ENVI"):
        return _ENVI_LIBRARY
    for signature, file_format in _COMPILED_SIGNATURES.items():
        if signature.match(head):
            return file_format
    if suffix == ".spc" and _SPC_SIGNATURE.match(head):
        return _SPC
    if CONTAINER_SIGNATURE.match(head):
        if suffix not in _WORKBOOK_SUFFIXES and b"xl/" not in head:
            raise NotSpectra("it is an archive or a document, not spectra in a format that is known here.")
        return _WORKBOOK
    if envi.find_header(path):
        return _ENVI_LIBRARY
    return _TEXT_FORMATS.get(suffix, _TABLE)
