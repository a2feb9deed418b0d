"""Turn a file, a folder, a pattern or a list into the scans of each file."""

import glob
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from spectra._utils.files import record_input
from spectra._utils.messages import format_count, format_list, warn
from spectra._utils.progress import progress
from spectra.formats import envi
from spectra.formats.archives import is_archive, unpack
from spectra.formats.detect import R_SUFFIXES, read_file
from spectra.formats.errors import MissingFile, NotSpectra, ReadError, reading
from spectra.formats.limits import check_size
from spectra.formats.scans import ReadOptions, Scans
from spectra.reading.stored_spectra import read_stored

# Hidden files, Office's lock files, and what is plainly no spectrum.
_STRAY = re.compile(r"(?i)(\.|~\$).*|.*\.(db|ini|jpe?g|png|tiff?|pdf|docx?|pptx?|html|py|r|ipynb|md|spectra)")
_WILDCARD = re.compile(r"[*?\[]")
_DIGITS = re.compile(r"(\d+)")
_MAX_LISTED_FILES = 20
# Beside other spectra, such files are mostly a backup of them, or a saved session.
_BUNDLE_SUFFIXES = (".zip", ".mat", *R_SUFFIXES)


class _Unpacked(NamedTuple):
    archive: Path
    folder: Path


def files_of(source: Any) -> list[tuple[Path, bool]]:
    """Each file, and whether the user named it."""
    if not isinstance(source, str | os.PathLike):
        _check_is_list(source)
        return [file for item in source for file in files_of(item)]

    path = Path(source).expanduser()
    if path.is_dir():
        files = list(path.iterdir())
    elif not path.exists() and _WILDCARD.search(str(path)):
        files = [Path(name) for name in glob.glob(str(path), recursive=True)]
        if not files:
            raise MissingFile(f"No file matches '{source}'. The current folder is '{Path.cwd()}'.")
    else:
        return [(path, True)]
    return [(file, False) for file in sorted(files, key=_natural_order)]


def _check_is_list(source: Any) -> None:
    is_array = hasattr(source, "shape")
    is_file_content = isinstance(source, bytes) or hasattr(source, "read")
    if is_array or is_file_content or not hasattr(source, "__iter__"):
        raise ValueError(
            "read takes a file name, a folder, a pattern, a list of those or a DataFrame, not "
            f"{type(source).__name__}. For an array, use Spectra(values, bands)."
        )


def _natural_order(path: Path) -> list[Any]:
    """scan2 before scan10."""
    parts: list[Any] = _DIGITS.split(str(path).casefold())
    # Every second part is a run of digits.
    parts[1::2] = map(int, parts[1::2])
    return parts


def read_files(
    source: Any, options: ReadOptions, lab: Any, skip_damaged: bool
) -> tuple[dict[Path, Scans], tuple[str, ...]]:
    """The scans of each file, and notes on the files that were left out."""
    lab_file = Path(lab).expanduser().resolve() if isinstance(lab, str | os.PathLike) else None
    files = dict(files_of(source))
    reader = _FileReader(options, lab_file, skip_damaged, is_single=list(files.values()) == [True])
    reader.read_all(files)
    if not reader.scans_by_file:
        raise _nothing_found_error(source, reader.passed_over, reader.damage_messages)

    _label_by_file(reader.scans_by_file)
    notes = _notes_on_left_out(reader.passed_over, reader.damage_messages)
    if reader.unopened:
        names = format_list(reader.unopened, _MAX_LISTED_FILES)
        notes += (f"Not opened, since they may repeat the other files: {names}. To read one, name it.",)
    return reader.scans_by_file, notes


@dataclass
class _FileReader:
    """Gathers the scans of files. A file in an archive goes by a path such as scans.zip/A1.asd."""

    options: ReadOptions
    lab_file: Path | None
    skip_damaged: bool
    is_single: bool
    scans_by_file: dict[Path, Scans] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)
    unopened: list[str] = field(default_factory=list)
    damage_messages: list[str] = field(default_factory=list)
    n_spectra: int = 0

    def read_all(self, files: dict[Path, bool], unpacked: _Unpacked | None = None) -> None:
        """`files` says of each whether the user named it."""
        n_before = self.n_spectra
        bundles = []
        for path, is_named in progress(files.items(), "Files"):
            suffix = path.suffix.lower()
            if suffix == ".hdr" and envi.find_data(path) in files:
                continue
            if not is_named and _is_stray(path, self.lab_file):
                self.passed_over.append(f"{path.name}/" if path.is_dir() else path.name)
            elif not is_named and suffix in _BUNDLE_SUFFIXES:
                bundles.append(path)
            else:
                self._read_or_skip(path, is_named, unpacked)

        if self.n_spectra > n_before:
            self.unopened += [path.name for path in bundles]
        else:
            for path in bundles:
                self._read_or_skip(path, False, unpacked)

    def _read_or_skip(self, path: Path, is_named: bool, unpacked: _Unpacked | None) -> None:
        if is_archive(path):
            self._read_archive(path, is_named)
            return
        try:
            scans = read_file(path, self.options, read_stored)
        except ReadError as error:
            self._skip_or_raise(error, path, is_named, unpacked)
            return
        if unpacked:
            path = unpacked.archive / path.relative_to(unpacked.folder)
        else:
            record_input(path)
        self.scans_by_file[path] = scans
        self.n_spectra += len(scans.values)
        check_size(self.n_spectra, len(scans.bands))

    def _read_archive(self, path: Path, is_named: bool) -> None:
        with TemporaryDirectory() as folder:
            try:
                with reading(path, "an archive"):
                    members = unpack(path, Path(folder))
            except ReadError as error:
                self._skip_or_raise(error, path, is_named, None)
                return
            record_input(path)
            files = dict.fromkeys(sorted(members, key=_natural_order), False)
            self.read_all(files, _Unpacked(path, Path(folder)))

    def _skip_or_raise(
        self, error: ReadError, path: Path, is_named: bool, unpacked: _Unpacked | None
    ) -> None:
        if is_named and self.is_single:
            raise error
        message = str(error)
        if unpacked:
            message = message.replace(str(unpacked.folder), str(unpacked.archive))
        if isinstance(error, NotSpectra) and not is_named:
            self.passed_over.append(path.name)
        elif self.skip_damaged:
            record_input(path)
            self.damage_messages.append(message)
        else:
            remedy = "To read the other files, use read(..., skip_damaged=True)."
            raise type(error)(f"{message} {remedy}") from None


def _is_stray(path: Path, lab_file: Path | None) -> bool:
    # The names are compared first, since resolving a path is slow.
    if lab_file is not None and path.name == lab_file.name and path.resolve() == lab_file:
        return True
    return _STRAY.fullmatch(path.name) is not None or not path.is_file()


def _label_by_file(scans_by_file: dict[Path, Scans]) -> None:
    """Record each scan's file, which also names it if its header, such as "Spectrum 1", is in other files."""
    n_files_with_header: Counter[str] = Counter()
    for scans in scans_by_file.values():
        if scans.file_ids:
            n_files_with_header.update(set(scans.ids))
    for path, scans in scans_by_file.items():
        if scans.file_ids and len(scans.ids) == 1 and n_files_with_header[scans.ids[0]] > 1:
            scans.ids = scans.file_ids
        if len(scans_by_file) > 1 or len(scans.values) == 1:
            scans.columns.setdefault("file", path.name)


def _nothing_found_error(source: Any, passed_over: list[str], damage_messages: list[str]) -> ReadError:
    sentences = [f"No spectra were found in '{source}'."]
    if passed_over:
        sentences.append(f"Passed over: {format_list(passed_over)}.")
    if any(name.endswith("/") for name in passed_over):
        sentences.append("To look into folders, use a pattern such as 'scans/**/*'.")
    if damage_messages:
        sentences.append(damage_messages[0])
    return ReadError(" ".join(sentences).strip())


def _notes_on_left_out(passed_over: list[str], damage_messages: list[str]) -> tuple[str, ...]:
    notes = []
    if passed_over:
        notes.append(f"Passed over, as holding no spectra: {format_list(passed_over, _MAX_LISTED_FILES)}.")
    if damage_messages:
        count = format_count(len(damage_messages), "damaged file")
        notes.append(warn(f"Left out {count}. {' '.join(damage_messages)}"))
    return tuple(notes)
