"""JCAMP-DX files: blocks of records such as "##NPOINTS= 3301", perhaps within a block that links them."""

import re
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list
from spectra.bands.axis import unit_named
from spectra.formats.instruments.jcamp_numbers import decode_pairs, decode_runs
from spectra.formats.roles import SAMPLE, role_of
from spectra.formats.scans import ReadOptions, Scans, numbered_ids, parse_quantity
from spectra.formats.text import decode_file

# The text of each record, by its label.
_Block = dict[str, str]

# Repeats let a few bytes stand for any number of points.
_MAX_POINTS_IN_BLOCK = 2_000_000
_MAX_POINTS_IN_FILE = 50_000_000
# Programs round the x that begins a line, and some give that of the point before.
_X_TOLERANCE_IN_STEPS = 2
_COMMENT_OR_END_OF_FILE = re.compile(r"\$\$.*|\x1a")
_IGNORED_IN_LABELS = re.compile(r"[\s/_-]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_AXIS_AND_SCALE_LABELS = ("FIRSTX", "LASTX", "DELTAX", "XFACTOR", "YFACTOR", "FIRSTY")


def read(path: Path, options: ReadOptions) -> Scans:
    text, _ = decode_file(path, options.encoding)
    blocks = [block for block in _split_blocks(text) if _table(block)]
    if not blocks:
        raise ValueError("it holds no XYDATA or XYPOINTS block. Export the spectrum in one of those forms.")
    results = _result_blocks(blocks)
    _check_declared_points(results)

    first = results[0]
    decoded = [_decode_block(block) for block in results]
    bands, _ = decoded[0]
    for block, (block_bands, _) in zip(results, decoded, strict=True):
        if _quantity_and_scale(block) != _quantity_and_scale(first) or not np.array_equal(block_bands, bands):
            raise ValueError("its blocks differ in axis or quantity. Export them one by one.")

    values = np.array([block_values for _, block_values in decoded])
    ids = numbered_ids(path.stem, len(results))
    scans = Scans(values, bands, ids, _unit(first), *_quantity_and_scale(first))
    scans.columns["name"] = [block["TITLE"] for block in results]
    scans.columns["instrument"] = first.get("SPECTROMETERDATASYSTEM", "")
    left_out = [block["TITLE"] for block in blocks if block not in results]
    if left_out:
        scans.notes = (f"Left out, as they are no samples: the blocks {format_list(left_out)}.",)
    return scans


def _split_blocks(text: str) -> list[_Block]:
    """A block runs from ##TITLE to ##END, and may hold other blocks."""
    text = _COMMENT_OR_END_OF_FILE.sub("", "\n".join(text.splitlines()))
    blocks: list[_Block] = []
    open_blocks: list[_Block] = []
    for record in re.split(r"(?m)^[^\w\n#]*##", text)[1:]:
        label, _, content = record.partition("=")
        label = _IGNORED_IN_LABELS.sub("", label).upper()
        if label == "TITLE":
            blocks.append({})
            open_blocks.append(blocks[-1])
        if not open_blocks:
            continue
        if label == "END":
            open_blocks.pop()
        elif label in ("XYDATA", "XYPOINTS") and label in open_blocks[-1]:
            raise ValueError("one of its blocks holds several tables. Export the spectra one by one.")
        else:
            open_blocks[-1][label] = content.strip()

    # Some programs never close the linking block. Then its count shows whether the file is whole.
    for block in open_blocks:
        is_whole_link = "BLOCKS" in block and len(blocks) > _number(block, "BLOCKS")
        if not is_whole_link:
            raise ValueError("it is cut short: a block has no ##END.")
    return blocks


def _table(block: _Block) -> str:
    return block.get("XYDATA") or block.get("XYPOINTS", "")


def _result_blocks(blocks: list[_Block]) -> list[_Block]:
    """Some exports add the dark, the reference and the raw counts, which are no results."""
    if len(blocks) == 1:
        return blocks
    samples = [block for block in blocks if role_of(block["TITLE"]) == SAMPLE]
    if not samples:
        titles = format_list([block["TITLE"] for block in blocks])
        raise ValueError(f"none of its blocks ({titles}) is a sample. Export the processed spectrum.")
    ratios = [block for block in samples if _quantity_and_scale(block)[0] not in (None, "counts")]
    results = ratios or samples
    # Beside a processed spectrum, "Sample" heads the counts that it came from.
    processed = [block for block in results if re.search(r"(?i)\bprocessed", block["TITLE"])]
    return processed or results


def _check_declared_points(blocks: list[_Block]) -> None:
    counts = [abs(_number(block, "NPOINTS", default=0)) for block in blocks]
    if max(counts) > _MAX_POINTS_IN_BLOCK or sum(counts) > _MAX_POINTS_IN_FILE:
        raise ValueError(
            f"it declares more than {_MAX_POINTS_IN_BLOCK:,} points in a spectrum, or "
            f"{_MAX_POINTS_IN_FILE:,} in all. Export it in parts."
        )


def _decode_block(block: _Block) -> tuple[Array, Array]:
    """The bands and the values."""
    table = _table(block)
    has_decimal_commas = any(_DECIMAL_COMMA.search(block.get(label, "")) for label in _AXIS_AND_SCALE_LABELS)
    if has_decimal_commas:
        table = _DECIMAL_COMMA.sub(".", table)
    form, *lines = table.splitlines()
    form = form.replace(" ", "").upper()

    if form.startswith("(X++("):
        values, x_by_point = decode_runs(lines, int(_number(block, "NPOINTS")))
        _check_count(block, len(values))
        bands = _axis_of_runs(block, len(values), x_by_point)
    elif form in ("(XY..XY)", "(XY)"):
        x, values = decode_pairs(lines)
        _check_count(block, len(values))
        bands = x * _number(block, "XFACTOR", default=1)
    else:
        raise ValueError(f"its table has the form {form[:20]}. Export it as (X++(Y..Y)) or (XY..XY).")
    return bands, values * _number(block, "YFACTOR", default=1)


def _check_count(block: _Block, n_values: int) -> None:
    n_declared = _number(block, "NPOINTS", default=n_values)
    if n_values != n_declared or not n_values:
        raise ValueError(f"it is cut short or damaged: it has {n_values} of {n_declared:.0f} points.")


def _axis_of_runs(block: _Block, n_points: int, x_by_point: dict[int, float]) -> Array:
    """Even steps from FIRSTX to LASTX, which the x at the start of each line must bear out."""
    bands, step = np.linspace(_number(block, "FIRSTX"), _number(block, "LASTX"), n_points, retstep=True)
    x_factor = _number(block, "XFACTOR", default=1)
    listed = np.array(list(x_by_point.values())) * x_factor
    misfit = np.abs(listed - bands[list(x_by_point)])

    # An uneven axis can be written with one point a line.
    lists_every_point = len(listed) == n_points and len(np.unique(listed)) == n_points
    tolerance = _X_TOLERANCE_IN_STEPS * abs(step) + abs(x_factor)
    if lists_every_point and misfit[[0, -1]].max() <= tolerance and misfit.max() > abs(step) / 2:
        return listed
    if misfit.max() > tolerance:
        raise ValueError(
            f"it is damaged: the line at x = {listed[misfit.argmax()]:g} does not fit even steps from "
            f"{bands[0]:g} to {bands[-1]:g}. Export it as (XY..XY)."
        )
    return bands


def _number(block: _Block, label: str, default: float | None = None) -> float:
    """The number that begins a record. Free text may follow it."""
    found = _NUMBER.match(block.get(label, ""))
    if found:
        return float(found[0].replace(",", "."))
    if default is None or block.get(label):
        raise ValueError(f"it is damaged: ##{label} gives no number.")
    return default


def _unit(block: _Block) -> str | None:
    label = block.get("XUNITS", "")
    unit = unit_named(re.sub(r".*\((.*)\)", r"\1", label))  # As in "Wavelength (nm)".
    if unit is None and label:
        raise ValueError(f"its axis is in {label!r}, neither wavelength nor wavenumber.")
    return unit


def _quantity_and_scale(block: _Block) -> tuple[str | None, float | None]:
    return parse_quantity(block.get("YUNITS", ""))
