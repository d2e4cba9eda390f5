"""Replacing some configs of a dataset folder with a stream of rows, and leaving the rest alone."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from zebra_cot.builders.storage.folder import DatasetFolder
from zebra_cot.builders.storage.rejects import RejectLog
from zebra_cot.builders.storage.report import UpdateReport
from zebra_cot.builders.storage.shards import ShardWriter, SplitWriter
from zebra_cot.errors import InputError
from zebra_cot.hashing import digest
from zebra_cot.io.output_folders.work_area import scratch_folder
from zebra_cot.io.rejects import Reject
from zebra_cot.manifest import FORMAT_VERSION, ConfigEntry, Origin, RowCounts, library_versions
from zebra_cot.rows import Row
from zebra_cot.splits import SPLITS

# An import keeps 54 splits open at once, and published rows run to several megabytes.
MAX_BUFFERED_BYTES = 128_000_000


class ShrinkingError(InputError):
    """The new rows are probably only a part of what the user wants the config to hold."""


class StagedConfig:
    def __init__(self, folder: Path) -> None:
        self.writers = {split: SplitWriter(folder, split) for split in SPLITS}
        self.counts = RowCounts()


class FolderUpdate:
    """A context that collects rows and rejects, and publishes them if it ends without an error.

    Each config that got a row is replaced. `settings` go into the manifest; their "input" names
    the user's material in the rejects. Afterwards `report` says what was written.
    Without `may_shrink` or `overwrite`, a partial input may not replace a complete config.
    """

    def __init__(
        self,
        folder: Path,
        origin: Origin,
        settings: Mapping[str, Any],
        overwrite: bool = False,
        *,
        may_shrink: bool = False,
    ) -> None:
        self._folder, self._dataset = folder, DatasetFolder(folder)
        self._origin = origin
        self._settings = dict(settings)
        self._overwrite = overwrite
        self._may_shrink = may_shrink or overwrite
        self._staged: dict[str, StagedConfig] = {}
        self.report = UpdateReport()

    def check(self, config: str) -> None:
        """Refuse now, before any work, a config that could not be replaced."""
        self._dataset.check_config(config, self._origin, self._overwrite)

    def add(self, row: Row, split: str) -> None:
        config = row["config"]
        if config not in self._staged:
            self.check(config)
            self._staged[config] = StagedConfig(self._staging / config)
        self._staged[config].writers[split].add(row)
        self._staged[config].counts.add(row)
        shards = self._open_shards()
        if sum(shard.buffered_bytes for shard in shards) > MAX_BUFFERED_BYTES:
            max(shards, key=lambda shard: shard.buffered_bytes).flush()

    def reject(self, config: str | None, reject: Reject) -> None:
        self._rejects.add(config, reject)

    def __enter__(self) -> Self:
        self._context = self._collect()
        self._context.__enter__()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._context.__exit__(*exception)

    @contextmanager
    def _collect(self) -> Iterator[None]:
        self._dataset.manifest()  # before anything is written in a folder that is not ours
        with self._staging_folder() as self._staging:
            with self._dataset.locked():
                pass  # replays a killed run's journal, so that `check` sees its configs
            self._rejects = RejectLog(self._staging / "new.jsonl", self._settings.get("input"))
            try:
                yield
                self._publish()
            finally:
                for shard in self._open_shards():
                    shard.abort()

    def _staging_folder(self) -> AbstractContextManager[Path]:
        return scratch_folder(self._folder)

    def _open_shards(self) -> list[ShardWriter]:
        writers = (writer for staged in self._staged.values() for writer in staged.writers.values())
        return [writer.open_shard for writer in writers if writer.open_shard]

    def _finish(self, config: str) -> ConfigEntry:
        staged, rejected = self._staged[config], self._rejects.counts.items()
        return ConfigEntry(
            origin=self._origin,
            settings=self._settings,
            versions=library_versions(),
            **staged.counts.as_dict(),
            rejected={reason: count for (owner, reason), count in rejected if owner == config},
            shards=[shard for writer in staged.writers.values() for shard in writer.finish()],
            format_version=FORMAT_VERSION,
        )

    def _publish(self) -> None:
        entries = {config: self._finish(config) for config in self._staged}
        with self._dataset.locked():
            old = self._dataset.manifest().configs
            for config, entry in entries.items():
                self.check(config)
                if config in old and not self._may_shrink:
                    _check_no_loss(self._folder / config, old[config], entry)
            done = self._dataset.publish(self._staging, entries, self._rejects)
        for (_, reason), count in self._rejects.counts.items():
            done.rejected[reason] += count
        self.report.extend(done)


def _check_no_loss(path: Path, old: ConfigEntry, entry: ConfigEntry) -> None:
    """Keep a truncated download, or test.jsonl after train.jsonl, from replacing a full config."""
    if not path.exists() or "input" not in entry.settings:
        return
    before, after = old.rows, entry.rows
    earlier, given = old.settings.get("input"), entry.settings.get("input")
    if after < before and digest(old.settings) == digest(entry.settings):
        new = Counter(entry.rejected) - Counter(old.rejected)
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in new.most_common())
        raise ShrinkingError(
            f"{path} has {before:,} rows from {given}, which gives only {after:,} this time "
            f"({reasons or 'it is shorter'}). Nothing was replaced. Fix the input, pass "
            "--overwrite, or use another --out to get the list of rejects."
        )
    if old.origin == entry.origin and earlier != given and not old.splits.keys() & entry.splits:
        raise ShrinkingError(
            f"{path} has {before:,} rows from {earlier}, and {given} gives only other splits. "
            "Rows are not added to a config, so nothing was replaced. Give one input that holds "
            "both, use another --out, or pass --overwrite."
        )
