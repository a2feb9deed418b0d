"""Progress bars."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Show a bar once the work has taken two seconds."""
    if isinstance(items, list) and len(items) < 2:
        return items
    return tqdm(items, desc=what, total=total, delay=2, leave=False)
