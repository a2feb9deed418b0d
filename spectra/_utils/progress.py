"""Progress bars."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
_SECONDS_BEFORE_SHOWING = 2


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Show a bar once the work has taken two seconds."""
    has_no_steps_to_show = isinstance(items, list) and len(items) < 2
    if has_no_steps_to_show:
        return items
    return tqdm(items, desc=what, total=total, delay=_SECONDS_BEFORE_SHOWING, leave=False)
