"""How the package speaks: warnings, lists in messages and progress bars."""

import difflib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_PACKAGE = str(Path(__file__).parents[1])


class SpectraWarning(UserWarning):
    """Something was left out or is in doubt, but the work could go on."""


def warn(message: str) -> str:
    """Warn at the user's own line, and hand the message back for a result's notes."""
    frame: Any = sys._getframe()
    level = 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SpectraWarning, stacklevel=level)
    return message


@contextmanager
def suppress_warnings() -> Iterator[None]:
    """Hold back our warnings, where they would repeat what the user has been told."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SpectraWarning)
        yield


def quoted(item: Any) -> str:
    return repr(str(item)) if isinstance(item, str) else str(item)


def format_list(items: Iterable[Any], most: int = 6, *, quote: bool = True) -> str:
    """The first few items and a count of the rest."""
    items = list(items)
    shown = ", ".join(quoted(item) if quote else str(item) for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def unknown_column(name: Any, columns: Iterable[Any]) -> ValueError:
    known = {str(column).casefold(): column for column in columns}
    if not known:
        return ValueError(
            f"There is no column {name!r}: these spectra have no lab values. "
            "Join them with read(..., lab='lab.xlsx'), or pass the values as an array."
        )
    close = difflib.get_close_matches(str(name).casefold(), known, 1)
    hint = f" Did you mean {known[close[0]]!r}?" if close else ""
    return ValueError(
        f"There is no column {name!r}. The columns are {format_list(known.values(), 20)}.{hint}"
    )
