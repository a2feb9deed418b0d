"""Score every subset of columns, in batches of residual cross-products.

The search goes through the columns in order. At each one, every subset splits into one that takes the column
and one that skips it. A subset carries the cross-products of what it leaves unexplained of the later columns
and the target, so taking a column is one step of Gaussian elimination, and the last entry is the SSE. The
last two members of a subset are not carried in this way: their SSE has a closed form.
"""

from typing import NamedTuple

import numpy as np

from spectra._utils.arrays import Array, chunks

# Cross-products square the rounding error. A column with less of its sum of squares left is aliased.
_ALIASED_SS = 1e-10
# With more cross-products than this (32 MB), the subsets are searched in two halves.
_MAX_PRODUCTS = 4_000_000
# Pairs are scored in batches of this many, so that the work arrays stay in the processor's cache.
_PAIRS_PER_BATCH = 60_000
_CLOSED_FORM_MEMBERS = 2


class Subset(NamedTuple):
    sse: float
    members: list[int]


class _Pool(NamedTuple):
    """Subsets of one size, which have all reached the same column."""

    products: Array  # (subsets, later columns + 1, later columns + 1), the target last
    members: Array  # (subsets, size)

    @property
    def n_subsets(self) -> int:
        return len(self.members)

    def select(self, subsets: Array | slice) -> "_Pool":
        return _Pool(self.products[subsets], self.members[subsets])

    def join(self, other: "_Pool") -> "_Pool":
        products = np.concatenate([self.products, other.products])
        members = np.concatenate([self.members, other.members])
        return _Pool(products, members)

    def skip_next(self) -> "_Pool":
        return _Pool(self.products[:, 1:, 1:], self.members)

    def take_next(self, column: int) -> "_Pool":
        """Regress the later columns and the target on the next column, whose number is `column`."""
        length = np.sqrt(self.products[:, 0, :1])
        projections = self.products[:, 0, 1:] / length
        products = self.products[:, 1:, 1:] - projections[:, :, None] * projections[:, None, :]
        members = np.column_stack([self.members, np.full(self.n_subsets, column)])
        return _Pool(products, members)


def best_subsets(products: Array, max_size: int) -> list[Subset]:
    """The subset with the lowest SSE of each size from 0 to `max_size`, where there is one without aliasing.

    `products` holds the cross-products of columns that were scaled to unit length, the target last.
    """
    n_columns = len(products) - 1
    search = _Search(n_columns, max_size, total_ss=float(products[-1, -1]))
    empty_subset = _Pool(products[None], members=np.empty((1, 0), int))
    if max_size > _CLOSED_FORM_MEMBERS:
        search.branch({0: empty_subset}, first_column=0)
    elif max_size > 0 and n_columns > 0:
        search.complete(empty_subset, first_column=0)
    return list(search.best.values())


class _Search:
    """`best` holds the best subset so far of each size."""

    def __init__(self, n_columns: int, max_size: int, total_ss: float) -> None:
        self.n_columns = n_columns
        self.max_size = max_size
        self.best = {0: Subset(total_ss, [])}

    def branch(self, pools: dict[int, _Pool], first_column: int) -> None:
        """Let the subsets, in a pool for each size, take or skip each column from `first_column` on."""
        for column in range(first_column, self.n_columns):
            if _should_split(pools):
                self.branch(_every_other_subset(pools, start=0), column)
                self.branch(_every_other_subset(pools, start=1), column)
                return
            # Largest first, so that grown subsets join a pool that has already passed this column.
            for size in sorted(pools, reverse=True):
                pool = pools[size]
                pools[size] = pool.skip_next()
                can_take = pool.products[:, 0, 0] > _ALIASED_SS
                if can_take.all():
                    self._grow(pool, column, pools)
                elif can_take.any():
                    self._grow(pool.select(can_take), column, pools)

    def complete(self, pool: _Pool, first_column: int) -> None:
        """Score each subset with every one, and every two, of the columns from `first_column` on."""
        # x is a later column and y is the target, both as residuals from the subset.
        xx = np.diagonal(pool.products, axis1=1, axis2=2)[:, :-1]  # (subsets, columns)
        xy = pool.products[:, -1, :-1]  # (subsets, columns)
        yy = pool.products[:, -1:, -1]  # (subsets, 1)
        is_new = xx > _ALIASED_SS
        inverse_xx = 1 / np.where(is_new, xx, np.inf)
        sse_with_one = np.where(is_new, yy - xy**2 * inverse_xx, np.inf)
        self._keep_best(sse_with_one, pool.members, first_column)
        if self.max_size == 1:
            return

        n_later = xx.shape[1]
        for firsts in chunks(n_later - 1, pool.n_subsets * n_later, _PAIRS_PER_BATCH):
            # Regress the second column of each pair on the first. Arrays are (subsets, firsts, seconds).
            seconds = slice(firsts.start, n_later)
            cross_products = pool.products[:, firsts, seconds]
            slopes = cross_products * inverse_xx[:, firsts, None]
            second_xx = xx[:, None, seconds] - slopes * cross_products
            second_xy = xy[:, None, seconds] - slopes * xy[:, firsts, None]
            # The second column explains xy² / xx of what the first leaves. In place, for speed.
            explained_ss = np.square(second_xy, out=second_xy)
            explained_ss /= np.maximum(second_xx, _ALIASED_SS)
            sse_with_two = sse_with_one[:, firsts, None] - explained_ss
            # This also rules out a column paired with itself.
            np.putmask(sse_with_two, second_xx <= _ALIASED_SS, np.inf)
            self._keep_best(sse_with_two, pool.members, first_column + firsts.start)

    def _grow(self, pool: _Pool, column: int, pools: dict[int, _Pool]) -> None:
        """Add `column` to each subset. They then join `pools`, or are completed if they are large enough."""
        grown = pool.take_next(column)
        self._keep_best(grown.products[:, -1, -1], grown.members)
        size = grown.members.shape[1]
        if size < self.max_size - _CLOSED_FORM_MEMBERS:
            pools[size] = pools[size].join(grown) if size in pools else grown
        elif column + 1 < self.n_columns:
            self.complete(grown, first_column=column + 1)

    def _keep_best(self, sse: Array, members: Array, first_column: int = 0) -> None:
        """`sse` has an axis for the subsets, and one for each added column, counted from `first_column`."""
        position = np.unravel_index(sse.argmin(), sse.shape)
        lowest_sse = float(sse[position])
        subset, *offsets = position
        size = members.shape[1] + len(offsets)
        sse_to_beat = self.best[size].sse if size in self.best else np.inf
        if lowest_sse < sse_to_beat:
            added = [first_column + int(offset) for offset in offsets]
            self.best[size] = Subset(lowest_sse, sorted(members[subset].tolist() + added))


def _should_split(pools: dict[int, _Pool]) -> bool:
    n_products = sum(pool.products.size for pool in pools.values())
    if n_products <= _MAX_PRODUCTS:
        return False
    # Halving saves little where the pools hold only a subset or two.
    n_subsets = sum(pool.n_subsets for pool in pools.values())
    return n_subsets > 2 * len(pools)


def _every_other_subset(pools: dict[int, _Pool], start: int) -> dict[int, _Pool]:
    every_other = slice(start, None, 2)
    return {size: pool.select(every_other) for size, pool in pools.items() if pool.n_subsets > start}
