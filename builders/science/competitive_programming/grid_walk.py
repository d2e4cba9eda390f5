"""The maximum-sum path across a grid, by dynamic programming over its rows."""

from collections.abc import Collection
from random import Random

from PIL.Image import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import Canvas, Cell, Grid
from zebra_cot.builders.drawing.colours import BLACK
from zebra_cot.builders.science.competitive_programming.base import ContestTask, added
from zebra_cot.builders.wording import listed

Values = list[list[int | None]]
SIDES = {"easy": 4, "medium": 5, "hard": 6}
BLOCKED = {"easy": 1, "medium": 3, "hard": 4}
STORIES = (
    ("A robot crosses a warehouse", "parcels"),
    ("A harvester crosses an orchard", "baskets"),
    ("A rover crosses a plain", "samples"),
    ("A miner crosses a cave", "gems"),
)


def best_totals(values: Values) -> dict[Cell, int]:
    """The most that can be collected on the way to each cell that can be reached."""
    best: dict[Cell, int] = {}
    for row, line in enumerate(values):
        for column, value in enumerate(line):
            before = [best[cell] for cell in _predecessors((row, column), best)]
            if value is not None and (before or row == column == 0):
                best[row, column] = value + max(before, default=0)
    return best


@register_task
class GridWalk(ContestTask):
    """Collect the most on a walk that only moves right and down."""

    name = "grid_walk"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        side = SIDES[difficulty]

        def attempt() -> State | None:
            values: Values = [[rng.randint(1, 9) for _ in range(side)] for _ in range(side)]
            for index in rng.sample(range(1, side * side - 1), BLOCKED[difficulty]):
                values[index // side][index % side] = None
            best = best_totals(values)
            if len(best) < side * side - BLOCKED[difficulty]:
                return None
            return None if _greedy(values) == max(best.values()) else {"values": values}

        return retry(attempt)

    def identity(self, state: State) -> list[list[int]]:
        """The values on each anti-diagonal that some walk can visit, from either corner."""
        values, last = state["values"], len(state["values"]) - 1
        backwards = best_totals([line[::-1] for line in values[::-1]])
        cells = [(r, c) for r, c in best_totals(values) if (last - r, last - c) in backwards]
        steps = [sorted(values[r][c] for r, c in cells if r + c == n) for n in range(2 * last + 1)]
        return min(steps, steps[::-1])

    def answer(self, state: State) -> str:
        last = len(state["values"]) - 1
        return str(best_totals(state["values"])[last, last])

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        values, (opening, goods) = state["values"], rng.choice(STORIES)
        best, side = best_totals(values), len(values)
        steps = StepRecorder(rng)
        steps.say_one(
            "Always stepping to the richer neighbour can miss a better route.",
            "Many routes pass through each cell, but only the richest way there matters.",
        )
        steps.say(
            "A cell is entered from above or from the left, so its best total is its own number "
            "plus the larger total of those two. I write the totals in bold, row by row."
        )
        for row in range(side):
            cells = [cell for cell in best if cell[0] == row]
            for cell in _cells_to_describe(rng, cells, best):
                steps.say(_describe_step(values, best, cell))
            known = {cell: total for cell, total in best.items() if cell[0] <= row}
            picture = _draw(style, values, f"Row {row + 1}", known, cells)
            steps.show(picture, reveals=row == side - 1)
            steps.say(f"The totals in row {row + 1} are {listed(best[cell] for cell in cells)}.")
        walk = [(side - 1, side - 1)]
        while ways := _predecessors(walk[0], best):
            walk.insert(0, max(ways, key=best.__getitem__))
        steps.say("To check the last one, I walk back from it, always to the larger total.")
        steps.show(_draw(style, values, "The best walk", best, walk, "green"))
        steps.say(f"The green walk collects {added([values[r][c] for r, c in walk])} {goods}.")
        question = (
            f"{opening} from the top left cell to the bottom right one, moving one cell right or "
            "down at a time and never onto a dark cell. Each cell shows how many "
            f"{goods} it holds, and all are collected from every cell visited, the first and last "
            f"included. What is the largest number of {goods} that can be collected?"
        )
        return steps.explanation(_draw(style, values, "", {}), question)


def _predecessors(cell: Cell, best: dict[Cell, int]) -> list[Cell]:
    return [way for way in ((cell[0] - 1, cell[1]), (cell[0], cell[1] - 1)) if way in best]


def _greedy(values: Values) -> int:
    """The total of the greedy walk, which steps to the larger value until it is stuck."""
    open_cells = {(r, c): v for r, line in enumerate(values) for c, v in enumerate(line) if v}
    row = column = 0
    total = open_cells[0, 0]
    while ways := [way for way in ((row + 1, column), (row, column + 1)) if way in open_cells]:
        row, column = max(ways, key=open_cells.__getitem__)
        total += open_cells[row, column]
    return total


def _cells_to_describe(rng: Random, cells: list[Cell], best: dict[Cell, int]) -> list[Cell]:
    """Two cells of a row, if possible ones with two predecessors. The picture gives the rest."""
    shuffled = rng.sample(cells, len(cells))
    return sorted(sorted(shuffled, key=lambda cell: -len(_predecessors(cell, best)))[:2])


def _describe_step(values: Values, best: dict[Cell, int], cell: Cell) -> str:
    where, own = f"Row {cell[0] + 1}, column {cell[1] + 1}", values[cell[0]][cell[1]]
    ways = _predecessors(cell, best)
    if not ways:
        return f"{where} is the start, with {own}."
    result = f"{max(best[way] for way in ways)} + {own} = {best[cell]}"
    if len(ways) == 2:
        return f"{where} has {best[ways[0]]} above and {best[ways[1]]} to its left, so {result}."
    way = "above" if ways[0][1] == cell[1] else "the left"
    return f"{where} can only be entered from {way}, so {result}."


def _draw(
    style: Style,
    values: Values,
    caption: str,
    totals: dict[Cell, int],
    marked: Collection[Cell] = (),
    colour: str = "yellow",
) -> Image:
    canvas, grid = Canvas(style), Grid.fit(style, len(values), len(values))
    for cell in grid.cells():
        value, (x, y) = values[cell[0]][cell[1]], grid.centre(cell)
        plain = style.theme.block if value is None else style.theme.cell
        grid.fill(canvas, cell, style.theme.tint(colour) if cell in marked else plain)
        if cell in totals:
            canvas.text(grid.box(cell, 7)[:2], str(value), 16, BLACK, anchor="lt")
            canvas.text((x, y + 6), str(totals[cell]), 27, BLACK, bold=True)
        elif value is not None:
            canvas.text((x, y), str(value), 25, BLACK)
    grid.rule(canvas)
    grid.label(canvas)
    canvas.caption(caption)
    return canvas.image
