"""The numbers of a JCAMP-DX table, after McDonald and Wilks (1988), Applied Spectroscopy 42, 151.

Plain numbers are set apart by spaces or commas (AFFN), or only by their signs (PAC). In the compressed
forms, a letter stands for the sign and the first digit of a value (SQZ), of a difference from the value
before (DIF), or of a count of repeats (DUP).
"""

import math
import re
from typing import NamedTuple

import numpy as np

from spectra._utils.arrays import Array

_FIRST_DIGITS = "0 1 2 3 4 5 6 7 8 9 -1 -2 -3 -4 -5 -6 -7 -8 -9".split()  # noqa: SIM905
_SQZ = dict(zip("@ABCDEFGHIabcdefghi", _FIRST_DIGITS, strict=True))
_DIF = dict(zip("%JKLMNOPQRjklmnopqr", _FIRST_DIGITS, strict=True))
_DUP = dict(zip("STUVWXYZs", "123456789", strict=True))
_MISSING = "?"

_DECIMAL = r"[+-]?(?:\d+\.?\d*|\.\d+)"
_PLAIN_TOKEN = re.compile(rf"{_DECIMAL}(?:[eE][+-]?\d+)?|\?")
# Here E is a digit of SQZ, unless it follows a decimal point and has a sign.
_COMPRESSED_TOKEN = re.compile(rf"[+-]?\d*\.\d+[eE][+-]\d+|{_DECIMAL}|[@%A-Za-s]\d*\.?\d*|\?")
_SEPARATORS = " \t\n,;"


class _Line(NamedTuple):
    x: float
    values: list[float]
    ends_in_difference: bool


def decode_pairs(lines: list[str]) -> Array:
    """A table of the form (XY..XY), as (2, points)."""
    numbers = [_value(token) for line in lines for token in _tokens(line, _PLAIN_TOKEN)]
    if len(numbers) % 2:
        raise ValueError("it is cut short or damaged: an x has no y.")
    return np.reshape(numbers, (-1, 2)).T


def decode_runs(lines: list[str], n_points: int) -> tuple[Array, dict[int, float]]:
    """The values of a table of the form (X++(Y..Y)), and the x of each point that begins a line."""
    is_plain = not any(_leftover(line, _PLAIN_TOKEN) for line in lines)
    token_pattern = _PLAIN_TOKEN if is_plain else _COMPRESSED_TOKEN
    decoded = []
    n_decoded = 0
    for text in lines:
        # Each line may add one check value.
        room = n_points + len(lines) - n_decoded
        line = _decode_line(_tokens(text, token_pattern), room)
        if line.values:
            decoded.append(line)
            n_decoded += len(line.values)
    # Some programs write no check values, which shows in the count.
    return _join_lines(decoded, has_checks=n_decoded != n_points)


def _join_lines(lines: list[_Line], *, has_checks: bool) -> tuple[Array, dict[int, float]]:
    """After a line that ends in a difference, the next begins with the same value again: the Y check."""
    values: list[float] = []
    x_by_point = {}
    expects_check = False
    for line in lines:
        if expects_check:
            # Some programs close the table with a 0 in place of the last check.
            is_closing_zero = line is lines[-1] and line.values == [0]
            if not is_closing_zero and not math.isclose(line.values[0], values[-1], abs_tol=1e-9):
                raise ValueError(f"it is damaged: the check value at x = {line.x:.10g} does not match.")
            x_by_point[len(values) - 1] = line.x
            values += line.values[1:]
        else:
            x_by_point[len(values)] = line.x
            values += line.values
        expects_check = has_checks and line.ends_in_difference
    return np.array(values), x_by_point


def _decode_line(tokens: list[str], max_values: int) -> _Line:
    values: list[float] = []
    difference = None
    for token in tokens[1:]:
        letter = token[0]
        digits = token[1:]
        if (letter in _DIF or letter in _DUP) and not values:
            raise ValueError(f"it is damaged: the line at x = {tokens[0]} begins with no value.")
        if letter in _DIF:
            difference = float(_DIF[letter] + digits)
            values.append(values[-1] + difference)
        elif letter in _DUP:
            # The count includes the value or the difference that is repeated.
            n_repeats = int(float(_DUP[letter] + digits)) - 1
            if len(values) + n_repeats > max_values:
                raise ValueError("it is damaged: it has more points than it declares.")
            for _ in range(n_repeats):
                values.append(values[-1] + (difference or 0))
        else:
            difference = None
            values.append(_value(token))
    x = _value(tokens[0]) if tokens else math.nan
    return _Line(x, values, ends_in_difference=difference is not None)


def _tokens(line: str, pattern: re.Pattern[str]) -> list[str]:
    if _leftover(line, pattern):
        raise ValueError(f"it is damaged: the line {line[:40]!r} holds something other than numbers.")
    return pattern.findall(line)


def _leftover(line: str, pattern: re.Pattern[str]) -> str:
    return pattern.sub("", line).strip(_SEPARATORS)


def _value(token: str) -> float:
    if token == _MISSING:
        return math.nan
    if token[0] in _SQZ:
        return float(_SQZ[token[0]] + token[1:])
    return float(token)
