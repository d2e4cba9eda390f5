"""An ordered thread pool with bounded read-ahead."""

import threading
from collections.abc import Callable, Generator, Iterable
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# How many results may wait behind one slow item.
MAX_WAITING = 1024


def map_in_order(
    function: Callable[[T], R], items: Iterable[T], workers: int, max_waiting: int = MAX_WAITING
) -> Generator[R, None, None]:
    """Like `map`. An exception is raised at once, whatever earlier items are still running.

    ThreadPoolExecutor would make Ctrl-C wait for every open request, which can take minutes.
    Once the generator is closed, no further item is started.
    """
    if workers == 1:
        yield from map(function, items)
        return
    jobs: SimpleQueue[tuple[int, T] | None] = SimpleQueue()
    finished: SimpleQueue[tuple[int, Any, BaseException | None]] = SimpleQueue()
    stopped = threading.Event()

    def work() -> None:
        while (job := jobs.get()) and not stopped.is_set():
            try:
                finished.put((job[0], function(job[1]), None))
            except BaseException as error:
                stopped.set()
                finished.put((job[0], None, error))

    source = enumerate(items)
    waiting: dict[int, R] = {}
    pending = next_index = 0
    try:
        for _ in range(workers):
            threading.Thread(target=work, daemon=True).start()
        while True:
            # A second item for each worker keeps it busy while the caller uses a result.
            while (
                pending < 2 * workers and len(waiting) < max_waiting and (job := next(source, None))
            ):
                jobs.put(job)
                pending += 1
            if next_index in waiting:
                yield waiting.pop(next_index)
                next_index += 1
            elif pending:
                index, waiting[index], failure = finished.get()
                pending -= 1
                if failure:
                    raise failure
            else:
                return
    finally:
        stopped.set()
        for _ in range(workers):
            jobs.put(None)
