"""Running shard jobs on a Dask cluster."""

import logging
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import cloudpickle

from zebra_cot.builders.building.shard_jobs import ShardJob, ShardResult
from zebra_cot.builders.building.versions import check_versions
from zebra_cot.errors import InputError, ZebraError, needs_extra

logger = logging.getLogger(__name__)

Runner = Callable[[Sequence[ShardJob]], Generator[tuple[str, ShardResult], None, None]]

# An OpenGL context belongs to one thread, and tasks are not thread-safe.
_drawing_thread = ThreadPoolExecutor(max_workers=1)


@contextmanager
def cluster_runner(address: str) -> Iterator[Runner]:
    """Yield a function that runs jobs on the cluster, and gives their results as they come."""
    with needs_extra("cluster"):
        from distributed import Client
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). --scheduler takes the address that "
            "`dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    with client:
        threads = client.nthreads().values()
        if not threads:
            logger.warning("%s has no workers yet. The build will wait for them.", address)
        elif max(threads) > 1:
            logger.warning(
                "A worker uses one core, however many threads it has. "
                "Start them with --nthreads 1 --nworkers CORES."
            )
        yield partial(_run_jobs, client)


def _run_jobs(
    client: Any, jobs: Sequence[ShardJob]
) -> Generator[tuple[str, ShardResult], None, None]:
    from distributed import KilledWorker, as_completed

    # Earlier configs first, so that each is published as soon as it can be.
    futures = [
        client.submit(
            _run_job, job.config, job.versions, cloudpickle.dumps(job), pure=False, priority=-index
        )
        for index, job in enumerate(jobs)
    ]
    try:
        for future in as_completed(futures, loop=client.loop):
            result = future.result()
            future.release()  # or Dask would run the job again when its worker goes
            yield result
    except KilledWorker as error:
        raise ZebraError(
            "Several workers died on one shard, perhaps for lack of memory. Give each 1 GB and "
            "repeat the command: finished shards are kept."
        ) from error
    except CancelledError as error:
        raise ZebraError(
            "The scheduler has gone. Start it and repeat the command: finished shards are kept."
        ) from error
    except ModuleNotFoundError as error:
        raise ZebraError(
            f"The cluster lacks a module ({error}). Install the same packages everywhere."
        ) from error
    finally:
        for future in futures:
            future.release()


def _run_job(config: str, versions: dict[str, str], pickled_job: bytes) -> tuple[str, ShardResult]:
    # Unpickled only here, so that neither the scheduler nor a mismatched worker loads task code.
    check_versions(config, versions)
    return _drawing_thread.submit(lambda: pickle.loads(pickled_job)()).result()
