"""Checks of a task's problems and answers."""

import json
from collections.abc import Iterator
from itertools import pairwise
from types import SimpleNamespace

from zebra_cot.builders.audit.contract.specimens import NotApplicableError, Specimens
from zebra_cot.builders.audit.guessing import blind_guesses, commonest_answer
from zebra_cot.builders.drawing import TINY_BELOW
from zebra_cot.builders.generation import generate_row, sample_problem
from zebra_cot.builders.levels import HARD
from zebra_cot.builders.recipe import Recipe
from zebra_cot.hashing import digest
from zebra_cot.scoring import ANSWER_TYPES
from zebra_cot.splits import SPLITS, split_of
from zebra_cot.trace import Trace
from zebra_cot.verifiers.answer_leaks import states_answer_early
from zebra_cot.verifiers.answers import score


def described(sample: Specimens) -> Iterator[str]:
    """The task has a description and a known answer type."""
    if sample.task.answer_type not in ANSWER_TYPES:
        yield f"The answer type {sample.task.answer_type!r} is unknown."
    if not sample.task.description.endswith("."):
        yield "The first line of the class's docstring must be a sentence."


def correct(sample: Specimens) -> Iterator[str]:
    """An independent checker confirms every answer, and refuses other problems' answers."""
    if (checker := sample.checker) is None:
        raise NotApplicableError("Give one with --checker.")
    for problem in [*sample.problems, *sample.large_problems]:
        if not checker(problem.state, problem.answer):
            yield f"The checker refuses {problem.answer!r} for {problem}."
    pairs = [(x, other) for x, other in pairwise(sample.problems[:21]) if x.answer != other.answer]
    if sum(checker(x.state, other.answer) for x, other in pairs) >= len(pairs) / 2:
        yield "The checker accepts most answers of other problems."


def scored(sample: Specimens) -> Iterator[str]:
    """`score` accepts the task's answers, and refuses those that the checker refuses."""
    task, checker = sample.task, sample.checker
    if task.answer_type == "open":
        raise NotApplicableError("An open answer needs a judge.")
    for problem, other in pairwise([*sample.problems[::10], *sample.large_problems[::3]]):
        row = {
            "task": task.name,
            "state": json.dumps(problem.state),
            "answer": problem.answer,
            "answer_type": task.answer_type,
            "choices": list(task.choices(problem.state)),
        }
        if score(f"Final Answer: {problem.answer}", row).correct is not True:
            yield f"The right answer to {problem}, {problem.answer!r}, is graded wrong."
        is_wrong = checker and other.answer != problem.answer
        is_wrong = is_wrong and checker and not checker(problem.state, other.answer)
        if is_wrong and score(f"Final Answer: {other.answer}", row).correct is not False:
            yield f"A wrong answer to {problem}, {other.answer!r}, is graded right."


def unguessable(sample: Specimens) -> Iterator[str]:
    """Guessers that see no picture do no better than chance."""
    task = sample.task
    rows = [
        SimpleNamespace(answer=x.answer, choices=list(task.choices(x.state)), wording=None)
        for x in sample.problems
    ]
    if any(len(set(row.choices)) < len(row.choices) for row in rows):
        yield "A problem offers one option twice."
    if any(bool(row.choices) != (task.answer_type == "choice") for row in rows):
        yield 'A task has `choices` if, and only if, its answer type is "choice".'
    yield from (f"{x}." for x in [commonest_answer(rows), *blind_guesses(rows)] if x.too_good)


def varied(sample: Specimens) -> Iterator[str]:
    """Under 1% of problems repeat."""
    distinct = len({digest(problem.state) for problem in sample.problems})
    if distinct < 0.99 * len(sample.problems):
        yield f"Only {distinct} of {len(sample.problems)} problems differ."


def reproducible(sample: Specimens) -> Iterator[str]:
    """A row depends only on its seed and index, and lies in its own split."""
    task, recipe = sample.task, Recipe(seed=7, image_size=TINY_BELOW)
    for level, split in enumerate(SPLITS):
        level = min(level, HARD if task.max_level is None else task.max_level)
        row = generate_row(task, level, split, 0, recipe)
        trace = Trace.from_row(row)
        if split_of(row["group"]) != split:
            yield f"{row['id']} belongs to another split. Make `identity` deterministic."
        if task.answer_type != "open" and score(trace.text, row).correct is not True:
            yield f"The trace of {row['id']} is graded wrong."
        if states_answer_early(trace, row):
            yield f"A thought of {row['id']} states the answer before `reveal_step`."
        if split == "train" and row != generate_row(task, level, split, 0, recipe):
            yield f"{row['id']} differs when it is made again. Take all randomness from `rng`."
    # Seed plus index would make seed 7's first problem seed 0's eighth.
    if sample_problem(task, 0, "train", 7, 0) == sample_problem(task, 0, "train", 0, 7):
        yield "Two seeds give the same problem."


CHECKS = [described, correct, scored, unguessable, varied, reproducible]
