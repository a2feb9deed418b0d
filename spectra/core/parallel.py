"""Work on blocks of rows on all cores. NumPy lets go of the interpreter lock, so threads will do."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

_FEW_BLOCKS = 8


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _cores() -> int:
    return min(cpu_count(), 8)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Our threads take the cores, so the linear algebra within them must not start its own."""
    return _controller().limit(limits=1, user_api="blas")


def for_each(work: Callable[[Any], Any], blocks: Iterable[Any]) -> None:
    blocks = list(blocks)

    def run(some: list[Any]) -> None:
        for block in some:
            work(block)

    if len(blocks) < _FEW_BLOCKS:
        return run(blocks)
    size = -(-len(blocks) // (2 * _cores()))
    with one_blas_thread(), ThreadPoolExecutor(_cores()) as pool:
        list(pool.map(run, (blocks[start : start + size] for start in range(0, len(blocks), size))))
    return None
