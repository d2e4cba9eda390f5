"""One generated config on its way into a folder: its plan, what is done of it, and what is left."""

import json
import logging
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path

from zebra_cot.builders.building.shard_jobs import PlannedShard, Receipt, ShardJob, plan_shards
from zebra_cot.builders.generation import RowGenerator
from zebra_cot.builders.recipe import Recipe
from zebra_cot.builders.storage import UpdateReport
from zebra_cot.builders.storage.ownership import check_ours, check_replaceable, is_deleted
from zebra_cot.builders.storage.publishing import publish, settled
from zebra_cot.builders.storage.shards import is_intact
from zebra_cot.builders.storage.tally import Tally
from zebra_cot.builders.versions import generator_versions
from zebra_cot.hashing import digest
from zebra_cot.io.atomic import write_json
from zebra_cot.io.output.work_area import WORK_AREA, discard, resumable_job, stopped_jobs
from zebra_cot.manifest import ConfigEntry, Manifest
from zebra_cot.rows import row_features

logger = logging.getLogger(__name__)

PLAN_NAME = "plan.json"


class ConfigBuild:
    """Inside `claimed`: `resume`, run the `jobs`, `receive` their receipts, and `finish`."""

    def __init__(
        self, config: str, folder: Path, rows: int, recipe: Recipe, overwrite: bool
    ) -> None:
        self.config, self._folder, self._overwrite = config, folder, overwrite
        self._rows = RowGenerator(config, recipe)
        self._shards = plan_shards(rows)
        plan = {
            "settings": {"rows": rows, **asdict(recipe)},
            "versions": generator_versions(config, map(type, self._rows.tasks)),
            "shards": [asdict(shard) for shard in self._shards],
        }
        self._plan = json.loads(json.dumps(plan))  # lists for tuples, as in a stored one
        self._work = folder / WORK_AREA / f"build-{config}"
        # Named after the plan, so that a worker left over from another cannot write into it.
        self._staged = self._work / digest(self._plan)
        self._target = self._staged / config
        self._receipts: dict[str, Receipt] = {}
        # The published entry, if it has this plan and only its damaged shards are wanted.
        self._mending: ConfigEntry | None = None
        self._wanted = self._shards
        self.report = UpdateReport()

    @property
    def shard_count(self) -> int:
        return len(self._shards)

    @property
    def missing(self) -> list[PlannedShard]:
        return [shard for shard in self._wanted if shard.file not in self._receipts]

    def check(self, manifest: Manifest) -> None:
        check_replaceable(self._folder, manifest, self.config, "generated", self._overwrite)
        paths = (self._folder / self.config / shard.file for shard in self._shards)
        check_ours(self._folder, manifest, paths)

    def claimed(self) -> AbstractContextManager[None]:
        """Keep other builds off this config. Afterwards, only finished shards are left behind."""
        notice = f"Waiting for another build of {self.config} into {self._folder} to end."
        return resumable_job(self._work, _has_finished_shards, notice)

    def resume(self, manifest: Manifest) -> None:
        """Find what is done already, in the folder or by a stopped run, and store the plan."""
        held = manifest.configs.get(self.config)
        if held and self._is_planned(held) and not is_deleted(self._folder, self.config, held):
            self._mending = held
            self._wanted = [
                planned
                for planned, shard in zip(self._shards, held.shards, strict=True)
                if not is_intact(self._folder / self.config / shard.file, shard)
            ]
        if not self._target.is_dir():
            if _has_finished_shards(self._work):
                logger.warning(
                    "Dropped a stopped build of %s, which had other settings or code.", self.config
                )
            discard(self._work)
        if self._wanted:
            self._store_plan()
        for planned in self._shards:
            path = self._target / planned.file
            if (receipt := Receipt.read(path)) and is_intact(path, receipt.shard):
                self.receive(receipt)
            else:
                Receipt.path(path).unlink(missing_ok=True)
                path.unlink(missing_ok=True)
        self.report.resumed_shards = len(self._wanted) - len(self.missing)

    def jobs(self, scratch: Path) -> list[ShardJob]:
        schema, versions = row_features().arrow_schema, self._plan["versions"]
        places = self._target.absolute(), scratch.absolute()
        return [
            ShardJob(self.config, shard, self._rows, versions, schema, *places)
            for shard in self.missing
        ]

    def receive(self, receipt: Receipt) -> None:
        self._receipts[receipt.shard.file] = receipt

    def finish(self) -> bool:
        """Publish, once nothing is `missing`. False means that more shards are wanted after all."""
        with settled(self._folder) as manifest:
            self.check(manifest)
            if self._mending is None:
                self.report.extend(self._publish(manifest))
            elif not self._mend(manifest, self._mending):
                self._mending, self._wanted = None, self._shards
                self._store_plan()
                return False
        discard(self._work)
        return True

    def _store_plan(self) -> None:
        write_json(self._work / PLAN_NAME, self._plan)
        self._target.mkdir(parents=True, exist_ok=True)

    def _is_planned(self, held: ConfigEntry) -> bool:
        layout = [(shard.file, shard.rows) for shard in held.shards]
        return (
            held.origin == "generated"
            and (held.settings, held.versions) == (self._plan["settings"], self._plan["versions"])
            and layout == [(shard.file, shard.rows) for shard in self._shards]
        )

    def _mend(self, manifest: Manifest, held: ConfigEntry) -> bool:
        if manifest.configs.get(self.config) != held:
            return False
        if not self._wanted:
            self.report.unchanged.append(self.config)
        elif {receipt.shard for receipt in self._receipts.values()} <= set(held.shards):
            done = publish(self._folder, manifest, self._staged, {self.config: held})
            self.report.forgotten = done.forgotten
            self.report.rebuilt = [f"{self.config}/{shard.file}" for shard in self._wanted]
        else:
            logger.warning(
                "A shard of %s came out otherwise than before, so all are made again.", self.config
            )
            return False
        self.report.configs[self.config] = held
        return True

    def _publish(self, manifest: Manifest) -> UpdateReport:
        receipts, tally = [self._receipts[shard.file] for shard in self._shards], Tally()
        for receipt in receipts:
            tally.extend(receipt.counts)
        entry = ConfigEntry(
            origin="generated",
            settings=self._plan["settings"],
            versions=self._plan["versions"],
            **tally.columns(),
            rejected={},
            shards=[receipt.shard for receipt in receipts],
        )
        return publish(self._folder, manifest, self._staged, {self.config: entry})


def stopped_builds(folder: Path) -> list[str]:
    """The configs with finished shards that no build is working on. Plans with none are removed."""
    jobs = stopped_jobs(folder, "build-*", _has_finished_shards)
    return [job.name.removeprefix("build-") for job in jobs]


def _has_finished_shards(work: Path) -> bool:
    return any(work.glob("*/*/*.parquet"))
