"""Spectral Evolution .sed and SVC .sig: a header of keys and values, then columns of numbers."""

import re
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list
from spectra.formats.roles import AXIS, role_of
from spectra.formats.scans import ReadOptions, Scans, format_joins, parse_quantity
from spectra.formats.tables.grid import Grid
from spectra.formats.text import decode_file

_SED_RATIO_HEADING = re.compile(r"reflect|tgt\./ref|transm|absorb")
# These models reach past this wavelength, unless their spectra were resampled.
_FULL_RANGE_SVC = re.compile(r"HR-?(640|768|1024)")
_MIN_FULL_RANGE_END = 2490
# Steps that vary by less, in nm, are those of a resampled spectrum.
_EVEN_STEP_TOLERANCE = 0.01
_COMPARED_LINES = 20
# A reprocessed file lists its current state first, so only the first bracket counts.
_SIG_JOINS = re.compile(r"[^\[]*\[Overlap: Remove @ (\d+),(\d+)")


def read_sed(path: Path, options: ReadOptions) -> Scans:
    header, lines = _header_and_data(path, options, separator=":")
    by_heading = _sed_columns(lines)
    axis_heading = next((heading for heading in by_heading if role_of(heading) == AXIS), None)
    if axis_heading is None:
        raise ValueError(
            f"none of its columns ({format_list(by_heading)}) is 'Wvl'. Export it with wavelengths."
        )
    bands = by_heading.pop(axis_heading)
    if len(bands) != int(header.get("channels", len(bands))):
        raise ValueError(f"it is cut short: it has {len(bands)} of {header['channels']} channels.")

    values, quantity, scale = _sed_spectrum(by_heading)
    date = _target_part(header.get("date", ""))
    time = _target_part(header.get("time", ""))
    columns = {
        "time": f"{date} {time}".strip(),
        "instrument": header.get("instrument", ""),
        "comment": header.get("comment", ""),
    }
    return Scans(values[np.newaxis], bands, [path.stem], "nm", quantity, scale, columns).cut_overlaps()


def _sed_columns(lines: list[str]) -> dict[str, Array]:
    """The columns by lower-case heading, but for the one that numbers the channels."""
    headings = [heading.strip() for heading in lines[0].lower().split("\t") if heading.strip()]
    columns = _number_columns(lines[1:])
    if len(headings) != len(columns):
        raise ValueError(f"it is damaged: it has {len(headings)} headings for {len(columns)} columns.")
    pairs = zip(headings, columns, strict=True)
    return {heading: column for heading, column in pairs if not heading.startswith("chan")}


def _sed_spectrum(by_heading: dict[str, Array]) -> tuple[Array, str, float]:
    """The values, their quantity and their scale, from the best columns that the file has."""
    for heading, values in by_heading.items():
        # The vendor's own ratio includes its matching of the detectors.
        if _SED_RATIO_HEADING.search(heading):
            quantity, _ = parse_quantity(heading)
            scale = 100.0 if "%" in heading else 1.0
            return values, quantity or "reflectance", scale

    targets = [values for heading, values in by_heading.items() if "(target" in heading]
    references = [values for heading, values in by_heading.items() if "(ref" in heading]
    if targets and references:
        reference = np.where(references[0] != 0, references[0], np.nan)
        return targets[0] / reference, "reflectance", 1.0
    counts = targets or list(by_heading.values())
    return counts[-1], "counts", 1.0


def read_sig(path: Path, options: ReadOptions) -> Scans:
    header, lines = _header_and_data(path, options, separator="=")
    numbers = _number_columns(lines)
    if len(numbers) != 4:
        raise ValueError(f"it has {len(numbers)} columns, not wavelength, reference, target and reflectance.")
    bands, _, _, percent = numbers

    # The header gives no count of bands, so only the range shows whether the file is whole.
    instrument = header.get("instrument", "")
    is_native = len(bands) < 3 or np.ptp(np.diff(bands)) > _EVEN_STEP_TOLERANCE
    if is_native and _FULL_RANGE_SVC.search(instrument) and bands[-1] < _MIN_FULL_RANGE_END:
        raise ValueError(f"it is cut short: it ends at {bands[-1]:g} nm.")

    columns = {
        "time": _target_part(header.get("time", "")),
        "instrument": instrument,
        "comment": header.get("comm", ""),
    }
    joins = _SIG_JOINS.match(header.get("factors", ""))
    if joins:
        columns["joins"] = format_joins(map(float, joins.groups()))

    is_repeat = np.append(False, np.diff(bands) == 0)
    values = percent[np.newaxis, ~is_repeat]
    scans = Scans(values, bands[~is_repeat], [path.stem], "nm", "reflectance", scale=100.0, columns=columns)
    if is_repeat.any():
        repeated = format_list([f"{band:g}" for band in bands[is_repeat]], quote=False)
        scans.notes = (f"Where a wavelength is listed twice ({repeated} nm), the first value is kept.",)
    return scans.cut_overlaps()


def _header_and_data(path: Path, options: ReadOptions, separator: str) -> tuple[dict[str, str], list[str]]:
    """The header's values by lower-case key, and the lines below "Data:" or "data="."""
    text, _ = decode_file(path, options.encoding)
    _check_last_number(text)
    text = "\n".join(text.splitlines())
    parts = re.split(rf"(?im)^data{separator}\s*$", text, maxsplit=1)
    if len(parts) < 2 or not parts[1].strip():
        raise ValueError("it is cut short: no data follow its header.")
    header_text, data_text = parts

    header = {}
    for line in header_text.splitlines():
        key, _, value = line.partition(separator)
        header[key.strip().lower()] = value.strip()
    return header, data_text.strip().splitlines()


def _check_last_number(text: str) -> None:
    """A file that is cut within its last number has all its lines, but fewer decimals in that one."""
    if text[-1:].isspace():
        return
    last_cells = [line.split()[-1] for line in text.splitlines()[-_COMPARED_LINES:] if line.strip()]
    decimals = [len(cell.replace(",", ".").partition(".")[2]) for cell in last_cells]
    if len(set(decimals[:-1])) == 1 and decimals[-1] < decimals[0]:
        raise ValueError(f"it is cut short: it ends in the middle of a number ({last_cells[-1]!r}).")


def _number_columns(lines: list[str]) -> Array:
    """The numbers as (columns, lines)."""
    grid = Grid.from_lines(lines)
    rows = np.arange(len(grid.lines))
    width = len(grid.row(0))
    grid.require_width(rows, width)
    return grid.numbers(rows, np.arange(width)).T


def _target_part(pair: str) -> str:
    """Paired header values are the reference's, then the target's."""
    return pair.rpartition(",")[2].strip()
