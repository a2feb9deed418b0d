"""What a table says of its unit, quantity and scale: in a title, a corner cell, a unit row or a header."""

import re
from typing import NamedTuple

from spectra._utils.messages import format_list, warn
from spectra.bands.axis import unit_named
from spectra.bands.quantities import LARGEST_FRACTION, median_level
from spectra.formats.roles import REFERENCE, names_an_axis, role_of
from spectra.formats.scans import Scans, format_joins, parse_quantity
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import NO_HEADER, Layout

EXPORT_SUFFIXES = re.compile(r"(?i)(\.(asd|sco|ref|sed|sig|txt|dpt|csv|gz|tsv))+$")
_SETTING = r"(?im)^\W*(?:{})\s*[:= ]\W*?([\w%].*)$"
_AXIS_SETTING = re.compile(_SETTING.format(r"x[ _-]?(?:units?|axis)|abscissa"))
_VALUE_SETTING = re.compile(_SETTING.format(r"y[ _-]?(?:units?|axis|mode)|ordinate|quantity|data ?type"))
# A title such as "Reflectance study 2019" names a project, whose file may well hold absorbance.
_LONE_QUANTITY = re.compile(r"(?im)^\W*((?:reflect|absorb|transmitt)ance(?: spectr\w+)?(?: ?[(\[%].*)?)$")
_BAND_COUNT = re.compile(r"(?im)^\W*(?:(?:number of (?:x values|points|bands|pixels)|npoints)\D*)(\d+)$")
# Even in percent, no reflectance is as large as this.
_MAX_PERCENT = 150
# Derivatives per nm are smaller than this, and no surface is as dark.
_MIN_REFLECTANCE = 0.01
_ROUND_WAVELENGTH_STEP = 50
# A soil's absorbance is far higher in the blue than elsewhere. A grey panel may slope a little that way.
_END_OF_BLUE_NM = 500
_MIN_BLUE_RATIO = 1.3


class Statement(NamedTuple):
    unit: str | None
    quantity: str | None
    scale: float | None


def stated_quantity(label: str) -> tuple[str | None, float | None]:
    """The quantity and the scale in a label that could also be an id."""
    # A sample may be called "A" or "Ref 3", and a file "ref.asd".
    if (
        len(label) <= 1
        or EXPORT_SUFFIXES.search(label)
        or re.fullmatch(r"(?i)(ref|abs)\W+(\d+|no\W*)", label)
    ):
        return None, None
    return parse_quantity(re.sub(r"(?i)^y_axis:", "", label).strip("[]"))


def _stated_unit(label: str) -> str | None:
    """The last word that names a unit, as in "Wavelength (nm)"."""
    words = re.split(r"[\s_()\[\],:]|/(?!cm)", label)
    return next(filter(None, map(unit_named, reversed(words))), None)


def _titles(grid: Grid, layout: Layout) -> str:
    rows = range(layout.rows[0] if layout.rows else 0)
    return "\n".join(" ".join(grid.row(row)).strip() for row in rows if row != layout.header)


def title_statement(grid: Grid, layout: Layout) -> Statement:
    """What the lines above the data state. Where they disagree, they state nothing."""
    titles = _titles(grid, layout)
    units = set(map(_stated_unit, _AXIS_SETTING.findall(titles))) - {None}
    labels = _VALUE_SETTING.findall(titles) + _LONE_QUANTITY.findall(titles)
    quantities = set(map(parse_quantity, labels)) - {(None, None)}
    unit = units.pop() if len(units) == 1 else None
    quantity, scale = quantities.pop() if len(quantities) == 1 else (None, None)
    return Statement(unit, quantity, scale)


def apply_statements(scans: Scans, grid: Grid, layout: Layout, labels: list[str]) -> None:
    """Fill in what the table states, the nearest statement first. `labels` stand beside the values."""
    title = title_statement(grid, layout)
    axis_labels = [layout.corner] if names_an_axis(layout.corner) else []
    if layout.kind == "columns" and layout.header != NO_HEADER:
        cells_below = grid.column(range(layout.header + 1, layout.rows[0]), layout.axis)
        axis_labels += filter(names_an_axis, cells_below)
    scans.unit = next(filter(None, [*map(_stated_unit, axis_labels), scans.unit, title.unit]), None)

    by_label = set(map(stated_quantity, labels))
    if len({quantity for quantity, _ in by_label if quantity}) > 1:
        different = format_list(dict.fromkeys(labels))
        raise ValueError(f"its spectra {different} hold different quantities. Keep those of one kind.")
    statements = [(scans.quantity, scans.scale)]
    if len(by_label) == 1:
        statements.insert(0, by_label.pop())
    if role_of(layout.corner) != REFERENCE:
        statements.append(stated_quantity(layout.corner))
    statements.append((title.quantity, title.scale))
    quantity, scale = next((stated for stated in statements if stated[0]), (None, None))
    scans.quantity = quantity
    scans.scale = scans.scale or scale

    titles = _titles(grid, layout)
    if re.search(r"ASD spectrum file|Text conversion of header file", titles):
        _apply_asd_header(scans, titles)
    if layout.kind == "columns":
        _compare_band_count(scans, titles, len(layout.rows))


def _compare_band_count(scans: Scans, titles: str, n_lines: int) -> None:
    counts = [titles] if titles.isdigit() else _BAND_COUNT.findall(titles)
    if len(counts) == 1 and int(counts[0]) > n_lines + 1:
        message = (
            f"{scans.ids[0]!r} may be cut short: its file announces {counts[0]} bands, but has {n_lines}."
        )
        scans.notes += (warn(message),)


def _apply_asd_header(scans: Scans, titles: str) -> None:
    scans.unit = "nm"
    joins = re.findall(r"Join between .* was (\d+) nm", titles)
    if joins:
        scans.columns["joins"] = format_joins(map(float, joins))
    serial = re.search(r"instrument number was\W+(\d+)", titles)
    if serial:
        scans.columns["instrument"] = f"ASD {serial[1]}"

    # A user may export a part of the range, but then ends it at a round number.
    last_band = scans.bands[-1]
    ends_oddly = last_band < 2500 and last_band % _ROUND_WAVELENGTH_STEP != 0
    if ends_oddly and re.search(r"xmax=\W*2500\b", titles):
        raise ValueError(f"it is cut short: it ends at {last_band:g} of 2500 nm.")

    # Every export calls itself raw data, so the size of the values must decide.
    level = median_level(scans.values)
    if "not compared to a white" in titles:
        scans.quantity = "counts" if level > LARGEST_FRACTION else "unknown"
    elif level > _MAX_PERCENT:
        scans.quantity = "counts"
    elif "is compared to a white" in titles and scans.quantity is None and _could_be_reflectance(scans):
        scans.quantity = "reflectance"


def _could_be_reflectance(scans: Scans) -> bool:
    """The program also exports log(1/R) and derivatives, under the same header."""
    level = median_level(scans.values)
    blue = scans.values[:, scans.bands < _END_OF_BLUE_NM]
    is_far_higher_in_blue = blue.size > 0 and median_level(blue) > _MIN_BLUE_RATIO * level
    return _MIN_REFLECTANCE < level <= LARGEST_FRACTION and not is_far_higher_in_blue
