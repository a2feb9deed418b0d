"""Backward elimination, for one regression or for thousands at once."""

from typing import Any, NamedTuple

import numpy as np

from spectra._utils.arrays import Array
from spectra.numerics.least_squares import SweptFits
from spectra.selection.terms.criteria import Criterion

_NO_TERM = -1
# Finite, so that any term in a fit ranks above those that have left it, which have −∞.
_MIN_GAIN = -1e300


class Round(NamedTuple):
    """For each fit, the term that it dropped in one round (or −1), and its SSE afterwards."""

    dropped: Array
    sse: Array


def eliminate(
    stack: SweptFits,
    terms: list[Array],
    n: Any,
    criterion: Criterion,
    *,
    min_terms: int = 0,
    max_terms: int | None = None,
) -> list[Round]:
    """Drop from each fit of `stack`, in place, its weakest term until none should go.

    `terms` holds each term's columns. `n` is the number of samples, for all fits or for each. Whatever the
    criterion says, terms go while there are over `max_terms`, and the last `min_terms` stay.
    """
    if not terms:
        return []
    if max_terms is None:
        max_terms = len(terms)
    n_samples = np.reshape(n, (-1, 1))
    first_columns = [columns[0] for columns in terms]

    rounds: list[Round] = []
    while True:
        in_fit = stack.active[:, first_columns]  # (fits, terms)
        gains = np.where(in_fit, _removal_gains(stack, terms, n_samples, criterion), -np.inf)
        weakest = gains.argmax(axis=1)
        n_terms = in_fit.sum(axis=1)
        would_improve = gains.max(axis=1) > 0
        drops_a_term = (n_terms > min_terms) & (would_improve | (n_terms > max_terms))
        if not drops_a_term.any():
            return rounds
        dropped = np.where(drops_a_term, weakest, _NO_TERM)
        _drop(stack, terms, dropped)
        rounds.append(Round(dropped, stack.sse))


def _removal_gains(stack: SweptFits, terms: list[Array], n_samples: Array, criterion: Criterion) -> Array:
    """What each fit (rows) would gain by dropping each term (columns)."""
    sse = stack.sse[:, None]
    n_slopes = stack.active.sum(axis=1, keepdims=True)
    new_sse = sse + stack.removal_costs(terms)
    new_n_slopes = n_slopes - np.array([len(columns) for columns in terms])
    gains = criterion.gain(sse, new_sse, n_samples, n_slopes, new_n_slopes, adding=False)
    return gains.clip(min=_MIN_GAIN)


def _drop(stack: SweptFits, terms: list[Array], dropped: Array) -> None:
    for term in np.unique(dropped[dropped != _NO_TERM]):
        fits = np.flatnonzero(dropped == term)
        for column in terms[term]:
            stack.toggle(fits, np.full(len(fits), column))
