"""Rejects problems in which a simple property outside the rule space also explains the examples."""

from collections.abc import Iterator, Sequence

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import COLOUR_NAMES, Board, bounds, coloured, objects
from zebra_cot.builders.games.arc_agi.rules import Rule, run

SIZE_LIMITS = range(1, 12)


def is_confounded(rule: Rule, inputs: Sequence[Board], test: Board) -> bool:
    """Whether such a property selects the rule's objects in every example, but not the test."""
    runs = [run(rule, board) for board in [*inputs, test]]
    for index, step in enumerate(rule):
        if step.selects is None:
            continue
        agreements = []
        for boards in runs:
            chosen = set(step.selects(boards[index]))
            rest = coloured(boards[index]).keys() - chosen
            alternatives = _alternatives(boards[index])
            agreements.append([cells == side for cells in alternatives for side in (chosen, rest)])
        if any(all(shown) and not last for *shown, last in zip(*agreements, strict=True)):
            return True
    return False


def _alternatives(board: Board) -> Iterator[set[Cell]]:
    """The alternative selections: by outermost position, by maximum size, and by colour."""
    shapes, paint = objects(board), coloured(board)
    boxes = {shape: bounds(shape) for shape in shapes}
    for side, furthest in enumerate(bounds(paint)):
        yield set().union(*(shape for shape in shapes if boxes[shape][side] == furthest))
    for limit in SIZE_LIMITS:
        yield set().union(*(shape for shape in shapes if len(shape) <= limit))
    for digit in COLOUR_NAMES:
        yield set().union(*(shape for shape in shapes if digit in map(paint.get, shape)))
