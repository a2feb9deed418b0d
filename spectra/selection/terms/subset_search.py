"""Score every subset of columns, in batches of residual cross-products."""

import numpy as np

from spectra._utils.arrays import Array, chunks

# Cross-products square the rounding error. A column with less of its sum of squares left is aliased.
_FLOOR = 1e-10
_BUDGET = 4_000_000
# Subsets of one size: the cross-products of what they leave of the later columns and the target, and
# their members.
Pool = tuple[Array, Array]


class SubsetSearch:
    """`best[size]` is the least SSE and its columns.

    `products` is of unit-length columns, the target last.
    """

    def __init__(self, products: Array, most: int) -> None:
        self.width, self.most = len(products) - 1, most
        self.best: dict[int, tuple[float, list[int]]] = {0: (float(products[-1, -1]), [])}
        root = products[None], np.empty((1, 0), int)
        if most > 2:
            self._decide({0: root}, 0)
        elif most and self.width:
            self._finish(root, 0)

    def _record(self, sse: Array, members: Array, first: int) -> None:
        """`sse` has an axis for the subsets of a pool, and one for each column that is added to them."""
        subset, *added = np.unravel_index(sse.argmin(), sse.shape)
        size, least = members.shape[1] + len(added), float(sse[(subset, *added)])
        if least < self.best.get(size, (np.inf,))[0]:
            self.best[size] = least, sorted([*members[subset].tolist(), *(first + int(at) for at in added)])

    def _decide(self, pools: dict[int, Pool], start: int) -> None:
        """Column by column, each subset splits into one that takes the column and one that does not."""
        for column in range(start, self.width):
            if sum(products.size for products, _ in pools.values()) > _BUDGET and sum(
                len(m) for _, m in pools.values()
            ) > 2 * len(pools):
                for half in (0, 1):
                    halves = {
                        size: (p[half::2], m[half::2]) for size, (p, m) in pools.items() if len(m) > half
                    }
                    self._decide(halves, column)
                return
            for size in sorted(pools, reverse=True):
                products, members = pools[size]
                pools[size] = products[:, 1:, 1:], members
                if (new := products[:, 0, 0] > _FLOOR).any():
                    self._take(
                        (products, members) if new.all() else (products[new], members[new]), column, pools
                    )

    def _take(self, pool: Pool, column: int, pools: dict[int, Pool]) -> None:
        products, members = pool
        line = products[:, 0, 1:] / np.sqrt(products[:, 0, :1])
        products = products[:, 1:, 1:] - line[:, :, None] * line[:, None]
        members = np.column_stack([members, np.full(len(members), column)])
        self._record(products[:, -1, -1], members, 0)
        if (size := members.shape[1]) < self.most - 2:
            old = pools.get(size, (products[:0], members[:0]))
            pools[size] = np.concatenate([old[0], products]), np.concatenate([old[1], members])
        elif column + 1 < self.width:
            self._finish((products, members), column + 1)

    def _finish(self, pool: Pool, first: int) -> None:
        """The last two columns of a subset have a closed form."""
        products, members = pool
        lengths, links = np.diagonal(products, axis1=1, axis2=2)[:, :-1], products[:, -1, :-1]
        inverse = 1 / np.where(lengths > _FLOOR, lengths, np.inf)
        single = np.where(lengths > _FLOOR, products[:, -1:, -1] - links**2 * inverse, np.inf)
        self._record(single, members, first)
        width = lengths.shape[1]
        for rows in chunks(width - 1, len(members) * width, 60_000) if self.most > 1 else ():
            later = slice(rows.start, width)
            cross = products[:, rows, later]
            slope = cross * inverse[:, rows, None]
            left = lengths[:, None, later] - slope * cross
            gain = np.square(links[:, None, later] - slope * links[:, rows, None])
            sse = single[:, rows, None] - gain / np.maximum(left, _FLOOR)
            np.putmask(sse, left <= _FLOOR, np.inf)
            self._record(sse, members, first + rows.start)
