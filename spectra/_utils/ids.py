"""What counts as a sample id."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

# The name of an index that only counts the rows of an array.
POSITION = "position"
# From the surest name to the least sure.
_ID_NAMES = (
    # "ID", "sample_id"
    r"(sample|soil|lab)?[\W_]*id",
    # "Sample", "Probe Nr.", "lab code"; "soil" and "lab" do not count alone.
    r"(sample|probe|muestra|amostra|échantillon|(soil|lab)(?=[\W_]*[nc]))"
    r"[\W_]*(name|code|no|nr|num|number|label)?\W*",
    # "id_field", "file name", "label"
    r"id[\W_].*|(file|spectrum|scan)?[\W_]*name|file|code|label|soil",
)
_SPACE_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")


def id_columns(names: Sequence[Any], sureness: int = 3) -> Iterator[Any]:
    """The names that could head sample ids, of the first `sureness` kinds, the surest first."""
    for pattern in _ID_NAMES[:sureness]:
        for name in names:
            if re.fullmatch(pattern, str(name).strip(), re.IGNORECASE):
                yield name


def id_column_among(names: Sequence[Any]) -> Any:
    """The name that most surely heads sample ids, or None."""
    return next(id_columns(names), None)


def id_key(name: Any) -> str:
    """What is left of a name without its letter case and spaces. "A1 1" is not "A11"."""
    words = str(name).casefold().split()
    return _SPACE_NOT_BETWEEN_DIGITS.sub("", " ".join(words))


def spelled_alike(names: Sequence[Any]) -> list[str]:
    """The names that differ from another only in case or spaces.

    Single letters, such as A and a, may be meant to differ, and are left out.
    """
    texts = [name for name in names if isinstance(name, str)]
    words = [text for text in texts if len(text) > 1 or text.isdigit()]
    n_spellings = Counter(id_key(word) for word in words)
    alike = [word for word in words if n_spellings[id_key(word)] > 1]
    return sorted(alike, key=id_key)


def has_ids(ids: pd.Index) -> bool:
    """Whether an index is anything but 0, 1, 2 …"""
    return not ids.equals(pd.RangeIndex(len(ids)))


def is_row_numbers(ids: pd.Index) -> bool:
    """Whether an index is what pandas numbers rows with, perhaps filtered or sorted since."""
    return ids.name in (None, POSITION) and ids.dtype.kind == "i"


def with_occurrence(ids: pd.Index) -> pd.MultiIndex:
    """Each id, and how often it came before."""
    rows_by_id = ids.to_series().groupby(level=0, dropna=False)
    return pd.MultiIndex.from_arrays([ids, rows_by_id.cumcount()])
