"""Work on all cores. NumPy lets go of the interpreter lock, so threads will do."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
_FEW_BLOCKS, _MOST_THREADS = 8, 8
_lock, _limits = threading.Lock(), list[Any]()
_worker = threading.local()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _cores() -> int:
    return min(cpu_count(), _MOST_THREADS)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy and SciPy each bring a pool of threads, and on small problems the two only hinder each other.

    The limit is one for the process, so the last to leave lifts it.
    """
    with _lock:
        _limits.append(_limits[0] if _limits else _controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()


def map_in_threads(work: Callable[[Any], T], items: Iterable[Any], most: int = _MOST_THREADS) -> Iterator[T]:
    """The results in order. Work that is itself in such a thread starts no more."""
    if getattr(_worker, "busy", False) or min(most, _cores()) == 1:
        yield from map(work, items)
        return
    with (
        one_blas_thread(),
        ThreadPoolExecutor(
            min(most, _cores()), initializer=setattr, initargs=(_worker, "busy", True)
        ) as pool,
    ):
        yield from pool.map(work, items)


def run_in_threads(work: Callable[[Any], Any], blocks: Iterable[Any]) -> None:
    """Many small blocks go to the threads in batches."""
    blocks = list(blocks)
    size = max(1, len(blocks) // (4 * _cores()))
    batches = (blocks[start : start + size] for start in range(0, len(blocks), size))
    list(
        map_in_threads(
            lambda batch: list(map(work, batch)), batches, 1 if len(blocks) < _FEW_BLOCKS else _MOST_THREADS
        )
    )
