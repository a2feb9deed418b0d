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
    r"(sample|soil|lab)?[\W_]*id",
    r"(sample|probe|muestra|amostra|échantillon|(soil|lab)(?=[\W_]*[nc]))"
    r"[\W_]*(name|code|no|nr|num|number|label)?\W*",
    r"id[\W_].*|(file|spectrum|scan)?[\W_]*name|file|code|label|soil",
)


def id_columns(names: Sequence[Any], sureness: int = 3) -> Iterator[Any]:
    """The names that could head sample ids, of the first `sureness` kinds."""
    forms = _ID_NAMES[:sureness]
    return (name for form in forms for name in names if re.fullmatch(form, str(name).strip(), re.I))


def id_column_among(names: Sequence[Any]) -> Any:
    return next(id_columns(names), None)


def id_key(name: Any) -> str:
    """What is left of a name without its letter case and spaces. "A1 1" is not "A11"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(str(name).casefold().split()))


def spelled_alike(names: Sequence[Any]) -> list[str]:
    """The names that differ from another only in case or spaces.

    Single letters, such as A and a, may mean to.
    """
    words = [name for name in names if isinstance(name, str) and (len(name) > 1 or name.isdigit())]
    counts = Counter(map(id_key, words))
    return sorted((word for word in words if counts[id_key(word)] > 1), key=id_key)


def has_ids(ids: pd.Index) -> bool:
    return not ids.equals(pd.RangeIndex(len(ids)))


def is_row_numbers(ids: pd.Index) -> bool:
    """Whether an index is what pandas numbers rows with, perhaps filtered or sorted since."""
    return ids.name in (None, POSITION) and ids.dtype.kind == "i"


def with_occurrence(ids: pd.Index) -> pd.MultiIndex:
    """Each id, and how often it came before."""
    return pd.MultiIndex.from_arrays([ids, ids.to_series().groupby(level=0, dropna=False).cumcount()])
