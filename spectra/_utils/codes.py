"""Integer codes that say which rows go together. They run from 0 in order of first appearance."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from spectra._utils.arrays import Array, first_rows


def codes_of(labels: Any) -> Array:
    """A code for each label. A row without a label stands alone."""
    codes = pd.factorize(labels)[0]
    blank = codes < 0
    if not blank.any():
        return codes
    codes[blank] = len(codes) + np.arange(blank.sum())
    return pd.factorize(codes)[0]


def count_codes(codes: Array) -> int:
    return int(codes.max(initial=-1)) + 1


def agreeing_in_all(*codings: Array) -> Array:
    """Rows share a code only if they share one in every coding."""
    codes = codings[0]
    for other in codings[1:]:
        codes = pd.factorize(codes * count_codes(other) + other)[0]
    return codes


def linked_by_any(*codings: Array) -> Array:
    """Rows share a code if a chain of shared codes, in any of the codings, leads from one to the other."""
    n_rows = len(codings[0])
    linking = [codes for codes in codings if count_codes(codes) < n_rows]
    if len(linking) < 2:
        return linking[0] if linking else np.arange(n_rows)
    pairs = [np.column_stack([np.arange(n_rows), first_rows(codes)[codes]]) for codes in linking]
    return codes_of_pairs(np.concatenate(pairs), n_rows)


def codes_of_pairs(pairs: Array, n_rows: int) -> Array:
    """Rows share a code if a chain of pairs leads from one to the other."""
    if not len(pairs):
        return np.arange(n_rows)
    links = sparse.coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), (n_rows, n_rows))
    return pd.factorize(connected_components(links, directed=False)[1])[0]
