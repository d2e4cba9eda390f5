"""Rows from a user's material: read in one process, made in several, kept in order."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from zebra_cot.builders.building.workers import ordered_map
from zebra_cot.builders.recipe import Recipe
from zebra_cot.builders.source import HashedRecord, Record, Source
from zebra_cot.hashing import derive_seed
from zebra_cot.io.on_disk import DiskDict
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import hints_around, hints_for_file, is_presplit, most_held_out
from zebra_cot.rows import Row
from zebra_cot.splits import STATED_RULE, split_of, with_rule

OTHER_TASK = "left out by --tasks"


def source_rows(
    source: Source, path: Path, recipe: Recipe, caps: Mapping[str, int] | None, workers: int
) -> Iterator[tuple[Row, str] | Reject]:
    """Yield each row with its split, and each reject. Stop reading once every cap is reached.

    Records whose split is full are skipped, and are not counted as rejects.
    """
    kept: Counter[str] = Counter()

    def is_full(split: str) -> bool:
        return caps is not None and kept[split] >= caps[split]

    jobs = (
        item
        for item in _deduplicated(_with_stated_splits(source.records(path), path))
        if isinstance(item, Reject) or not is_full(_split(item))
    )
    with closing(ordered_map(partial(_make_rows, source, recipe), jobs, workers)) as results:
        for split, outcomes in results:
            for outcome in outcomes:
                # Workers run ahead, so the split may have filled since the job was handed out.
                if split is not None and is_full(split):
                    break
                if isinstance(outcome, Reject):
                    yield outcome
                elif split is not None:
                    kept[split] += 1
                    yield outcome, split
            if caps is not None and all(map(is_full, caps)):
                return


def _with_stated_splits(items: Iterator[Record | Reject], path: Path) -> Iterator[Record | Reject]:
    """Records from a path such as test.pgn or val/ get that split, whatever the source."""
    hints = hints_for_file(path, path) if path.is_file() else hints_around(path)
    # train_test.pgn is unsplit. Where two names disagree, the more held-out one wins.
    is_unsplit = [*hints.values()].count(hints.get("train", "")) > 1
    is_stated = path.exists() and not is_unsplit and is_presplit(hints, path)
    for item in items:
        if is_stated and isinstance(item, Record) and item.split is None:
            item = replace(item, split=most_held_out(*hints))
        yield item


def _split(record: Record) -> str:
    return record.split or split_of(record.group)


def _deduplicated(items: Iterator[Record | Reject]) -> Iterator[Record | Reject]:
    with DiskDict() as seen:
        for item in items:
            if isinstance(item, Reject) or seen.add(item.key):
                yield item
            else:
                yield Reject(item.where, "repeats an earlier record", item.key)


def _make_rows(
    source: Source, recipe: Recipe, item: Record | Reject
) -> tuple[str | None, list[Row | Reject]]:
    if isinstance(item, Reject):
        return None, [item]
    rng = Random(derive_seed("telling", source.name, item.key, recipe.seed))
    try:
        examples = list(source.examples(item, rng, recipe.style(rng)))
    except UnusableError as error:
        return _split(item), [error.at(item.where)]
    is_stated = item.split and not isinstance(item, HashedRecord)
    outcomes: list[Row | Reject] = []
    for number, example in enumerate(examples):
        if recipe.tasks and example.task not in recipe.tasks:
            outcomes.append(Reject(item.where, OTHER_TASK, example.task))
        elif recipe.difficulties and example.difficulty not in recipe.difficulties:
            outcomes.append(Reject(item.where, "left out by --difficulty", str(example.difficulty)))
        else:
            row = recipe.row(
                example,
                id=f"{source.config}-{example.task}-{item.key}-{number}",
                config=source.config,
                group=with_rule(STATED_RULE, item.group) if is_stated else item.group,
                source=source.name,
                license=source.license,
            )
            outcomes.append(row)
    return _split(item), outcomes or [Reject(item.where, "holds no usable problem")]
