"""Canonical forms for RPM: the attributes on which the options differ, and their values."""

from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form, renamed, symmetries
from zebra_cot.builders.audit.canonical.games.boards import State

# The third row has the gap, so only the first two can change places.
ROW_ORDERS = ([0, 1, 2, 3, 4, 5, 6, 7], [3, 4, 5, 0, 1, 2, 6, 7])
CELL_ORDERS = [
    [cell for row in view for cell in row] for view in symmetries([[0, 1, 2], [3, 4, 5], [6, 7, 8]])
]


def matrix(state: State) -> Any:
    deciding = {key: set(values) for key, values in state["options"].items() if len({*values}) > 1}
    return min(
        sorted(
            _attribute(key, [state["matrix"][key][panel] for panel in order], offered)
            for key, offered in deciding.items()
        )
        for order in ROW_ORDERS
    )


def _attribute(key: str, values: list[Any], offered: set[Any]) -> tuple[str, Any]:
    """Keeps counts, takes positions up to symmetry, and relabels all other values."""
    kind = key.removeprefix("group_")
    if kind == "count":
        return kind, (values, sorted(offered))
    if kind == "places":
        return kind, min(
            ([_moved(bits, order) for bits in values], sorted(_moved(b, order) for b in offered))
            for order in CELL_ORDERS
        )
    numbers = renamed([*values, *sorted(offered)])
    return kind, (numbers[: len(values)], sorted(numbers[len(values) :]))


def _moved(bits: int, order: list[int]) -> list[int]:
    return [bits >> cell & 1 for cell in order]


FORMS: dict[str, Form] = dict.fromkeys(("rpm_ring", "rpm_grid", "rpm_split"), matrix)
