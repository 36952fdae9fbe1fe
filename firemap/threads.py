"""Spreading independent pieces of work over the cores."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER_NAME = "firemap-worker"


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # a container may be allowed fewer than its machine has
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


CORES = _usable_cores()


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], most: int = CORES) -> list[Result]:
    """The results in order, from at `most` so many threads.

    Work that is already on a worker runs there, so threads never multiply.
    """
    items = list(items)
    is_on_worker = threading.current_thread().name.startswith(_WORKER_NAME)
    if len(items) < 2 or most < 2 or is_on_worker:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(CORES, most), _WORKER_NAME) as pool:
        return list(pool.map(work, items))
