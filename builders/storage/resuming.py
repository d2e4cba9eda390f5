"""A `FolderUpdate` with checkpoints, so that repeating a stopped import resumes it."""

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from zebra_cot.builders.storage.shards import is_intact
from zebra_cot.builders.storage.update import FolderUpdate, ShrinkingError, StagedConfig
from zebra_cot.hashing import digest
from zebra_cot.io.atomic import write_json
from zebra_cot.io.output_folders.work_area import (
    WORK_AREA,
    discard,
    resumable_job,
    stopped_jobs,
    work_area,
)
from zebra_cot.manifest import Origin, RowCounts, Shard, library_versions

logger = logging.getLogger(__name__)

CHECKPOINT_NAME = "checkpoint.json"


class ResumableUpdate(FolderUpdate):
    """`job` identifies the command. Call `restore` first inside the context.

    The caller may append to `log`, which is truncated to the checkpoint on resuming.
    """

    def __init__(
        self, folder: Path, origin: Origin, settings: Mapping[str, Any], overwrite: bool, job: Any
    ) -> None:
        super().__init__(folder, origin, settings, overwrite)
        self._work = folder / WORK_AREA / f"import-{digest(job)}"
        self._plan = digest(self._settings, library_versions())
        self._saved_shards = 0
        self.log = self._work / "log.jsonl"

    @property
    def has_filled_a_shard(self) -> bool:
        """Whether a shard has been finished since the last checkpoint."""
        return self._finished_shards() > self._saved_shards

    def checkpoint(self, progress: Any) -> None:
        """Finish the open shards, and store them with the caller's `progress`, which is JSON."""
        configs = {
            config: {
                "tally": staged.counts.as_dict(),
                "shards": [
                    asdict(s) for writer in staged.writers.values() for s in writer.close_shard()
                ],
            }
            for config, staged in self._staged.items()
        }
        self._saved_shards = self._finished_shards()
        if configs:
            stored = {
                "input": self._settings["input"],
                "plan": self._plan,
                "configs": configs,
                "rejected": [[*key, count] for key, count in self._rejects.counts.items()],
                "logs": {path.name: path.stat().st_size for path in self._work.glob("*.jsonl")},
                "progress": progress,
            }
            write_json(self._work / CHECKPOINT_NAME, stored)

    def restore(self, is_current: Callable[[Any], bool]) -> Any:
        """The last checkpoint's progress. None if there is none, or it fails `is_current`."""
        stored = _read_checkpoint(self._work)
        if stored and stored["plan"] == self._plan and is_current(stored["progress"]):
            with suppress(FileNotFoundError):
                if self._roll_back(stored):
                    self._load(stored)
                    return stored["progress"]
        if stored:
            logger.warning("Dropped a stopped import, as its files or settings have changed since.")
        discard(self._work)
        self._work.mkdir()
        return None

    @contextmanager
    def _staging_folder(self) -> Iterator[Path]:
        notice = f"Waiting for the same import into {self._folder} to end."
        with work_area(self._folder), resumable_job(self._work, _read_checkpoint, notice):
            try:
                self._work.mkdir(exist_ok=True)
                yield self._work
            except ShrinkingError:
                discard(self._work)  # the user will fix the rejected records, so start afresh
                raise

    def _roll_back(self, stored: dict[str, Any]) -> bool:
        """Remove what was written after the checkpoint, and return whether the rest is intact."""
        shards = {
            self._work / config / shard["file"]: Shard(**shard)
            for config, staged in stored["configs"].items()
            for shard in staged["shards"]
        }
        logs = {self._work / name: size for name, size in stored["logs"].items()}
        # A run that stopped while publishing has given the shards their final names.
        for path in list(self._work.glob("*/*.parquet")):
            split, number, *_ = path.name.split("-")
            path.rename(path.with_name(f"{split}-{int(number)}.part"))
        kept = {*shards, *logs, self._work / CHECKPOINT_NAME}
        for path in [path for path in self._work.rglob("*") if path.is_file()]:
            if path not in kept:
                path.unlink()
        for path, size in logs.items():
            if path.stat().st_size < size:
                return False
            os.truncate(path, size)
        return all(is_intact(path, shard) for path, shard in shards.items())

    def _load(self, stored: dict[str, Any]) -> None:
        for config, saved in stored["configs"].items():
            self.check(config)
            staged = self._staged[config] = StagedConfig(self._work / config)
            staged.counts = RowCounts([saved["tally"]])
            for shard in saved["shards"]:
                staged.writers[shard["split"]].finished.append(Shard(**shard))
        for config, reason, count in stored["rejected"]:
            self._rejects.counts[config, reason] = count
        self._saved_shards = self.report.resumed_shards = self._finished_shards()

    def _finished_shards(self) -> int:
        return sum(len(w.finished) for c in self._staged.values() for w in c.writers.values())


def stopped_imports(folder: Path) -> list[str]:
    """The inputs of the stopped imports that can be resumed."""
    jobs = stopped_jobs(folder, "import-*", _read_checkpoint)
    return [_read_checkpoint(job)["input"] for job in jobs]


def _read_checkpoint(work: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError):  # a power cut can leave it empty
        return json.loads((work / CHECKPOINT_NAME).read_bytes())
    return {}
