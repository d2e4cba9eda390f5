"""Building one generated config: its shard plan, resuming, repairing and publishing."""

import json
import logging
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path

from zebra_cot.builders.building.shard_jobs import PlannedShard, ShardJob, ShardResult, plan_shards
from zebra_cot.builders.building.versions import generator_versions
from zebra_cot.builders.recipe import Recipe
from zebra_cot.builders.row_generator import RowGenerator
from zebra_cot.builders.storage import UpdateReport
from zebra_cot.builders.storage.folder import DatasetFolder
from zebra_cot.builders.storage.shards import is_intact
from zebra_cot.hashing import digest
from zebra_cot.io.atomic import write_json
from zebra_cot.io.output_folders.work_area import WORK_AREA, discard, resumable_job, stopped_jobs
from zebra_cot.manifest import FORMAT_VERSION, ConfigEntry, RowCounts
from zebra_cot.rows import row_features
from zebra_cot.splits import split_sizes

logger = logging.getLogger(__name__)

PLAN_NAME = "plan.json"


class ConfigBuilder:
    """Inside `locked`: `resume`, run the `jobs`, `add_result` for each, and `finish`."""

    def __init__(
        self,
        config: str,
        folder: Path,
        rows: int,
        recipe: Recipe,
        overwrite: bool,
        test_rows: int | None = None,
    ) -> None:
        self.config, self._dataset, self._overwrite = config, DatasetFolder(folder), overwrite
        self._rows = RowGenerator(config, recipe)
        self.shards = plan_shards(rows, test_rows)
        settings = {"rows": rows, **recipe.settings(), "task_levels": self._rows.task_levels()}
        plan = {
            "settings": settings | ({"test_rows": test_rows} if test_rows else {}),
            "versions": generator_versions(config, map(type, self._rows.tasks)),
            "shards": [asdict(shard) for shard in self.shards],
        }
        self._plan = json.loads(json.dumps(plan))  # tuples become lists, as in a stored plan
        self._work = folder / WORK_AREA / f"build-{config}"
        # Named by the plan's hash, so that a stale worker of another plan cannot write into it.
        self._staged = self._work / digest(self._plan)
        self._target = self._staged / config
        self._results: dict[str, ShardResult] = {}
        # The published entry, if it has this plan and only its damaged shards need making.
        self._repairing: ConfigEntry | None = None
        self._to_make = self.shards
        self.report = UpdateReport(notices=[*self._rows.notices])
        needed, held_out = self._rows.rows_to_cover("test"), split_sizes(rows, test_rows)["test"]
        if (recipe.levels or recipe.test_levels) and held_out < needed:
            self.report.notices.append(
                f"The {held_out} test rows of {config} leave some tasks without some levels. "
                f"To cover them all, give a multiple of {needed} as --test-rows."
            )

    @property
    def missing(self) -> list[PlannedShard]:
        return [shard for shard in self._to_make if shard.file not in self._results]

    def check(self) -> None:
        self._dataset.check_config(self.config, "generated", self._overwrite)
        names = (f"{self.config}/{shard.file}" for shard in self.shards)
        self._dataset.check_shard_names(names, self._dataset.manifest())

    def locked(self) -> AbstractContextManager[None]:
        """Lock this config against other builds. Only finished shards outlast the block."""
        notice = f"Waiting for another build of {self.config} into {self._dataset.path} to end."
        return resumable_job(self._work, _has_finished_shards, notice)

    def resume(self, old: ConfigEntry | None) -> None:
        """Find the finished shards, of the published entry or a stopped run, and store the plan."""
        if old and self._matches_plan(old):
            self._repairing = old
            self._to_make = [
                planned
                for planned, shard in zip(self.shards, old.shards, strict=True)
                if not is_intact(self._dataset.path / self.config / shard.file, shard)
            ]
        if not self._target.is_dir():
            if _has_finished_shards(self._work):
                logger.warning(
                    "Dropped a stopped build of %s, which had other settings or code.", self.config
                )
            discard(self._work)
        if self._to_make:
            self._store_plan()
        for planned in self.shards:
            path = self._target / planned.file
            if (result := ShardResult.read(path)) and is_intact(path, result.shard):
                self.add_result(result)
            else:
                ShardResult.path(path).unlink(missing_ok=True)
                path.unlink(missing_ok=True)
        self.report.resumed_shards = len(self._to_make) - len(self.missing)

    def jobs(self, scratch: Path) -> list[ShardJob]:
        schema, versions = row_features().arrow_schema, self._plan["versions"]
        folders = self._target.absolute(), scratch.absolute()
        return [
            ShardJob(self.config, shard, self._rows, versions, schema, *folders)
            for shard in self.missing
        ]

    def add_result(self, result: ShardResult) -> None:
        self._results[result.shard.file] = result

    def finish(self) -> bool:
        """Publish, once nothing is `missing`. False if a repair failed and must make all shards."""
        with self._dataset.locked():
            self.check()
            if self._repairing is None:
                self.report.extend(self._publish())
            elif not self._repair(self._repairing):
                self._repairing, self._to_make = None, self.shards
                self._store_plan()
                return False
        discard(self._work)
        return True

    def _store_plan(self) -> None:
        write_json(self._work / PLAN_NAME, self._plan)
        self._target.mkdir(parents=True, exist_ok=True)

    def _matches_plan(self, old: ConfigEntry) -> bool:
        layout = [(shard.file, shard.rows) for shard in old.shards]
        return (
            old.origin == "generated"
            and (old.settings, old.versions) == (self._plan["settings"], self._plan["versions"])
            and layout == [(shard.file, shard.rows) for shard in self.shards]
        )

    def _repair(self, old: ConfigEntry) -> bool:
        if self._dataset.manifest().configs.get(self.config) != old:
            return False
        if not self._to_make:
            self.report.unchanged.append(self.config)
        elif {result.shard for result in self._results.values()} <= set(old.shards):
            done = self._dataset.publish(self._staged, {self.config: old})
            self.report.forgotten = done.forgotten
            self.report.rebuilt = [f"{self.config}/{shard.file}" for shard in self._to_make]
        else:
            logger.warning(
                "A rebuilt shard of %s has a new checksum, so all are made again.", self.config
            )
            return False
        self.report.configs[self.config] = old
        return True

    def _publish(self) -> UpdateReport:
        results = [self._results[shard.file] for shard in self.shards]
        entry = ConfigEntry(
            origin="generated",
            settings=self._plan["settings"],
            versions=self._plan["versions"],
            **RowCounts(result.counts for result in results).as_dict(),
            rejected={},
            shards=[result.shard for result in results],
            format_version=FORMAT_VERSION,
        )
        return self._dataset.publish(self._staged, {self.config: entry})


def stopped_builds(folder: Path) -> list[str]:
    """The configs with finished shards that no build is working on. Plans with none are removed."""
    jobs = stopped_jobs(folder, "build-*", _has_finished_shards)
    return [job.name.removeprefix("build-") for job in jobs]


def _has_finished_shards(work: Path) -> bool:
    return any(work.glob("*/*/*.parquet"))
