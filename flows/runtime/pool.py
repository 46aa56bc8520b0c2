"""Plain functions in other processes, which end when this one does."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TypeVar

from bnqa.processes import start_worker

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def core_count(workers: int = 0) -> int:
    return workers or os.cpu_count() or 1


def process_pool(workers: int) -> ProcessPoolExecutor:
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(workers, mp_context=context, initializer=start_worker)


def in_order(
    submit: Callable[[Batch], Future[Result]], batches: Iterable[Batch], ahead: int
) -> Iterator[tuple[Batch, Result]]:
    """Each batch with its result, with at most `ahead` of them under way, so memory is bounded."""
    window: deque[tuple[Batch, Future[Result]]] = deque()
    for batch in batches:
        window.append((batch, submit(batch)))
        if len(window) >= ahead:
            first, pending = window.popleft()
            yield first, pending.result()
    for batch, pending in window:
        yield batch, pending.result()


def parallel_map(work: Callable[[Batch], Result], batches: list[Batch]) -> Iterator[Result]:
    """For commands that have no workspace."""
    workers = min(core_count(), len(batches))
    if workers < 2:
        yield from map(work, batches)
        return
    with process_pool(workers) as pool:
        for _, result in in_order(lambda batch: pool.submit(work, batch), batches, 2 * workers):
            yield result
