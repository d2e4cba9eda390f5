"""The Source interface: a reader that turns a user's files into solved problems."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders.drawing import Style
from zebra_cot.builders.task import Explanation, State, Task
from zebra_cot.errors import InputError
from zebra_cot.io.rejects import Reject
from zebra_cot.scoring.checkers import ANSWER_COUNTS, NEEDS_PLUGIN, ONE_RIGHT_ANSWER
from zebra_cot.scoring.verdict import score_own_answer
from zebra_cot.splits import SPLITS


@dataclass(frozen=True)
class Record:
    """One unit of a source, such as a puzzle, a game or a photograph.

    `key` is stable and unique in the source. `where` locates it for the user, as in "a.csv:7".
    Records of one `group` share a split. Set `split` only if the user's files state one.
    """

    key: str
    where: str
    group: str
    data: Any
    split: str | None = None


class HashedRecord(Record):
    """A record whose `split` was computed by the Source, and not stated by the user's files."""


def one_split_per_group(records: Iterable[Record | Reject]) -> Iterator[Record | Reject]:
    """A group keeps the first split stated for it. Its records in other splits are rejected."""
    splits: dict[str, str] = {}
    for record in records:
        if isinstance(record, Reject):
            yield record
        elif record.split is None:
            yield replace(record, split=splits.get(record.group))
        elif (first := splits.setdefault(record.group, record.split)) == record.split:
            yield record
        else:
            yield Reject(record.where, f"repeats a {first} problem")


@dataclass(frozen=True)
class Example:
    """A solved problem: everything in a row except its id and origin."""

    task: str
    difficulty: str | None
    state: State
    explanation: Explanation
    answer: str
    answer_type: str
    choices: Sequence[str] = ()

    @classmethod
    def solve(
        cls, task: Task, state: State, difficulty: str | None, rng: Random, style: Style
    ) -> "Example":
        """Raises InputError if the task's own answer would be graded wrong."""
        answer, choices = task.answer(state), task.choices(state)
        is_plugin = not is_built_in(task)
        has_checker = type(task).accepts is not Task.accepts and (
            is_plugin or task.answer_type not in ONE_RIGHT_ANSWER
        )
        _check_answer(task, state, answer, choices, has_checker)
        return cls(
            task=task.name,
            difficulty=difficulty,
            state={**state, NEEDS_PLUGIN: has_checker, **_counts(task, state)}
            if is_plugin
            else state,
            explanation=task.explain(state, rng, style),
            answer=answer,
            answer_type=task.answer_type,
            choices=choices,
        )


def is_built_in(task: Task) -> bool:
    return type(task).__module__.startswith("zebra_cot.")


def _counts(task: Task, state: State) -> State:
    match task.count_answers(state):
        case None:
            return {}
        case (int(right), int(possible)) if 0 < right <= possible:
            return {ANSWER_COUNTS: [right, possible]}
        case other:
            raise InputError(
                f"`count_answers` of {task.name!r} gave {other!r:.80}. It must give the number of "
                "right answers and then of possible ones, such as (1, 7)."
            )


def _check_answer(
    task: Task, state: State, answer: str, choices: Sequence[str], has_checker: bool
) -> None:
    if task.answer_type == "open":
        return
    row = {"answer": answer, "answer_type": task.answer_type, "choices": choices}
    given = []

    def checker(stored: Mapping[str, Any], text: str) -> bool:
        given.append(text)
        return task.accepts(dict(stored), text)

    try:
        # `accepts` gets the state back from JSON, where tuples have become lists.
        stored = row | {"state": json.dumps(state)} if has_checker else row
        verdict = score_own_answer(stored, checker if has_checker else None)
    except InputError as error:
        raise InputError(f"The task {task.name!r} gave an unusable answer. {error}") from error
    if not verdict.correct:
        cause = (
            f"Its `accepts` was given {given[0]!r:.80}, and must accept it."
            if given
            else f"Give only the answer, in a form that parses as {task.answer_type!r}."
        )
        raise InputError(f"The task {task.name!r} rejects its own answer, {answer!r:.80}. {cause}")


class Source(ABC):
    """A reader for `zebra-cot build CONFIG --source PATH`."""

    config: ClassVar[str]
    # The `source` and `license` columns. The licence is an SPDX id, or "unknown".
    name: ClassVar[str]
    license: ClassVar[str]
    # Completes "--source for CONFIG takes ...".
    expects: ClassVar[str]
    # As for a task: whether its pictures stay legible below `TINY_BELOW` pixels.
    draws_tiny: ClassVar[bool] = False
    # The task names of its rows, if known, so that --tasks can be checked before reading.
    tasks: ClassVar[Sequence[str]] = ()

    @abstractmethod
    def recognises(self, path: Path) -> bool:
        """Whether `path` is in the format that this source reads."""

    @abstractmethod
    def records(self, path: Path) -> Iterator[Record | Reject]:
        """Stream the records. This runs in the main process, so leave slow work to `examples`."""

    def splits(self, path: Path) -> Collection[str]:
        """The splits that can get rows. `--rows` stops reading once these are full."""
        return SPLITS

    @abstractmethod
    def examples(self, record: Record, rng: Random, style: Style) -> Iterable[Example]:
        """Make a record's examples, in a worker process. Raise UnusableError to reject it."""
