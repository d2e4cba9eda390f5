"""Choosing the rows of a dataset folder that a run asks about."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from zebra_cot.clients.prompts import Prompt
from zebra_cot.errors import InputError, check_known
from zebra_cot.eval_harness.data.shards import read_columns, read_rows_at
from zebra_cot.eval_harness.data.swapped_images import borrowed_pictures, choose_donors
from zebra_cot.eval_harness.eval_sets import EvalSet, Example
from zebra_cot.hashing import digest
from zebra_cot.io.limits import parse_json
from zebra_cot.manifest import ALL_CONFIGS, ConfigEntry, Manifest
from zebra_cot.splits import SPLIT_METHOD_COLUMNS, SPLITS, SplitMethod
from zebra_cot.verifiers.answers import score

logger = logging.getLogger(__name__)

_GRADING_COLUMNS = ["id", "config", "task", "answer", "answer_type", "choices", "state"]


def choose_configs(
    folder: Path, configs: Sequence[str], split: str
) -> tuple[dict[str, ConfigEntry], dict[str, list[str]]]:
    """The configs to ask about, and those that lack the split, each with the splits it has."""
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
    folder: Path, entry: ConfigEntry, split: str, limit: int | None, borrow: int = 0
) -> EvalSet:
    """Up to `limit` rows of the config in `folder`, each with `borrow` pictures of another row."""
    files = _files(folder, entry, split)
    keys = [(row["id"], row["task"]) for row in read_columns(files, ["id", "task"])]
    ranks = {place: rank for rank, place in enumerate(round_robin_order(keys)[:limit])}
    # A row that cannot be graded should stop the run before a model is loaded.
    for place, row in enumerate(read_columns(files, _GRADING_COLUMNS)):
        if place in ranks:
            try:
                parse_json(row["state"] or "{}")
                score(None, row)
            except ValueError as error:
                raise InputError(f"Row {row['id']}: {error}") from error
    # Counted on the chosen rows themselves, the commonest answer would win every small run.
    guesses: dict[str, str] = {}
    for shards in (files, _files(folder, entry, "train")):
        guesses |= majority_answers(read_columns(shards, ["task", "answer"]))
    donors = choose_donors(files, ranks) if borrow else {}
    items = partial(_items, files, ranks, guesses, donors, borrow)
    placements = frozenset(map(SplitMethod.of, read_columns(files, SPLIT_METHOD_COLUMNS)))
    source = {"content_digest": entry.content_digest}
    return EvalSet(folder.name, len(ranks), items, source, placements)


def round_robin_order(keys: Sequence[tuple[str, str]]) -> list[int]:
    """The places of (id, task) pairs, shuffled by id, with the tasks taking turns.

    Any prefix is balanced, and is part of every longer one.
    """
    taken: Counter[str] = Counter()
    turns = {}
    for place in sorted(range(len(keys)), key=lambda place: digest("eval", keys[place][0])):
        taken[keys[place][1]] += 1
        turns[place] = taken[keys[place][1]]
    return sorted(turns, key=turns.__getitem__)


def majority_answers(rows: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        counts[row["task"]][row["answer"]] += 1
    return {task: answers.most_common(1)[0][0] for task, answers in counts.items()}


def _items(
    files: list[Path],
    ranks: dict[int, int],
    guesses: dict[str, str],
    donors: dict[int, int],
    borrow: int,
) -> Iterator[Example]:
    with borrowed_pictures(files, set(donors.values()), borrow) as pictures_of:
        for place, row in read_rows_at(files, ranks.keys()):
            yield Example(
                {name: row[name] for name in (*_GRADING_COLUMNS, "reveal_step", "group")},
                Prompt.from_row(row),
                ranks[place],
                guesses[row["task"]],
                pictures_of(donors[place]) if place in donors else (),
            )


def _files(folder: Path, entry: ConfigEntry, split: str) -> list[Path]:
    return [folder / shard.file for shard in entry.shards if shard.split == split]
