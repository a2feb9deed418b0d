"""How the package speaks: warnings, and lists and counts in messages."""

import difflib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any, Self, TypeVar

_PACKAGE_FOLDER = str(Path(__file__).parents[1])
_Message = TypeVar("_Message", bound=str)


class SpectraWarning(UserWarning):
    """Something was left out or is in doubt, but the work could go on.

    Examples
    --------
    >>> import warnings
    >>> import spectra as sp
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", sp.SpectraWarning)
    ...     means = sp.example().average_replicates()
    """


class NoteOnSamples(str):
    """A note that names samples. A model file that holds no ids takes `without_ids` instead."""

    without_ids: str

    def __new__(cls, text: str, without_ids: str = "") -> Self:
        note = super().__new__(cls, text)
        note.without_ids = without_ids
        return note


def note_on_samples(before: str, names: Iterable[Any], after: str, *, quote: bool = True) -> NoteOnSamples:
    """A sentence with a list of samples in its middle."""
    names = list(names)
    listed = format_list(names, 20, quote=quote)
    return NoteOnSamples(before + listed + after, before + format_count(len(names), "sample") + after)


def warn(message: _Message) -> _Message:
    """Warn at the user's own line, and hand the message back for a result's notes."""
    frame: FrameType = sys._getframe()
    level = 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame = frame.f_back
        level += 1
    warnings.warn(str(message), SpectraWarning, stacklevel=level)
    return message


@contextmanager
def suppress_warnings() -> Iterator[None]:
    """Hold back our warnings, where they would repeat what the user has been told."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SpectraWarning)
        yield


def quoted(item: Any) -> str:
    return repr(str(item)) if isinstance(item, str) else str(item)


def format_list(items: Iterable[Any], max_items: int = 6, *, quote: bool = True) -> str:
    """The first few items and a count of the rest."""
    items = list(items)
    show = quoted if quote else str
    text = ", ".join(show(item) for item in items[:max_items])
    if len(items) > max_items:
        text += f" and {len(items) - max_items:,} more"
    return text


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def unknown_column(name: Any, columns: Iterable[Any]) -> ValueError:
    by_lower_case = {str(column).casefold(): column for column in columns}
    if not by_lower_case:
        return ValueError(
            f"There is no column {name!r}: these spectra have no lab values. "
            "Join them with read(..., lab='lab.xlsx'), or pass the values as an array."
        )
    message = f"There is no column {name!r}. The columns are {format_list(by_lower_case.values(), 20)}."
    similar = difflib.get_close_matches(str(name).casefold(), by_lower_case, 1)
    if similar:
        message += f" Did you mean {by_lower_case[similar[0]]!r}?"
    return ValueError(message)
