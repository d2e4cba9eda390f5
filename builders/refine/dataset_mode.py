"""The base class of the modes whose input is a dataset folder: reword and verify."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from zebra_cot.builders.published.names import as_list, stored_names
from zebra_cot.builders.refine.filters import check_row
from zebra_cot.builders.refine.json_client import JsonClient
from zebra_cot.builders.refine.mode import DroppedError, Job, JobBatch, Mode, SkippedError
from zebra_cot.builders.storage.reading import choose_shards, read_shard
from zebra_cot.clients.prompts import EncodedPart
from zebra_cot.io.rejects import UnusableError
from zebra_cot.manifest import Manifest, Shard
from zebra_cot.rows import Row
from zebra_cot.trace import ANSWER_PREFIX

Names = str | Sequence[str]


class DatasetMode(Mode):
    """Each config is a batch that keeps its origin, and each row stays in its split."""

    def __init__(self, folder: Path, configs: Names = (), splits: Names = ()) -> None:
        self._folder = folder
        self._configs, self._splits = as_list(configs), as_list(splits)

    @abstractmethod
    def refine_row(self, row: Row, client: JsonClient) -> Row: ...

    def batches(self) -> list[JobBatch]:
        entries = Manifest.read(self._folder).configs
        configs = stored_names(self._folder, self._configs)
        choose_shards(self._folder, configs, self._splits)  # refuses unknown splits
        shards = choose_shards(self._folder, configs, [])
        return [
            JobBatch(
                [config],
                self._jobs(config, entries[config].shards),
                sum(entries[config].splits.values()),
                entries[config].origin,
                entries[config].settings,
            )
            for config in dict.fromkeys(path.parent.name for path in shards)
        ]

    def refine(self, job: Job, client: JsonClient) -> Row:
        if self._splits and job.split not in self._splits:
            raise SkippedError("not in --splits")
        try:
            check_row(job.data)
        except UnusableError as error:
            raise DroppedError(error.reason, f"in the input: {error.detail}") from None
        return self.refine_row(job.data, client)

    def _jobs(self, config: str, shards: Sequence[Shard]) -> Iterator[Job]:
        for shard in shards:
            for row in read_shard(self._folder / config / shard.file, shard):
                yield Job(row["id"], config, row, shard.split, cast(Row, row))


@dataclass(frozen=True)
class TraceStep:
    """A thought, which may be empty, and the pictures after it, named "picture 1" and so on."""

    thought: str
    pictures: dict[str, bytes]


def split_steps(parts: Sequence[EncodedPart]) -> list[TraceStep]:
    steps: list[TraceStep] = []
    drawn = 0
    for part in parts:
        if isinstance(part, str) or not steps:
            steps.append(TraceStep(part if isinstance(part, str) else "", {}))
        if isinstance(part, bytes):
            drawn += 1
            steps[-1].pictures[f"picture {drawn}"] = part
    return steps


def answer_wording(row: Row) -> str:
    return row["messages"][-1]["content"][-1]["text"].removeprefix(ANSWER_PREFIX).strip()
