"""Write a linear model out as text that reproduces its predictions."""

import numpy as np

from spectra._utils.arrays import Array

_MIN_DIGITS = 4
# Seventeen digits give back any float exactly.
_MAX_DIGITS = 17
# How far rounding may move a fitted value, as a share of the fitted values' standard deviation.
_TOLERANCE = 1e-7


def write_equation(name: str, intercept: float, coef: Array, symbols: list[str], columns: Array) -> str:
    """An equation such as "som = 0.5 + 0.8*clay". `columns` holds the training values of the symbols."""
    intercept_text, *slope_texts = _round_coefficients(intercept, coef, columns)
    equation = f"{name} = {intercept_text}"
    for slope, symbol in zip(slope_texts, symbols, strict=True):
        sign = "-" if slope.startswith("-") else "+"
        magnitude = slope.removeprefix("-")
        equation += f" {sign} {magnitude}*{symbol}"
    return equation


def _round_coefficients(intercept: float, coef: Array, columns: Array) -> list[str]:
    """The intercept and the slopes, with the fewest digits that reproduce the fitted values."""
    exact = np.append(intercept, coef)
    # Without slopes the fitted values have no spread, so the intercept sets the scale.
    scale = np.std(columns @ coef) or abs(intercept)
    for digits in range(_MIN_DIGITS, _MAX_DIGITS + 1):
        texts = [f"{number:.{digits}g}" for number in exact]
        coef_errors = np.array(texts, float) - exact
        fitted_errors = coef_errors[0] + columns @ coef_errors[1:]
        if np.abs(fitted_errors).max() <= _TOLERANCE * scale:
            break
    return texts
