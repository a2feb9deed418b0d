"""Checks of a caller's arguments."""

from collections.abc import Iterable
from typing import Any

from spectra._utils.messages import format_list

_MAX_CHOICES_SHOWN = 20


def check_choice(name: str, value: Any, choices: Iterable[Any]) -> None:
    """Refuse a value that is not among the choices."""
    choices = list(choices)
    if value not in choices:
        shown = format_list(choices, _MAX_CHOICES_SHOWN)
        raise ValueError(f"{name}={value!r} is not known. Choose from {shown}.")


def check_count(name: str, value: Any, min_value: int = 1) -> None:
    """Refuse anything but a whole number of `min_value` or more."""
    # Python's and NumPy's integers have __index__; so do True and False.
    is_whole_number = hasattr(value, "__index__") and not isinstance(value, bool)
    if not is_whole_number or value < min_value:
        raise ValueError(f"{name} must be a whole number of {min_value} or more, but is {value!r}.")


def check_share(name: str, value: float) -> None:
    """Refuse a value that is not above 0 and below 1."""
    if not 0 < value < 1:
        raise ValueError(f"{name} must lie between 0 and 1, but is {value!r}.")
