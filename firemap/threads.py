"""Spreading independent pieces of work over the cores."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_NAME = "firemap-worker"


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], most: int = CORES) -> list[Result]:
    """The results in order. Work that is already on a worker runs there, so threads never multiply."""
    if len(items := list(items)) < 2 or most < 2 or threading.current_thread().name.startswith(_NAME):
        return list(map(work, items))
    with ThreadPoolExecutor(min(CORES, most), _NAME) as pool:
        return list(pool.map(work, items))
