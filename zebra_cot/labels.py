"""The model labels that `refine --mode verify` stores in a row's `state`."""

from collections.abc import Mapping
from typing import Any

from zebra_cot.io.limits import parse_json

LABELS_KEY = "model_labels"
_TRACE_NOTES = ("ruled_out", "shortlist", LABELS_KEY)
# The verdicts on a step that flag its row.
FAULTS = {
    "contradicts_picture": "a step that contradicts its picture",
    "faulty_logic": "a step whose logic is faulty",
}


def model_labels(row: Mapping[str, Any]) -> list[dict[str, Any]]:
    """One entry for each model that judged the row. docs/refine.md has their keys."""
    state: Any = row.get("state")
    return parse_json(state).get(LABELS_KEY, []) if _may_have_labels(state) else []


def reveal_step_estimator(row: Mapping[str, Any]) -> str | None:
    """The model whose estimate the row's `reveal_step` is. None if it is computed or unknown."""
    filled = (label["model"] for label in model_labels(row) if label["fills_reveal_step"])
    return next(filled, None)


def has_problem(row: Mapping[str, Any]) -> bool:
    """Whether `state` holds a problem. That of an imported row holds labels at most."""
    state: Any = row.get("state")
    return parse_json(state).keys() != {LABELS_KEY} if _may_have_labels(state) else bool(state)


def without_trace_notes(state: Mapping[str, Any]) -> dict[str, Any]:
    """The problem alone, without the keys that describe one trace of it."""
    return {key: value for key, value in state.items() if key not in _TRACE_NOTES}


def _may_have_labels(state: Any) -> bool:
    return isinstance(state, str) and f'"{LABELS_KEY}"' in state
