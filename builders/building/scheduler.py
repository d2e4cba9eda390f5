"""Generating configs shard by shard, here or on a cluster."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from threading import Event, Thread

from tqdm.auto import tqdm

from zebra_cot.builders.building.cluster import Runner, cluster_runner
from zebra_cot.builders.building.shard_jobs import PROGRESS_SECONDS, rows_done
from zebra_cot.builders.building.shard_plan import ConfigBuild, stopped_builds
from zebra_cot.builders.building.workers import run_unordered
from zebra_cot.builders.storage import UpdateReport
from zebra_cot.builders.storage.ownership import is_deleted, read_folder
from zebra_cot.builders.storage.publishing import publish, settled
from zebra_cot.dataset_card import CARD_NAME
from zebra_cot.errors import InputError
from zebra_cot.io.output.work_area import scratch_folder, work_area
from zebra_cot.manifest import MAX_SHARDS


def build_sharded(
    builds: Sequence[ConfigBuild], folder: Path, workers: int, scheduler: str | None
) -> UpdateReport:
    """Finish each of `builds`, publishing a config as soon as its shards are there."""
    held = read_folder(folder).configs  # before anything is made in a folder that is not ours
    shards = {config: len(entry.shards) for config, entry in held.items()}
    shards |= {build.config: build.shard_count for build in builds}
    if sum(shards.values()) > MAX_SHARDS:
        raise InputError(
            f"{folder} would hold {sum(shards.values()):,} shards, and the limit is "
            f"{MAX_SHARDS:,}. Ask for fewer rows, or share the configs among several folders."
        )
    with ExitStack() as stack:
        run: Runner = partial(run_unordered, workers=workers)
        if scheduler is not None:
            run = stack.enter_context(cluster_runner(scheduler))
        stack.enter_context(work_area(folder))
        claims = {}
        # In one order, so that two builds never wait for each other.
        for build in sorted(builds, key=lambda build: build.config):
            claims[build.config] = stack.enter_context(ExitStack())
            claims[build.config].enter_context(build.claimed())
        with settled(folder) as manifest:
            for build in builds:
                build.check(manifest)
        for build in tqdm(builds, "checking", unit="config", leave=False, delay=2, disable=None):
            build.resume(manifest)
        waiting = {build.config: build for build in builds}
        while waiting:
            with closing(_finish(list(waiting.values()), folder, run)) as finished:
                for config in finished:
                    del waiting[config]
                    claims[config].close()
        report = _tidy(folder)
    for build in builds:
        report.extend(build.report)
    return report


def _finish(builds: list[ConfigBuild], folder: Path, run: Runner) -> Generator[str, None, None]:
    """Make the missing shards, and yield each config that is finished by that."""
    by_config = {build.config: build for build in builds}
    yield from (build.config for build in builds if not build.missing and build.finish())
    if not any(build.missing for build in builds):
        return
    with scratch_folder(folder) as scratch:
        jobs = [job for build in builds if build.missing for job in build.jobs(scratch)]
        total = sum(job.planned.rows for job in jobs)
        with _progress(scratch, total) as bar, closing(run(jobs)) as results:
            for config, receipt in results:
                bar.set_description(config, refresh=False)
                build = by_config[config]
                build.receive(receipt)
                if not build.missing and build.finish():
                    yield config


@contextmanager
def _progress(scratch: Path, total: int) -> "Iterator[tqdm[None]]":
    """A bar that follows the workers' rows, whatever this thread is busy with."""
    ended = Event()

    def follow() -> None:
        while not ended.wait(PROGRESS_SECONDS * 2):
            bar.update(max(0, rows_done(scratch) - bar.n))
        bar.update(max(0, rows_done(scratch) - bar.n))

    with tqdm(total=total, unit="row", smoothing=0, disable=None) as bar:
        follower = Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield bar
        finally:
            ended.set()
            follower.join()


def _tidy(folder: Path) -> UpdateReport:
    """What a build sees to even if it had no shard to make."""
    report = UpdateReport()
    with settled(folder) as manifest:
        is_stale = any(is_deleted(folder, *item) for item in manifest.configs.items())
        if is_stale or not (folder / CARD_NAME).exists():
            with scratch_folder(folder) as staged:
                report = publish(folder, manifest, staged, {})
    report.unfinished = stopped_builds(folder)
    return report
