"""Write a linear model out as text that reproduces its predictions."""

import numpy as np

from spectra._utils.arrays import Array


def write_equation(name: str, intercept: float, coef: Array, symbols: list[str], columns: Array) -> str:
    """Use the fewest digits that reproduce the fitted values to a ten-millionth of their spread."""
    exact = np.append(intercept, coef)
    tolerance = 1e-7 * (np.std(columns @ coef) or abs(intercept))
    for digits in range(4, 18):
        texts = [f"{number:.{digits}g}" for number in exact]
        error = np.array(texts, float) - exact
        if np.abs(error[0] + columns @ error[1:]).max() <= tolerance:
            break
    terms = (
        f" {'-' if text[0] == '-' else '+'} {text.lstrip('-')}*{symbol}"
        for text, symbol in zip(texts[1:], symbols, strict=True)
    )
    return f"{name} = {texts[0]}{''.join(terms)}"
