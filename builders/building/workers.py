"""Running work in other processes of this machine, with bounded memory."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import contextmanager
from threading import Thread
from typing import TypeVar

import loky

from zebra_cot.errors import InputError, ZebraError

Job = TypeVar("Job")
Result = TypeVar("Result")

# Enough that one slow job does not leave the other workers idle.
JOBS_AHEAD_PER_WORKER = 8
# loky restarts a worker that grows by 300 MB, and loading the 3D renderer takes more than that.
WORKER_ENV = {"OMP_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}


def count_workers(requested: int | None) -> int:
    if requested is not None and requested < 1:
        raise InputError(f"--workers must be at least 1, not {requested}.")
    return requested or loky.cpu_count()


def ordered_map(
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Generator[Result, None, None]:
    """Like `map`. With loky, tasks defined in a notebook or an unguarded script work too."""
    if workers == 1:
        yield from map(function, jobs)
        return
    running: deque[Future[Result]] = deque()
    with _pool(workers) as executor:
        try:
            for job in jobs:
                running.append(executor.submit(function, job))
                if len(running) >= workers * JOBS_AHEAD_PER_WORKER:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


def run_unordered(
    jobs: Sequence[Callable[[], Result]], workers: int
) -> Generator[Result, None, None]:
    """Start long jobs in order, and yield their small results as they come."""
    if workers == 1 or len(jobs) == 1:
        yield from (job() for job in jobs)
        return
    with _pool(min(workers, len(jobs))) as executor:
        try:
            for future in as_completed([executor.submit(job) for job in jobs]):
                yield future.result()
        except BaseException:
            executor.shutdown(kill_workers=True)
            raise


@contextmanager
def _pool(workers: int) -> Iterator[loky.ProcessPoolExecutor]:
    try:
        yield loky.get_reusable_executor(
            max_workers=workers,
            env=WORKER_ENV,
            initializer=_exit_when_orphaned,
            initargs=(os.getpid(),),
        )
    except loky.BrokenProcessPool as error:
        raise ZebraError(
            "A worker process died, perhaps for lack of memory. Run again with fewer --workers, "
            "or with --workers 1 to see the cause."
        ) from error


def _exit_when_orphaned(parent: int) -> None:
    """A killed parent cannot stop its workers, so each polls its parent's process id."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
