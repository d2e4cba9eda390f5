"""Chance level, and whether a scaffold reveals the answer."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from zebra_cot.builders.registry import find_answer_counter
from zebra_cot.errors import MissingExtraError
from zebra_cot.labels import has_problem
from zebra_cot.scoring.answer_types.choices import option_letters, same_option
from zebra_cot.scoring.answer_types.texts import YES_OR_NO
from zebra_cot.scoring.checkers import ANSWER_COUNTS

# Where MathVision and EMMA list no options, the picture has A to E.
_OPTIONS_IN_PICTURE = 5
# Enough for the rows in progress, each of which is looked up once per condition.
_ROWS_CACHED = 512


class ChanceLevels(NamedTuple):
    """`chance` is among all possible answers, and `chance_left` among those not yet ruled out.

    Both are 0 for a free-form answer, unless the scaffold has a shortlist. `revealed` is None if
    the row has no `reveal_step`.
    """

    revealed: bool | None
    chance: float
    chance_left: float


def chance_levels(row: Mapping[str, Any], steps_given: int) -> ChanceLevels:
    right, possible = _answer_counts(row)
    state = json.loads(row["state"]) if steps_given and row.get("state") else {}
    ruled_out = set().union(*state.get("ruled_out", [])[:steps_given])
    if "shortlist" in state:
        # A shortlist holds exactly one right answer.
        right_left, left = 1, len(set(state["shortlist"]) - ruled_out)
    else:
        right_left, left = right, max(right, possible - len(ruled_out))
    revealed = None
    if row.get("reveal_step") is not None:
        revealed = steps_given >= row["reveal_step"] or 0 < left == right_left
    return ChanceLevels(
        revealed, right / possible if possible else 0.0, right_left / left if left else 0.0
    )


def _answer_counts(row: Mapping[str, Any]) -> tuple[int, int]:
    """How many answers are right, and how many are possible. Both are 0 for a free-form one."""
    if has_problem(row) and (counts := _from_task(row["task"], row["config"], row["state"])):
        return counts
    answer, choices = row["answer"], row["choices"]
    if row["answer_type"] == "choice" and choices:
        letters = option_letters(choices)
        # An answer stored as an option's text, as in RPM, matches no letter: count one.
        return sum(same_option(x, answer, choices) for x in letters) or 1, len(letters)
    if choices:
        return 1, len(set(choices))
    if row["answer_type"] == "choice":
        return 1, _OPTIONS_IN_PICTURE
    is_yes_or_no = row["answer_type"] == "text" and answer.lower().rstrip(".") in YES_OR_NO
    return (1, 2) if is_yes_or_no else (0, 0)


@lru_cache(_ROWS_CACHED)
def _from_task(task: str, config: str, state: str) -> tuple[int, int] | None:
    problem = json.loads(state)
    if ANSWER_COUNTS in problem:
        right, possible = problem[ANSWER_COUNTS]
        return right, possible
    # If counting needed a missing extra, grading would already have failed for it.
    with suppress(MissingExtraError):
        if counter := find_answer_counter(task, config):
            return counter(problem)
    return None
