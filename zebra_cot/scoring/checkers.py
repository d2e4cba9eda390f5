"""Which rows are graded by their task's own checker, and what to do if it is not loaded."""

import re
from collections.abc import Mapping
from typing import Any

from zebra_cot.errors import InputError, MissingExtraError
from zebra_cot.labels import has_problem
from zebra_cot.limits import parse_json
from zebra_cot.registry import Checker, find_checker, knows_task

# In the state of a task from outside this package: whether that task has a checker.
NEEDS_PLUGIN = "needs_plugin"
# Beside it: what its `count_answers` gave, so that chance is known without the plugin.
ANSWER_COUNTS = "answer_counts"
# No built-in task of these types has a checker, so their rows need no extra.
ONE_RIGHT_ANSWER = ("choice", "integer", "expression", "smiles", "open")

_GENERATED_ID = re.compile(r"-(?:train|validation|test)--?\d+-\d+$")


class MissingPluginError(InputError):
    """Matching the stored answer instead would mark the other valid solutions wrong."""


def checker_for(row: Mapping[str, Any]) -> Checker | None:
    if not (row.get("task") and has_problem(row)):
        return None
    is_noted = isinstance(row["state"], str) and f'"{NEEDS_PLUGIN}"' in row["state"]
    needs_plugin = _state(row).get(NEEDS_PLUGIN) if is_noted else None
    if row["answer_type"] in ONE_RIGHT_ANSWER and not needs_plugin:
        return None
    try:
        checker = find_checker(row["task"], row.get("config"))
    except MissingExtraError:
        if needs_plugin is None:
            # The built-in tasks that set their own rounding need no extra.
            if row["answer_type"] == "number":
                return None
            raise
        checker = None
    if needs_plugin is None:
        # Without the note, only the task itself can tell whether it has a checker.
        is_generated = _GENERATED_ID.search(str(row.get("id")))
        needs_plugin = is_generated and not knows_task(row["task"])
    if checker is None and needs_plugin:
        raise MissingPluginError(
            f"The task {row['task']!r} is needed to grade its rows, and is not loaded. Run "
            "`zebra-cot --plugin FILE ...` with the file that defines it, or import that module."
        )
    return checker


def problem_of(row: Mapping[str, Any]) -> dict[str, Any]:
    notes = (NEEDS_PLUGIN, ANSWER_COUNTS)
    return {key: value for key, value in _state(row).items() if key not in notes}


def _state(row: Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        state = parse_json(row["state"])
    except (TypeError, ValueError) as error:
        raise InputError(f"The row's 'state' must be a JSON string: {error}.") from error
    if not isinstance(state, dict):
        raise InputError("The row's 'state' must be a JSON string that holds an object.")
    return state
