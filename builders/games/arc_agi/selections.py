"""Predicates that select some of a board's objects."""

from collections.abc import Callable
from dataclasses import dataclass

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import Board, Shape, box_cells, objects, touches_edge
from zebra_cot.builders.wording import cell_name, counted, listed

MAX_NAMED = 5


@dataclass(frozen=True)
class Selection:
    """`test` takes an object and its board. `verbs` are its singular and plural wordings."""

    noun: str
    test: Callable[[Shape, Board], bool]
    verbs: tuple[str, str]
    by_size: bool = False

    def cells(self, board: Board) -> list[Cell]:
        return [cell for shape in objects(board) if self.test(shape, board) for cell in shape]

    def other_cells(self, board: Board) -> list[Cell]:
        return [cell for shape in objects(board) if not self.test(shape, board) for cell in shape]

    def survey(self, board: Board) -> str:
        shapes = objects(board)
        chosen = [cell_name(min(shape)) for shape in shapes if self.test(shape, board)]
        if len(shapes) > 2 * MAX_NAMED or not 0 < len(chosen) <= MAX_NAMED or len(shapes) == 1:
            return f"The grid holds {counted(len(shapes), 'object')}."
        summary = f"There are {len(shapes)} objects"
        if self.by_size:
            summary += f", of {listed(sorted(map(len, shapes)))} cells"
        subject, verb = ("one", self.verbs[0]) if len(chosen) == 1 else ("ones", self.verbs[1])
        return f"{summary}, and the {subject} at {listed(chosen)} {verb}."


LARGEST = Selection(
    "the largest object",
    lambda shape, board: len(shape) == max(map(len, objects(board))),
    ("is the largest", "tie for largest"),
    by_size=True,
)
SMALLEST = Selection(
    "the smallest object",
    lambda shape, board: len(shape) == min(map(len, objects(board))),
    ("is the smallest", "tie for smallest"),
    by_size=True,
)
LONE = Selection(
    "the lone cells", lambda shape, _: len(shape) == 1, ("is a lone cell", "are lone cells")
)
AT_EDGE = Selection(
    "the objects that touch the border",
    touches_edge,
    ("touches the border", "touch the border"),
)
RECTANGLES = Selection(
    "the solid rectangles",
    lambda shape, _: len(shape) == len(box_cells(shape)),
    ("is a solid rectangle", "are solid rectangles"),
)
