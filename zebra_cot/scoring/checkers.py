"""Checkers, which accept any valid solution, and what a row's state records about them."""

from collections.abc import Callable, Mapping
from typing import Any

from zebra_cot.errors import InputError
from zebra_cot.io.limits import parse_json

# Given a row's state and the answer taken from a reply: is that a valid solution?
Checker = Callable[[Mapping[str, Any], str], bool]

# State keys of a plugin task's rows. The first says whether the task has a checker.
NEEDS_PLUGIN = "needs_plugin"
# The result of its `count_answers`, so that chance is known without the plugin.
ANSWER_COUNTS = "answer_counts"
# No built-in task of these types has a checker, so their rows need no extra.
ONE_RIGHT_ANSWER = ("choice", "integer", "expression", "smiles", "open")


def problem_of(row: Mapping[str, Any]) -> dict[str, Any]:
    notes = (NEEDS_PLUGIN, ANSWER_COUNTS)
    return {key: value for key, value in parse_state(row).items() if key not in notes}


def parse_state(row: Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        state = parse_json(row["state"])
    except (TypeError, ValueError) as error:
        raise InputError(f"The row's 'state' must be a JSON string: {error}.") from error
    if not isinstance(state, dict):
        raise InputError("The row's 'state' must be a JSON string that holds an object.")
    return state
