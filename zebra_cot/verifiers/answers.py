"""`score`: grade a reply, with the checker of the row's task if it has one."""

import re
from collections.abc import Mapping
from typing import Any

from zebra_cot.builders.registry import find_checker, is_registered
from zebra_cot.errors import InputError, MissingExtraError
from zebra_cot.labels import has_problem
from zebra_cot.scoring.checkers import NEEDS_PLUGIN, ONE_RIGHT_ANSWER, Checker, parse_state
from zebra_cot.scoring.verdict import Verdict, grade
from zebra_cot.trace import Trace

_GENERATED_ID = re.compile(r"-(?:train|validation|test)--?\d+-\d+$")


class MissingPluginError(InputError):
    """Matching the stored answer instead would mark the other valid solutions wrong."""


def score(reply: str | Trace | None, row: Mapping[str, Any], *, truncated: bool = False) -> Verdict:
    """Judge a reply by the row's `answer`, `answer_type` and `choices`.

    Given `task` and `state` too, any valid solution is accepted. Given `precision`, numbers agree
    if they round alike to that many decimals. Of a reply that was `truncated` at the token limit,
    only a marked answer counts. A faulty row, or one whose task's plugin is missing, raises
    InputError. No reply raises anything.
    """
    checker = None if row.get("answer_type") == "open" else checker_for(row)
    return grade(reply, row, checker, truncated=truncated)


def checker_for(row: Mapping[str, Any]) -> Checker | None:
    if not (row.get("task") and has_problem(row)):
        return None
    is_noted = isinstance(row["state"], str) and f'"{NEEDS_PLUGIN}"' in row["state"]
    needs_plugin = parse_state(row).get(NEEDS_PLUGIN) if is_noted else None
    if row.get("answer_type") in ONE_RIGHT_ANSWER and not needs_plugin:
        return None
    try:
        checker = find_checker(row["task"], row.get("config"))
    except MissingExtraError:
        if needs_plugin is None:
            # The built-in tasks that set their own rounding need no extra.
            if row.get("answer_type") == "number":
                return None
            raise
        checker = None
    if needs_plugin is None:
        # Without the note, only the task itself can tell whether it has a checker.
        is_generated = _GENERATED_ID.search(str(row.get("id")))
        needs_plugin = is_generated and not is_registered(row["task"])
    if checker is None and needs_plugin:
        raise MissingPluginError(
            f"The task {row['task']!r} is needed to grade its rows, and is not loaded. Run "
            "`zebra-cot --plugin FILE ...` with the file that defines it, or import that module."
        )
    return checker
