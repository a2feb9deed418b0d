"""Backward elimination, for one regression or for thousands at once."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.numerics.least_squares import SweptFits
from spectra.selection.terms.criteria import Criterion


def eliminate(
    stack: SweptFits,
    terms: list[Array],
    n: Any,
    criterion: Criterion,
    *,
    min_terms: int = 0,
    max_terms: int | None = None,
) -> list[tuple[Array, Array]]:
    """Drop from each fit its weakest term until none should go. Returns each round's terms (or -1) and SSEs.

    `n` is the number of samples, for all fits or for each. From `min_terms` to `max_terms` terms stay.
    """
    firsts, widths = [term[0] for term in terms], np.array([len(term) for term in terms])
    n, rounds = np.reshape(n, (-1, 1)), list[tuple[Array, Array]]()
    while len(terms):
        present = stack.active[:, firsts]
        sse, p, count = stack.sse[:, None], stack.active.sum(axis=1, keepdims=True), present.sum(axis=1)
        gains = criterion.gain(sse, sse + stack.removal_costs(terms), n, p, p - widths, adding=False)
        gains = np.where(present, gains.clip(min=-1e300), -np.inf)
        weakest = gains.argmax(axis=1)
        going = (count > min_terms) & (
            (gains.max(axis=1) > 0) | (count > (len(terms) if max_terms is None else max_terms))
        )
        if not going.any():
            break
        for term in np.unique(weakest[going]):
            fits = np.flatnonzero(going & (weakest == term))
            for column in terms[term]:
                stack.toggle(fits, np.full(len(fits), column))
        rounds.append((np.where(going, weakest, -1), stack.sse))
    return rounds
