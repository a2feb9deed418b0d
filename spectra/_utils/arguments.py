"""Checks of a caller's arguments."""

from collections.abc import Iterable
from typing import Any

from spectra._utils.messages import format_list


def check_choice(name: str, value: Any, choices: Iterable[Any]) -> None:
    choices = list(choices)
    if value not in choices:
        raise ValueError(f"{name}={value!r} is not known. Choose from {format_list(choices, 20)}.")


def check_count(name: str, value: Any, least: int = 1) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise ValueError(f"{name} must be a whole number of {least} or more, but is {value!r}.")


def check_share(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise ValueError(f"{name} must lie between 0 and 1, but is {value!r}.")
