"""Generating configs shard by shard, here or on a cluster."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from threading import Event, Thread

from tqdm.auto import tqdm

from zebra_cot.builders.building.cluster import Runner, cluster_runner
from zebra_cot.builders.building.config_builder import ConfigBuilder, stopped_builds
from zebra_cot.builders.building.shard_jobs import PROGRESS_SECONDS, rows_done
from zebra_cot.builders.building.workers import run_unordered
from zebra_cot.builders.storage import UpdateReport
from zebra_cot.builders.storage.folder import DatasetFolder
from zebra_cot.errors import InputError
from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.io.output_folders.work_area import scratch_folder, work_area
from zebra_cot.manifest import MAX_SHARDS


def build_sharded(
    builds: Sequence[ConfigBuilder], folder: Path, workers: int, scheduler: str | None
) -> UpdateReport:
    """Finish each of `builds`, publishing a config as soon as its shards are there."""
    dataset = DatasetFolder(folder)
    shards = {config: len(entry.shards) for config, entry in dataset.manifest().configs.items()}
    shards |= {build.config: len(build.shards) for build in builds}
    if sum(shards.values()) > MAX_SHARDS:
        raise InputError(
            f"{folder} would hold {sum(shards.values()):,} shards, and the limit is "
            f"{MAX_SHARDS:,}. Ask for fewer rows, or split the configs across several folders."
        )
    with ExitStack() as stack:
        run: Runner = partial(run_unordered, workers=workers)
        if scheduler is not None:
            run = stack.enter_context(cluster_runner(scheduler))
        stack.enter_context(work_area(folder))
        locks = {}
        # Locks are taken in sorted order, so that two builds cannot deadlock.
        for build in sorted(builds, key=lambda build: build.config):
            locks[build.config] = stack.enter_context(ExitStack())
            locks[build.config].enter_context(build.locked())
        with dataset.locked():
            present = dataset.present_configs()
            for build in builds:
                build.check()
        for build in tqdm(builds, "checking", unit="config", leave=False, delay=2, disable=None):
            build.resume(present.get(build.config))
        pending = {build.config: build for build in builds}
        while pending:
            with closing(_run_missing_shards(list(pending.values()), folder, run)) as finished:
                for config in finished:
                    del pending[config]
                    locks[config].close()
        report = _refresh_card(dataset)
        report.unfinished = stopped_builds(folder)
    for build in builds:
        report.extend(build.report)
    return report


def _run_missing_shards(
    builds: list[ConfigBuilder], folder: Path, run: Runner
) -> Generator[str, None, None]:
    """Make the missing shards, and yield each config once it is published."""
    by_config = {build.config: build for build in builds}
    yield from (build.config for build in builds if not build.missing and build.finish())
    if not any(build.missing for build in builds):
        return
    with scratch_folder(folder) as scratch:
        jobs = [job for build in builds if build.missing for job in build.jobs(scratch)]
        total = sum(job.planned.rows for job in jobs)
        with _progress_bar(scratch, total) as bar, closing(run(jobs)) as results:
            for config, result in results:
                bar.set_description(config, refresh=False)
                build = by_config[config]
                build.add_result(result)
                if not build.missing and build.finish():
                    yield config


@contextmanager
def _progress_bar(scratch: Path, total: int) -> "Iterator[tqdm[None]]":
    """A progress bar of the workers' rows, polled from a background thread."""
    ended = Event()

    def poll() -> None:
        while not ended.wait(PROGRESS_SECONDS * 2):
            bar.update(max(0, rows_done(scratch) - bar.n))
        bar.update(max(0, rows_done(scratch) - bar.n))

    with tqdm(total=total, unit="row", smoothing=0, disable=None) as bar:
        poller = Thread(target=poll, daemon=True)
        poller.start()
        try:
            yield bar
        finally:
            ended.set()
            poller.join()


def _refresh_card(dataset: DatasetFolder) -> UpdateReport:
    """Drop deleted configs from the card, and restore a missing card."""
    with dataset.locked(), scratch_folder(dataset.path) as staged:
        is_stale = dataset.present_configs() != dataset.manifest().configs
        if is_stale or not (dataset.path / CARD_NAME).exists():
            return dataset.publish(staged, {})
    return UpdateReport()
