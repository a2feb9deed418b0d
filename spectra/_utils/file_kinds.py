"""Know our own results by their content, and images and libraries whoever wrote them."""

import csv
import gzip
import re
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# The kinds of result, as in "an earlier ...".
MODEL = "model"
REPORT = "report"
FIGURE = "figure"
MAP = "map"
LIBRARY = "spectral library"
SPECTRA = "table of spectra"
PREDICTIONS = "table of predictions"
COMPARISON = "table of transforms"
LAB_LIST = "list for the laboratory"
MEANS = "table of means"

# What only our files hold.
MAP_LAYERS = ("prediction", "lower", "upper", "flag")
LIBRARY_KEY = "spectra quantity"
CONTENTS_ENTRY = "model.json"
FORMAT_NAME = "soil-spectra model"
_SPECTRA_COLUMNS = ["spectra_unit", "spectra_quantity"]
_PREDICTION_COLUMNS = ("prediction", "lower", "upper", "flagged", "reason")
_COMPARISON_COLUMNS = {"transform", "bands", "rmse_cv"}
_MEAN_COLUMNS = ["estimate", "lower", "upper", "n_scanned", "n_analysed"]
_MARK = re.compile(rb"Written by soil-spectra: ([a-z ]+)\.")

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_JPEG_2000_SIGNATURE = b"\0\0\0\x0cjP"
_ENVI_DATA_SUFFIXES = (".img", ".sli")
_WORKBOOK_PROPERTIES = "docProps/core.xml"
# Marks and header lines stand near a file's start.
_HEAD_BYTES = 2**16


def mark(kind: str) -> str:
    """The text for a workbook's properties, or for the metadata of a picture or a page."""
    return f"Written by soil-spectra: {kind}."


def table_kind(header: Sequence[Any]) -> str | None:
    """The kind of a table of ours, by its header line. Its first column may be the ids."""
    names = [str(name) for name in header]
    if _SPECTRA_COLUMNS in (names[:2], names[1:3]):
        return SPECTRA
    # With several targets, each one's name goes before these.
    endings = tuple(name.rpartition("_")[2] for name in names[1:])
    n_targets = len(endings) // len(_PREDICTION_COLUMNS)
    if n_targets and endings == _PREDICTION_COLUMNS * n_targets:
        return PREDICTIONS
    if _COMPARISON_COLUMNS.issubset(names):
        return COMPARISON
    if names[1:] == ["priority"]:
        return LAB_LIST
    if names[1:] == _MEAN_COLUMNS:
        return MEANS
    return None


def is_raster_or_library(path: Path) -> bool:
    """Whether a file is an image, an ENVI library, or the header of either."""
    if path.suffix.lower() in (".hdr", *_ENVI_DATA_SUFFIXES) or _envi_header_of(path):
        return True
    return read_start(path).startswith((*TIFF_SIGNATURES, _JPEG_2000_SIGNATURE))


def result_kind(path: Path) -> str | None:
    """The kind of result that a file is, or None if nothing shows that we wrote it."""
    try:
        head = read_start(path)
        if head.startswith(TIFF_SIGNATURES):
            return _tiff_kind(path)
        header = _envi_header_of(path)
        if header:
            return _envi_kind(header)
        if head.startswith(b"PK\x03\x04"):
            return _archive_kind(path)
        if head.startswith(b"PAR1"):
            return _parquet_kind(path)
        if head.lstrip().startswith((b"\x89PNG", b"<")):
            return _marked_kind(head)
        if head.startswith(b"\x1f\x8b"):
            with gzip.open(path) as stream:
                head = stream.read(_HEAD_BYTES)
        return _text_kind(head)
    except (OSError, EOFError, ImportError, RuntimeError, zipfile.BadZipFile, zlib.error, csv.Error):
        return None


def read_start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_HEAD_BYTES)


def _envi_header_of(path: Path) -> Path | None:
    if path.suffix.lower() == ".hdr":
        return path
    stems = [path]
    if path.suffix.lower() in (*_ENVI_DATA_SUFFIXES, ".dat", ".raw", ".bin", ".bsq", ".bil", ".bip"):
        stems.append(path.with_suffix(""))
    headers = [Path(f"{stem}{suffix}") for stem in stems for suffix in (".hdr", ".HDR")]
    return next(filter(Path.is_file, headers), None)


def _envi_kind(header: Path) -> str | None:
    text = header.read_bytes()
    if f"\n{LIBRARY_KEY} =".encode() in text:
        return LIBRARY
    layers = "bandnames={" + ",".join(MAP_LAYERS) + "}"
    without_spaces = b"".join(text.split())
    return MAP if layers.encode() in without_spaces else None


def _tiff_kind(path: Path) -> str | None:
    import rasterio

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with rasterio.open(path.resolve(), driver="GTiff") as raster:
            return MAP if raster.descriptions == MAP_LAYERS else None


def _archive_kind(path: Path) -> str | None:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if CONTENTS_ENTRY in names:
            with archive.open(CONTENTS_ENTRY) as stream:
                return MODEL if FORMAT_NAME.encode() in stream.read(_HEAD_BYTES) else None
        if _WORKBOOK_PROPERTIES not in names:
            return None
        with archive.open(_WORKBOOK_PROPERTIES) as stream:
            properties = stream.read(_HEAD_BYTES)
    # A workbook that was saved again may hold the user's own work by now.
    times = re.findall(rb"<dcterms:(?:created|modified)[^>]*>([^<]*)", properties)
    return _marked_kind(properties) if len(set(times)) == 1 else None


def _parquet_kind(path: Path) -> str | None:
    import polars as pl

    try:
        with path.open("rb") as stream:
            return table_kind(list(pl.read_parquet_schema(stream)))
    except pl.exceptions.PolarsError:
        return None


def _marked_kind(metadata: bytes) -> str | None:
    found = _MARK.search(metadata)
    return found[1].decode() if found else None


def _text_kind(head: bytes) -> str | None:
    first_line = head.partition(b"\n")[0].decode("utf-8-sig", errors="replace")
    delimiter = "\t" if "\t" in first_line else ","
    return table_kind(next(csv.reader([first_line], delimiter=delimiter), []))
