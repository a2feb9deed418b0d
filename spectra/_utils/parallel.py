"""Work on all cores.

Blocks of one array go to threads, since NumPy lets go of the interpreter lock. joblib's threads add about
10 ms to each call, which is most of a transform's time, so these use the standard library's pool.
Larger, independent jobs go through joblib, and so can run on a cluster.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

from spectra._utils.progress import progress

_Result = TypeVar("_Result")
_MAX_THREADS = 8
_MIN_BLOCKS_FOR_THREADS = 8
_BATCHES_PER_THREAD = 4

_allowed_threads = ContextVar("allowed_threads", default=_MAX_THREADS)
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


@cache
def _blas_controller() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _n_cores() -> int:
    return int(cpu_count())


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy and SciPy each bring a pool of threads, and on small problems the two only hinder each other.

    The limit is one for the whole process, so the first to enter sets it and the last to leave lifts it.
    """
    with _blas_lock:
        limit = _blas_limits[0] if _blas_limits else _blas_controller().limit(limits=1, user_api="blas")
        _blas_limits.append(limit)
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop()
            if not _blas_limits:
                limit.restore_original_limits()


@contextmanager
def limit_threads(n_jobs: int | None) -> Iterator[None]:
    """With `n_jobs=1`, all work inside stays on the calling thread."""
    if n_jobs != 1:
        yield
        return
    token = _allowed_threads.set(1)
    try:
        with one_blas_thread():
            yield
    finally:
        _allowed_threads.reset(token)


def map_in_threads(
    work: Callable[[Any], _Result], items: Iterable[Any], max_threads: int = _MAX_THREADS
) -> Iterator[_Result]:
    """The results in order. Work that is itself in such a thread starts no more."""
    n_threads = min(max_threads, _allowed_threads.get(), _n_cores())
    if n_threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(n_threads, initializer=_allowed_threads.set, initargs=(1,))
    with one_blas_thread(), pool:
        yield from pool.map(work, items)


def run_in_threads(work: Callable[[Any], Any], blocks: Iterable[Any]) -> None:
    """Many small blocks go to the threads in batches."""

    def run_batch(batch: list[Any]) -> None:
        for block in batch:
            work(block)

    blocks = list(blocks)
    if len(blocks) < _MIN_BLOCKS_FOR_THREADS:
        run_batch(blocks)
        return
    size = max(1, len(blocks) // (_BATCHES_PER_THREAD * min(_n_cores(), _MAX_THREADS)))
    batches = [blocks[start : start + size] for start in range(0, len(blocks), size)]
    list(map_in_threads(run_batch, batches))


def map_as_jobs(
    work: Callable[[Any], _Result], items: Iterable[Any], n_items: int, n_jobs: int | None, label: str
) -> list[_Result]:
    """The results in order, from joblib's workers, with a progress bar."""
    with limit_threads(n_jobs):
        results = Parallel(n_jobs, return_as="generator")(delayed(work)(item) for item in items)
        return list(progress(results, label, n_items))
