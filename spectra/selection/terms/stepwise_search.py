"""The moves of a stepwise search, forward from no terms or backward from all."""

from typing import NamedTuple

import numpy as np

from spectra.selection.terms.criteria import Criterion
from spectra.selection.terms.elimination import eliminate
from spectra.selection.terms.stepwise_model import CurrentModel

# With less than this share of the total sum of squares left, the fit is exact and the rest is rounding.
_EXACT_FIT = 1e-24
# Gains that differ by less than this share are equal.
_TIE_TOLERANCE = 1e-10


class Move(NamedTuple):
    """One step ("start", "add" or "drop"), and the fit after it."""

    action: str
    term: int | None
    sse: float
    n_slopes: int


class _Candidate(NamedTuple):
    term: int
    gain: float


_NO_CANDIDATE = _Candidate(term=-1, gain=-np.inf)


def search_forward(
    model: CurrentModel, criterion: Criterion, max_terms: int | None, *, may_remove: bool
) -> tuple[list[Move], list[int]]:
    """Make the best move from an empty model until none improves it. Returns the moves and the terms."""
    moves = [Move("start", None, model.sse, model.n_slopes)]
    exact_sse = _EXACT_FIT * model.sse
    # The search ends at a model that it has seen before: either no move was made, or it went in a circle.
    visited = set()
    while frozenset(model.terms) not in visited and model.sse > exact_sse:
        visited.add(frozenset(model.terms))
        is_full = len(model.terms) == max_terms
        addition = _NO_CANDIDATE if is_full else _best_addition(model, criterion)
        removal = _best_removal(model, criterion) if may_remove else _NO_CANDIDATE
        # p-values to enter and to leave are not on one scale, so by F a term that should go goes first.
        removal_goes_first = criterion.name == "f" or removal.gain >= addition.gain
        if removal.gain > 0 and removal_goes_first:
            model.remove(removal.term)
            moves.append(Move("drop", removal.term, model.sse, model.n_slopes))
        elif addition.gain > 0:
            model.add(addition.term)
            moves.append(Move("add", addition.term, model.sse, model.n_slopes))
    return moves, model.terms


def search_backward(
    model: CurrentModel, criterion: Criterion, max_terms: int | None
) -> tuple[list[Move], list[int]]:
    """Drop the weakest term of a full model until none should go. Returns the moves and the terms."""
    moves = [Move("start", None, model.sse, model.n_slopes)]
    # The fast elimination needs independent columns. Until then, each step is a new fit.
    while model.has_aliased_columns:
        removal = _best_removal(model, criterion)
        is_small_enough = max_terms is None or len(model.terms) <= max_terms
        if removal.gain <= 0 and is_small_enough:
            return moves, model.terms
        model.remove(removal.term)
        moves.append(Move("drop", removal.term, model.sse, model.n_slopes))
    if not model.terms:
        return moves, []

    swept, swept_columns = model.as_swept_fit()
    remaining = list(model.terms)
    n_slopes = model.n_slopes
    for step in eliminate(swept, swept_columns, model.n_samples, criterion, max_terms=max_terms):
        position = step.dropped.item()
        term = model.terms[position]
        remaining.remove(term)
        n_slopes -= len(swept_columns[position])
        moves.append(Move("drop", term, step.sse.item(), n_slopes))
    return moves, remaining


def _best_addition(model: CurrentModel, criterion: Criterion) -> _Candidate:
    new_sse, new_n_slopes = model.try_additions()
    gains = criterion.gain(model.sse, new_sse, model.n_samples, model.n_slopes, new_n_slopes, adding=True)
    adds_a_slope = new_n_slopes > model.n_slopes
    leaves_residual_df = new_n_slopes < model.n_samples - 1
    gains = np.where(adds_a_slope & leaves_residual_df, gains, -np.inf)
    # Of equal columns the first enters, whatever rounding says.
    best_gain = float(gains.max())
    is_best = np.isclose(gains, best_gain, rtol=_TIE_TOLERANCE, atol=0)
    return _Candidate(int(is_best.argmax()), best_gain)


def _best_removal(model: CurrentModel, criterion: Criterion) -> _Candidate:
    if not model.terms:
        return _NO_CANDIDATE
    new_sse, new_n_slopes = model.try_removals()
    gains = criterion.gain(model.sse, new_sse, model.n_samples, model.n_slopes, new_n_slopes, adding=False)
    # A term that adds no degree of freedom goes first, and the last such one, as in R.
    gains[new_n_slopes == model.n_slopes] = np.inf
    last_best = np.flatnonzero(gains == gains.max())[-1]
    return _Candidate(model.terms[last_best], float(gains[last_best]))
