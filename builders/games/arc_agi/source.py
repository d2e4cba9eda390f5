"""Rows from the real tasks of ARC-AGI 1 and 2, one for each test input."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from zebra_cot.builders import Style, register_source
from zebra_cot.builders.games.arc_agi.boards import Board, as_answer, size
from zebra_cot.builders.games.arc_agi.comparison_trace import explain_by_comparison
from zebra_cot.builders.games.arc_agi.discovery import discover
from zebra_cot.builders.games.arc_agi.identity import canonicalise
from zebra_cot.builders.games.arc_agi.puzzle import ArcPuzzle
from zebra_cot.builders.games.arc_agi.rule_trace import RuleTrace
from zebra_cot.builders.games.arc_agi.rules import Rule, applies, result
from zebra_cot.builders.games.arc_agi.task_files import TaskFile, read_task
from zebra_cot.builders.source import Example, Record, Source
from zebra_cot.hashing import digest
from zebra_cot.io.files import find_files, relative_name
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import (
    HELD_OUT_FIRST,
    exact_split,
    hints_around,
    most_held_out,
    splits_in,
)

ARC_ID = re.compile(r"[0-9a-f]{8}")
# Only these count above the source, where /dev or ~/test may have nothing to do with splits.
OUTER_FOLDERS = ("evaluation", "eval", "training", "train")


@register_source
class ArcSource(Source):
    config = "arc_agi"
    name = "ARC-AGI"
    license = "Apache-2.0"
    tasks = ("arc_real_solved", "arc_real_compared")
    expects = "an ARC-AGI task as a .json file, or a folder with such files anywhere under it"

    def recognises(self, path: Path) -> bool:
        return bool(find_files(path, ".json"))

    def records(self, path: Path) -> Iterator[Record | Reject]:
        stated = {file: _stated_split(file, path) for file in find_files(path, ".json")}
        # For each pair's hash, the group and stated split of the first task that has it.
        first_with: dict[str, tuple[str, str | None]] = {}
        split_of_id: dict[str | None, str | None] = {}
        seen: set[str] = set()
        for file in sorted(stated, key=lambda file: HELD_OUT_FIRST.index(stated[file])):
            if name := _arc_id(file):
                split_of_id.setdefault(name, stated[file])
            where = relative_name(path, file)
            try:
                task = read_task(file)
            except UnusableError as error:
                yield error.at(where)
                continue
            pairs = sorted(digest(pair) for pair in [*task.examples, *task.tests])
            answered = [test for test in task.tests if test[1] is not None]
            content = digest(pairs)
            key = name or content[:12]
            hashes = [*pairs, *(digest(canonicalise(grid, out)) for grid, out in task.tests if out)]
            own = digest(self.config, key), split_of_id.get(name, stated[file])
            candidates = [*(first_with[h] for h in hashes if h in first_with), own]
            group, split = min(candidates, key=lambda candidate: HELD_OUT_FIRST.index(candidate[1]))
            for pair_hash in hashes:
                first_with.setdefault(pair_hash, (group, split))
            for _ in range(len(task.tests) - len(answered)):
                yield Reject(where, "test input has no output")
            if not answered:
                continue
            if not seen.isdisjoint({key, content}):
                yield Reject(where, "repeats an earlier task", key)
                continue
            seen |= {key, content}
            yield Record(key, where, group, task, split)

    def examples(self, record: Record, rng: Random, style: Style) -> Iterator[Example]:
        task: TaskFile = record.data
        boards = [board for pair in [*task.examples, *task.tests] for board in pair if board]
        if (side := max(max(size(board)) for board in boards)) + 2 > style.size:
            raise UnusableError("grid is too large for --image-size", f"it needs {side + 2} pixels")
        found = discover(task.examples)
        for test, output in dict.fromkeys(task.tests):
            if output is None:
                continue
            puzzle = ArcPuzzle(task.examples, test)
            state = {**puzzle.to_state(), "id": record.key, "output": list(output)}
            if found and _predicts(found.rule, puzzle, output):
                name = "arc_real_solved"
                explanation = RuleTrace(puzzle, paged=True).explain(rng, style)
                state["rule"] = [step.code for step in found.rule]
            else:
                name = "arc_real_compared"
                explanation = explain_by_comparison(puzzle, output, rng, style)
            yield Example(name, None, state, explanation, as_answer(output), "grid")


def _predicts(rule: Rule, puzzle: ArcPuzzle, output: Board) -> bool:
    """Whether the rule, which was found without the test output, gives that output."""
    inputs = [puzzle.test, *(given for given, _ in puzzle.examples)]
    is_unambiguous = all(applies(rule, board) for board in inputs)
    return is_unambiguous and puzzle.test != output == result(rule, puzzle.test)


def _arc_id(file: Path) -> str | None:
    return name if ARC_ID.fullmatch(name := file.stem.lower()) else None


def _stated_split(file: Path, source: Path) -> str | None:
    """By the task's id, or else by its path. evaluation/train_1.json stays held out."""
    if _arc_id(file) in _evaluation_ids():
        return "test"
    inner = Path(relative_name(source, file))
    folders = inner.parent.parts[::-1]
    mentioned = (found[0] for found in map(splits_in, (inner.stem, *folders)) if len(found) == 1)
    outer = (up.name for up in source.absolute().parents if up.name.lower() in OUTER_FOLDERS)
    named = filter(None, map(exact_split, (*folders, source.absolute().name, *outer)))
    by_folder = next(named, None) or most_held_out(*hints_around(source))
    return most_held_out(next(mentioned, None), by_folder)


@cache
def _evaluation_ids() -> frozenset[str]:
    """ARC-AGI 2 trains on most of ARC-AGI 1's evaluation set, and its folders do not say so."""
    lines = Path(__file__).with_name("evaluation_ids.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(name for line in lines if not line.startswith("#") for name in line.split())
