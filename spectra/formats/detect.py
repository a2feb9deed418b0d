"""Know a file's format by its content, and read it with one kind of error."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from spectra.formats import envi
from spectra.formats.instruments import asd, field_text, foss, jcamp_dx, opus, perkin_elmer, spa, spc
from spectra.formats.scans import LARGEST_FILE, MissingFile, NotSpectra, Options, ReadError, Scans
from spectra.formats.tables.reader import read_text, read_workbook

Reader = Callable[[Path, Options], Scans]
WORKBOOK = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
# Each pattern is matched at the start of a file.
_FORMATS: list[tuple[str, bytes, Reader]] = [
    ("an ASD file", rb"(ASD|as[d2-9])(?=.{0,480}\0)", asd.read),
    ("a Bruker OPUS file", rb"\n\n\xfe\xfe", opus.read),
    ("an OMNIC file", rb"Spectral Data File", spa.read),
    ("a PerkinElmer file", rb"PEPE", perkin_elmer.read_blocks),
    ("a PerkinElmer file", rb"PE (IR|UV) ", perkin_elmer.read_text_header),
    ("a JCAMP-DX file", rb"\W{0,9}##TITLE\s*=", jcamp_dx.read),
    ("an SVC file", rb"\W{0,9}/\*\*\*.{0,40}SIG Data|///GER SIG", field_text.read_sig),
    ("a Spectral Evolution file", rb"\W{0,3}Comment:.{0,300}\nVersion:", field_text.read_sed),
    ("a FOSS file", rb"[\x01\x02]\0.{6}[\0-\x20]\0", foss.read),
    ("a Galactic SPC file", rb".[KM](?=.{0,30}\0)", spc.read),
]
_PATTERNS = [(name, re.compile(pattern, re.DOTALL), reader) for name, pattern, reader in _FORMATS]
# A file with such a suffix is meant to hold spectra: if it does not, it is damaged, not stray.
_INSTRUMENT_SUFFIX = re.compile(r"(?i)\.(asd|sco|sed|sig|spc|spa|sp|jdx|dx|jcm|dpt|nir|cal|sli|\d+)")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")


@contextmanager
def reading(path: Path | str, form: str = "") -> Iterator[None]:
    """Whatever a damaged file sets off in a parser becomes a ReadError that names the file."""
    start = f"'{path}' cannot be read{form and f' as {form}'}: "
    try:
        with np.errstate(all="ignore"):
            yield
    except FileNotFoundError:
        raise MissingFile(f"There is no file '{path}'. The current folder is '{Path.cwd()}'.") from None
    except NotSpectra as error:
        kind = ReadError if _INSTRUMENT_SUFFIX.fullmatch(Path(path).suffix) else NotSpectra
        raise kind(start + str(error)) from None
    except UnicodeError as error:
        raise ReadError(f"{start}its text does not decode ({error}). Give another encoding=.") from None
    except (KeyboardInterrupt, SystemExit, Warning):
        raise
    except BaseException as error:  # The Excel reader's panics are no Exceptions.
        plain = type(error) is ValueError or isinstance(error, OSError)
        raise ReadError(
            start + (str(error) if plain else f"it is damaged ({type(error).__name__}: {error}).")
        ) from error


def head_of(path: Path) -> bytes:
    with open(path, "rb", buffering=0) as stream:
        head, size = stream.read(512), stream.seek(0, os.SEEK_END)
    if size > LARGEST_FILE:
        raise ValueError(
            f"its {size / 2**30:.0f} GB are over the limit of {LARGEST_FILE // 2**30} GB. Read it in parts."
        )
    return head


def read_file(path: Path, options: Options) -> Scans:
    with reading(path):
        form, reader = _format_of(path)
    with reading(path, form):
        scans = reader(path, options)
        if not scans.values.size or scans.values.shape[1] != len(scans.bands):
            raise ValueError("it holds no complete spectrum.")
        if not (np.isfinite(scans.bands).all() and scans.bands.min() > 0):
            raise ValueError("its axis is damaged: it holds values that are no wavelengths.")
    return scans


def _format_of(path: Path) -> tuple[str, Reader]:
    head, suffix = head_of(path), path.suffix.lower()
    if not head:
        raise NotSpectra("it is empty.")
    if suffix == ".sli" or head.startswith(b"ENVI"):
        return "an ENVI library", envi.read_library
    for name, pattern, reader in _PATTERNS:
        if pattern.match(head) and (reader is not spc.read or suffix == ".spc"):
            return name, reader
    if WORKBOOK.match(head):
        if suffix not in _WORKBOOK_SUFFIXES and b"xl/" not in head:
            raise NotSpectra("it is an archive or a document, not spectra in a format that is known here.")
        return "a workbook", read_workbook
    if envi.header_of(path):
        return "an ENVI library", envi.read_library
    by_suffix = {
        ".sed": ("a Spectral Evolution file", field_text.read_sed),
        ".sig": ("an SVC file", field_text.read_sig),
    }
    return by_suffix.get(suffix, ("a table", read_text))
