"""R's .rds and .RData files. rdata parses them; its own conversion has no room for a matrix column."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra.formats.errors import NotSpectra
from spectra.formats.limits import check_unpacked_size
from spectra.formats.stored.objects import Group, Matrix

_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_UNPACKED_AT_ONCE = 2**22
_WORKSPACE_MARKS = (b"RDX2\n", b"RDX3\n")
_BINARY_MARK = b"X\n"
# How a string's flags state its encoding.
_LATIN1_FLAG = 1 << 2
_UTF8_FLAG = 1 << 3
_SECONDS_IN_A_DAY = 86_400


def read(path: Path, encoding: str | None) -> Group:
    try:
        from spectra.formats.stored.r_parser import parse
    except ImportError:
        raise ValueError("that needs the rdata package. Install it with: pip install rdata") from None

    data = _unpack(path)
    is_workspace = data.startswith(_WORKSPACE_MARKS)
    start = len(_WORKSPACE_MARKS[0]) if is_workspace else 0
    if not data.startswith(_BINARY_MARK, start):
        raise NotSpectra("it is not in R's usual binary form. Save it in R with saveRDS(x, file).")
    parsed = parse(memoryview(data)[start + len(_BINARY_MARK) :])
    del data

    converter = _Converter(encoding or parsed.extra.encoding)
    objects = _pairs(parsed.object) if is_workspace else {path.stem: parsed.object}
    workspace = Group()
    for name, r_object in objects.items():
        workspace.add(name, converter.convert(r_object))
    return workspace


def _unpack(path: Path) -> bytes:
    with path.open("rb") as stream:
        head = stream.read(max(map(len, _OPENERS)))
    opener = next((opener for mark, opener in _OPENERS.items() if head.startswith(mark)), open)
    # The size is declared nowhere, so it is counted before anything is kept.
    n_packed = path.stat().st_size
    with opener(path, "rb") as stream:
        while stream.read(_UNPACKED_AT_ONCE):
            check_unpacked_size(stream.tell(), n_packed)
        stream.seek(0)
        return stream.read()


def _pairs(pairlist: Any) -> dict[str, Any]:
    """The entries of a pairlist, in which R keeps a workspace and an object's attributes."""
    entries = {}
    while pairlist is not None and pairlist.info.type.name == "LIST":
        symbol = pairlist.tag.referenced_object or pairlist.tag
        name = symbol.value.value.decode(errors="replace")
        entries[name], pairlist = pairlist.value
    return entries


class _Converter:
    """Turns R's data into ours, and all else (functions, formulas, environments) into None."""

    def __init__(self, native_encoding: str | None) -> None:
        self.native_encoding = native_encoding

    def convert(self, r_object: Any) -> Any:
        kind = r_object.info.type.name
        attributes = _pairs(r_object.attributes)
        if kind == "VEC":
            return self._list(r_object.value, attributes)
        if kind == "S4":
            attributes.pop("class", None)
            return self._group(list(attributes), list(attributes.values()))
        if kind not in ("REAL", "INT", "LGL", "STR"):
            return None

        vector = self._vector(r_object, attributes)
        shape = attributes["dim"].value if "dim" in attributes else ()
        if len(shape) < 2:
            names = self._texts(attributes.get("names"))
            return vector if names is None else vector.set_axis(names)
        if len(shape) > 2:
            return None
        row_names = None
        column_names = None
        if "dimnames" in attributes:
            row_names, column_names = map(self._texts, attributes["dimnames"].value)
        return Matrix(vector.to_numpy().reshape(shape, order="F"), row_names, column_names)

    def _list(self, items: list[Any], attributes: dict[str, Any]) -> Group:
        group = self._group(self._texts(attributes.get("names")) or [""] * len(items), items)
        if "row.names" in attributes:
            group.is_table = True
            group.row_names = self._row_names(attributes["row.names"])
        return group

    def _row_names(self, r_object: Any) -> list[str] | None:
        if r_object.info.type.name == "STR":
            return self._texts(r_object)
        # R stores 1, 2, 3 … as NA and a count. Other numbers show how the rows were filtered or sorted.
        if np.ma.is_masked(r_object.value):
            return None
        return [str(number) for number in r_object.value]

    def _group(self, names: list[Any], items: list[Any]) -> Group:
        group = Group()
        for number, (name, item) in enumerate(zip(names, items, strict=True), start=1):
            group.add(name or f"[[{number}]]", self.convert(item))
        return group

    def _vector(self, r_object: Any, attributes: dict[str, Any]) -> pd.Series:
        if r_object.info.type.name == "STR":
            return pd.Series(self._texts(r_object))
        numbers = r_object.value
        if np.ma.is_masked(numbers):
            numbers = numbers.astype(float).filled(np.nan)
        vector = pd.Series(np.asarray(numbers), copy=False)

        classes = self._texts(attributes.get("class")) or []
        if "factor" in classes:
            levels = self._texts(attributes["levels"]) or []
            return vector.map(dict(enumerate(levels, start=1)))
        if "integer64" in classes:
            integers = pd.Series(numbers.view(np.int64), dtype="Int64")
            return integers.mask(integers == np.iinfo(np.int64).min)
        if "Date" in classes:
            return pd.to_datetime(vector.astype(float) * _SECONDS_IN_A_DAY, unit="s")
        if "POSIXct" in classes:
            return pd.to_datetime(vector, unit="s", utc=True).dt.tz_localize(None)
        return vector

    def _texts(self, r_object: Any) -> list[Any] | None:
        """The strings of a character vector, with None for NA. None for any other object."""
        if r_object is None or r_object.info.type.name != "STR":
            return None
        return [self._text(string) for string in r_object.value]

    def _text(self, string: Any) -> str | None:
        if string.value is None:
            return None
        if string.info.gp & _LATIN1_FLAG:
            return string.value.decode("latin-1")
        if string.info.gp & _UTF8_FLAG:
            return string.value.decode()
        return string.value.decode(self.native_encoding or "utf-8")
