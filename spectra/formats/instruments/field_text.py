"""Spectral Evolution .sed and SVC .sig: a header of keys and values, then columns of numbers."""

import re
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra.formats.scans import Options, Scans, joins_text, quantity_in
from spectra.formats.tables.grid import Grid, text_of


def _split(path: Path, options: Options, mark: str) -> tuple[dict[str, str], list[str]]:
    text = "\n".join(text_of(path, options.encoding)[0].splitlines())
    parts = re.split(rf"(?im)^data{mark}\s*$", text, maxsplit=1)
    if len(parts) < 2 or not parts[1].strip():
        raise ValueError("it is cut short: no data follow its header.")
    pairs = (line.partition(mark) for line in parts[0].splitlines())
    return {key.strip().lower(): value.strip() for key, _, value in pairs}, parts[1].strip().splitlines()


def _columns(lines: list[str]) -> Array:
    grid = Grid.of_lines(lines)
    rows, width = np.arange(len(grid.lines)), len(grid.row(0))
    grid.require_width(rows, width)
    return grid.numbers(rows, np.arange(width)).T


def _of_target(pair: str) -> str:
    """Paired header values are the reference's, then the target's."""
    return pair.rpartition(",")[2].strip()


def read_sed(path: Path, options: Options) -> Scans:
    header, lines = _split(path, options, ":")
    headings, (bands, *columns) = lines[0].lower().split("\t")[1:], _columns(lines[1:])
    if len(bands) != int(header.get("channels", len(bands))):
        raise ValueError(f"it is cut short: it has {len(bands)} of {header['channels']} channels.")
    named = dict(zip(filter(str.strip, headings), columns, strict=True))
    ratio = next((name for name in named if re.search(r"reflect|tgt\./ref|transm|absorb", name)), None)
    target, reference = (next((named[n] for n in named if word in n), None) for word in ("(target", "(ref"))
    quantity, scale = "reflectance", 1.0
    if ratio:
        # The vendor's own column includes its matching of the detectors.
        values, scale = named[ratio], 100.0 if "%" in ratio else 1.0
        quantity = quantity_in(ratio)[0] or quantity
    elif target is not None and reference is not None:
        values = target / np.where(reference != 0, reference, np.nan)
    else:
        values, quantity = columns[-1], "counts"
    time = " ".join(_of_target(header.get(key, "")) for key in ("date", "time")).strip()
    about = {"time": time, "instrument": header.get("instrument", ""), "comment": header.get("comment", "")}
    return Scans(values[None], bands, [path.stem], "nm", quantity, scale, about).cut_overlaps()


def read_sig(path: Path, options: Options) -> Scans:
    header, lines = _split(path, options, "=")
    columns, instrument = _columns(lines), header.get("instrument", "")
    if len(columns) != 4:
        raise ValueError(f"it has {len(columns)} columns, not wavelength, reference, target and reflectance.")
    bands = columns[0]
    # The header gives no count, but these models reach 2500 nm unless they were resampled.
    native = len(bands) < 3 or np.ptp(np.diff(bands)) > 0.01
    if native and re.search(r"HR-?(640|768|1024)", instrument) and bands[-1] < 2490:
        raise ValueError(f"it is cut short: it ends at {bands[-1]:g} nm.")
    about = {"time": _of_target(header.get("time", "")), "instrument": instrument}
    about["comment"] = header.get("comm", "")
    # A reprocessed file lists its current state first.
    if cuts := re.match(r"[^\[]*\[Overlap: Remove @ (\d+),(\d+)", header.get("factors", "")):
        about["joins"] = joins_text(map(float, cuts.groups()))
    repeated = np.append(False, np.diff(bands) == 0)
    values = columns[3][None, ~repeated]
    return Scans(values, bands[~repeated], [path.stem], "nm", "reflectance", 100.0, about).cut_overlaps()
