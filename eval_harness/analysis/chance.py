"""What guessing would score, and what a scaffold gives away."""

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
# Each of the rows in flight is asked about once for each condition.
_ROWS_CACHED = 512


class ChanceLevels(NamedTuple):
    """`chance` is among all possible answers, and `chance_left` among those not yet ruled out.

    Both are 0 for a free answer, until a scaffold makes a shortlist. `revealed` is None where the
    row has no `reveal_step`.
    """

    revealed: bool | None
    chance: float
    chance_left: float


def odds(row: Mapping[str, Any], steps_given: int) -> ChanceLevels:
    right, possible = _answer_counts(row)
    state = json.loads(row["state"]) if steps_given and row.get("state") else {}
    ruled_out = set().union(*state.get("ruled_out", [])[:steps_given])
    if "shortlist" in state:
        # A trace's candidates are the answer and rivals that fail.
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
    """How many answers are right, and how many are possible. Both are 0 for a free answer."""
    if has_problem(row) and (counts := _from_task(row["task"], row["config"], row["state"])):
        return counts
    answer, choices = row["answer"], row["choices"]
    if row["answer_type"] == "choice" and choices:
        letters = option_letters(choices)
        # A key that is an option's text, as in RPM's numbered options, names no letter.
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
    # A built-in task that counts its answers needs no extra, or needs it for grading as well.
    with suppress(MissingExtraError):
        if counter := find_answer_counter(task, config):
            return counter(problem)
    return None
