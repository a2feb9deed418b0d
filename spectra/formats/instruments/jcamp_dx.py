"""JCAMP-DX files, through jcamp, which must be guarded: it misreads some files without raising."""

import contextlib
import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from spectra.bands.axis import unit_named
from spectra.formats.scans import ReadOptions, Scans, numbered_ids, parse_quantity
from spectra.formats.text import decode_file

_MAX_POINTS = 2_000_000
_COMMENT_OR_END_OF_FILE = re.compile(r"\$\$.*|\x1a")
_DECIMAL_COMMA_IN_HEADER = re.compile(r"(?im)^\s*##(FIRSTX|LASTX|DELTAX|[XY]FACTOR|FIRSTY)\s*=\s*-?\d+,\d")


def read(path: Path, options: ReadOptions) -> Scans:
    text, _ = decode_file(path, options.encoding)
    text = _COMMENT_OR_END_OF_FILE.sub("", text)
    parts = re.split(r"(?im)^\s*(?=##TITLE)", text)
    blocks = [_parse_block(part) for part in parts if re.search("(?i)##XY(DATA|POINTS)", part)]
    if not blocks:
        raise ValueError("it holds no XYDATA or XYPOINTS block.")

    results = _result_blocks(blocks)
    first = results[0]
    quantity, scale = _quantity_and_scale(first)
    for block in results:
        if _quantity_and_scale(block) != (quantity, scale) or not np.array_equal(block["x"], first["x"]):
            raise ValueError("its blocks differ in axis or quantity. Export them one by one.")

    x_label = str(first.get("xunits", ""))
    unit = unit_named(re.sub(r".*\((.*)\)", r"\1", x_label))  # As in "Wavelength (nm)".
    if unit is None and x_label:
        raise ValueError(f"its axis is in {x_label!r}, neither wavelength nor wavenumber.")
    columns = {
        "name": [str(block.get("title", "")).strip() for block in results],
        "instrument": str(first.get("spectrometer/data system", "")),
    }
    values = np.array([block["y"] for block in results])
    return Scans(values, first["x"], numbered_ids(path.stem, len(results)), unit, quantity, scale, columns)


def _quantity_and_scale(block: dict[str, Any]) -> tuple[str | None, float | None]:
    return parse_quantity(str(block.get("yunits", "")))


def _result_blocks(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Some exports add the dark and reference scans, which are no results."""
    if len(blocks) == 1:
        return blocks
    results = [block for block in blocks if _quantity_and_scale(block)[0] not in (None, "counts")]
    if not results:
        results = [block for block in blocks if re.search("(?i)processed", str(block.get("title")))]
    if not results:
        raise ValueError(f"it has {len(blocks)} blocks, and none says that it is the result. Export one.")
    return results


def _parse_block(text: str) -> dict[str, Any]:
    import jcamp

    if not re.search(r"(?im)^\s*##END", text):
        raise ValueError("it is cut short: a block has no ##END.")
    declared_counts = re.findall(r"(?i)##NPOINTS\s*=\s*(\d+)", text)
    if any(int(count) > _MAX_POINTS for count in declared_counts):
        raise ValueError(f"it declares more than {_MAX_POINTS:,} points.")
    if _DECIMAL_COMMA_IN_HEADER.search(text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)

    header, data = re.split(r"(?i)(?=##XY(?:DATA|POINTS))", text, maxsplit=1)
    # jcamp stumbles over free text that continues a numeric entry.
    entries = [line.strip() for line in header.splitlines() if re.match(r"\s*##.*=", line)]
    data = re.split(r"(?i)##END", data)[0]
    data_form, *data_lines = data.splitlines()
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        block = jcamp.read([*entries, data_form.replace(" ", ""), *data_lines])

    n_values = len(block["y"])
    if len(block["x"]) != n_values or block.get("npoints", n_values) != n_values:
        raise ValueError(f"it is cut short or damaged: it has {n_values} of {block.get('npoints')} points.")
    if "Y-Check" in printed.getvalue():
        raise ValueError("it is damaged: its own check values do not match.")
    return block
