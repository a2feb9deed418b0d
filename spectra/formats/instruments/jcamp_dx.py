"""JCAMP-DX files, through jcamp, which must be guarded: it misreads some files without raising."""

import contextlib
import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from spectra.bands.axis import unit_named
from spectra.formats.scans import Options, Scans, numbered, quantity_in
from spectra.formats.tables.grid import text_of

_MOST_POINTS = 2_000_000


def read(path: Path, options: Options) -> Scans:
    text = re.sub(r"\$\$.*|\x1a", "", text_of(path, options.encoding)[0])
    parts = [
        part for part in re.split(r"(?im)^\s*(?=##TITLE)", text) if re.search("(?i)##XY(DATA|POINTS)", part)
    ]
    blocks = [_block(part) for part in parts]
    if not blocks:
        raise ValueError("it holds no XYDATA or XYPOINTS block.")
    # Some exports add the dark and reference scans, which are no results.
    stated = [quantity_in(str(block.get("yunits", ""))) for block in blocks]
    results = [n for n, (quantity, _) in enumerate(stated) if quantity not in (None, "counts")]
    if not results and len(blocks) > 1:
        results = [n for n, block in enumerate(blocks) if re.search("(?i)processed", str(block.get("title")))]
        if not results:
            raise ValueError(f"it has {len(blocks)} blocks, and none says that it is the result. Export one.")
    results = results or [0]
    first = blocks[results[0]]
    if any(
        stated[n] != stated[results[0]] or not np.array_equal(blocks[n]["x"], first["x"]) for n in results
    ):
        raise ValueError("its blocks differ in axis or quantity. Export them one by one.")
    x_units = str(first.get("xunits", ""))
    unit = unit_named(re.sub(r".*\((.*)\)", r"\1", x_units))
    if unit is None and x_units:
        raise ValueError(f"its axis is in {x_units!r}, neither wavelength nor wavenumber.")
    columns = {
        "name": [str(blocks[n].get("title", "")).strip() for n in results],
        "instrument": str(first.get("spectrometer/data system", "")),
    }
    values = np.array([blocks[n]["y"] for n in results])
    return Scans(values, first["x"], numbered(path.stem, len(results)), unit, *stated[results[0]], columns)


def _block(text: str) -> Any:
    import jcamp

    if not re.search(r"(?im)^\s*##END", text):
        raise ValueError("it is cut short: a block has no ##END.")
    if any(int(count) > _MOST_POINTS for count in re.findall(r"(?i)##NPOINTS\s*=\s*(\d+)", text)):
        raise ValueError(f"it declares more than {_MOST_POINTS:,} points.")
    if re.search(r"(?im)^\s*##(FIRSTX|LASTX|DELTAX|[XY]FACTOR|FIRSTY)\s*=\s*-?\d+,\d", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    head, data = re.split(r"(?i)(?=##XY(?:DATA|POINTS))", text, maxsplit=1)
    # jcamp stumbles over free text that continues a numeric entry.
    lines = [line.strip() for line in head.splitlines() if re.match(r"\s*##.*=", line)]
    form, *rows = re.split(r"(?i)##END", data)[0].splitlines()
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        block = jcamp.read([*lines, form.replace(" ", ""), *rows])
    found = len(block["y"])
    if not len(block["x"]) == found == block.get("npoints", found):
        raise ValueError(f"it is cut short or damaged: it has {found} of {block.get('npoints')} points.")
    if "Y-Check" in printed.getvalue():
        raise ValueError("it is damaged: its own check values do not match.")
    return block
