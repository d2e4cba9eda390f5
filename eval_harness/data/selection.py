"""Selecting the configs and rows of a dataset folder to evaluate."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zebra_cot.clients.prompts import Prompt
from zebra_cot.errors import InputError, check_known
from zebra_cot.eval_harness.conditions import Condition
from zebra_cot.eval_harness.data.shards import read_columns, read_rows_at
from zebra_cot.eval_harness.data.swapped_images import choose_swaps, spooled_pictures
from zebra_cot.eval_harness.eval_sets import EvalSet, Example, LongestSolution
from zebra_cot.hashing import digest
from zebra_cot.io.limits import parse_json
from zebra_cot.manifest import ALL_CONFIGS, ConfigEntry, Manifest
from zebra_cot.rows import level_of
from zebra_cot.splits import SPLIT_METHOD_COLUMNS, SPLITS, SplitMethod
from zebra_cot.verifiers.answers import score
from zebra_cot.views import step_words

logger = logging.getLogger(__name__)

_GRADING_COLUMNS = ["id", "config", "task", "answer", "answer_type", "choices", "state"]


@dataclass(frozen=True)
class RowFilter:
    """`--tasks` and `--levels`. An empty sequence keeps all."""

    tasks: Sequence[str] = ()
    levels: Sequence[int] = ()

    def keeps(self, row: Mapping[str, Any]) -> bool:
        has_level = not self.levels or level_of(row) in self.levels
        return has_level and (not self.tasks or row["task"] in self.tasks)


EVERY_ROW = RowFilter()


def choose_configs(
    folder: Path, configs: Sequence[str], split: str
) -> tuple[dict[str, ConfigEntry], dict[str, list[str]]]:
    """The configs to evaluate, and the skipped ones, each with the splits that it has."""
    check_known("split", split, SPLITS)
    entries = Manifest.read(folder).configs
    named = [name for name in dict.fromkeys(configs) if name != ALL_CONFIGS]
    for name in named:
        check_known("config", name, entries)
    wanted = named if named and ALL_CONFIGS not in configs else list(entries)
    skipped = {
        name: list(entries[name].splits) for name in wanted if split not in entries[name].splits
    }
    lacking = ", ".join(f"{name} (has {' and '.join(has)})" for name, has in skipped.items())
    if len(skipped) == len(wanted) or skipped.keys() & named:
        raise InputError(
            f"There is no {split} split in {lacking or folder}. Choose other --configs or --split."
        )
    if skipped:
        logger.warning("Left out, for lack of a %s split: %s.", split, lacking)
    return {name: entries[name] for name in wanted if name not in skipped}, skipped


def config_eval_set(
    folder: Path,
    entry: ConfigEntry,
    split: str,
    limit: int | None,
    conditions: Sequence[Condition] = (),
    row_filter: RowFilter = EVERY_ROW,
) -> EvalSet:
    """Up to `limit` rows of the config in `folder`, with all that `conditions` need."""
    files = _files(folder, entry, split)
    labels = list(read_columns(files, ["id", "task", "level", "difficulty"]))
    kept = [index for index, row in enumerate(labels) if row_filter.keeps(row)]
    order = round_robin_order([(labels[index]["id"], labels[index]["task"]) for index in kept])
    positions = {kept[number]: position for position, number in enumerate(order[:limit])}
    # A row that cannot be graded should stop the run before a model is loaded.
    for index, row in enumerate(read_columns(files, _GRADING_COLUMNS)):
        if index in positions:
            try:
                parse_json(row["state"] or "{}")
                score(None, row)
            except ValueError as error:
                raise InputError(f"Row {row['id']}: {error}") from error
    if any(condition.variant == "words" for condition in conditions):
        _check_words(files, positions.keys())
    # Prefer the train split: counted on the evaluated rows, the baseline would be inflated.
    majority: dict[str, str] = {}
    for shards in (files, _files(folder, entry, "train")):
        majority |= majority_answers(read_columns(shards, ["task", "answer"]))
    swap_count = max((c.steps or 0 for c in conditions if c.variant == "swapped"), default=0)
    swaps = choose_swaps(files, positions) if swap_count else {}

    def examples() -> Iterator[Example]:
        with spooled_pictures(files, set(swaps.values()), swap_count) as pictures_of:
            for index, row in read_rows_at(files, positions.keys()):
                swapped = pictures_of(swaps[index]) if index in swaps else ()
                solution = Prompt.from_row(row)
                yield Example(row, solution, positions[index], majority[row["task"]], swapped)

    placements = frozenset(map(SplitMethod.of, read_columns(files, SPLIT_METHOD_COLUMNS)))
    source = {"content_digest": entry.content_digest}
    longest = partial(_longest_solution, files)
    return EvalSet(folder.name, len(positions), examples, source, placements, longest)


def stored_levels(folder: Path, entry: ConfigEntry, split: str) -> set[int]:
    rows = read_columns(_files(folder, entry, split), ["level", "difficulty"])
    return {level for level in map(level_of, rows) if level is not None}


def _check_words(files: Sequence[Path], indices: Set[int]) -> None:
    for index, row in enumerate(read_columns(files, ["id", "messages", "steps"])):
        if index in indices:
            step_words(row, _reply_texts(row).count(None))


def _longest_solution(files: Sequence[Path]) -> LongestSolution:
    most, longest = 0, ""
    for row in read_columns(files, ["messages", "steps"]):
        parts = _reply_texts(row)
        count = parts.count(None)
        with suppress(InputError):  # a row need not have words
            parts += step_words(row, count)
        most, longest = max(most, count), max(longest, "\n".join(filter(None, parts)), key=len)
    return LongestSolution(most, longest)


def _reply_texts(row: Mapping[str, Any]) -> list[str | None]:
    """None stands for a picture."""
    parts = (part for turn in row["messages"][1:] for part in turn["content"])
    return [None if part["type"] == "image" else part["text"] for part in parts]


def round_robin_order(keys: Sequence[tuple[str, str]]) -> list[int]:
    """The indices of (id, task) pairs, shuffled by a hash of the id, round-robin over the tasks.

    Every prefix is balanced across tasks, so a larger `--limit` only adds rows.
    """
    taken: Counter[str] = Counter()
    rounds = {}
    for index in sorted(range(len(keys)), key=lambda index: digest("eval", keys[index][0])):
        taken[keys[index][1]] += 1
        rounds[index] = taken[keys[index][1]]
    return sorted(rounds, key=rounds.__getitem__)


def majority_answers(rows: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        counts[row["task"]][row["answer"]] += 1
    return {task: answers.most_common(1)[0][0] for task, answers in counts.items()}


def _files(folder: Path, entry: ConfigEntry, split: str) -> list[Path]:
    return [folder / shard.file for shard in entry.shards if shard.split == split]
