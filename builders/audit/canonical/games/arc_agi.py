"""Canonical forms for ARC: the test input alone, since any examples of the rule would serve."""

import re
from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form, renamed, symmetries
from zebra_cot.builders.audit.canonical.games.boards import State


def generated(state: State) -> Any:
    """The forms of the panels, in any order."""
    if "wall" not in state:
        return _panel(state["test"], state["rule"][0])
    wall, steps = state["wall"], state["panel_steps"]
    spans = [match.span() for match in re.finditer(f"[^{wall}]+", state["test"][0])]
    return sorted(
        _panel([row[a:b] for row in state["test"] if row[a] != wall], state["rule"][sum(steps[:n])])
        for n, (a, b) in enumerate(spans)
    )


def _panel(rows: list[str], first: str) -> Any:
    """Drops the cells that the rule's first step crops away."""
    height, width = len(rows), len(rows[0])
    used = [(y, x) for y in range(height) for x in range(width) if rows[y][x] != "0"]
    ys, xs = zip(*used, strict=True)
    top, bottom, left, right = {
        "crop": (min(ys), max(ys) + 1, min(xs), max(xs) + 1),
        "top_half": (0, height // 2, 0, width),
        "bottom_half": (height // 2, height, 0, width),
        "left_half": (0, height, 0, width // 2),
        "right_half": (0, height, width // 2, width),
    }.get(first, (0, height, 0, width))
    kept = [row[left:right] for row in rows[top:bottom]]
    return min(_recoloured([view]) for view in symmetries(kept))


def real(state: State) -> Any:
    """Real tasks may share a small input and ask different things of it, so the output counts."""
    views = zip(symmetries(state["test"]), symmetries(state["output"]), strict=True)
    return min(_recoloured(list(pair)) for pair in views)


def _recoloured(grids: list[list[list[str]]]) -> Any:
    """Black stays black, since it is the background."""
    colours = renamed(["0", *(symbol for grid in grids for row in grid for symbol in row)])
    return [len(grid) for grid in grids], [len(grid[0]) for grid in grids], colours


FORMS: dict[str, Form] = {
    **dict.fromkeys(("arc_geometry", "arc_objects", "arc_colour", "arc_completion"), generated),
    **dict.fromkeys(("arc_real_solved", "arc_real_compared"), real),
}
