"""Find the size of the largest region, by filling and counting each in turn."""

from dataclasses import dataclass
from math import ceil
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import neighbours
from zebra_cot.builders.games.maze.base import MazeTask
from zebra_cot.builders.games.maze.board import Maze, all_cells
from zebra_cot.builders.games.maze.layouts import MazeParameters, side_of
from zebra_cot.builders.games.maze.picture import MazePainter, size_for_numbers
from zebra_cot.builders.games.maze.regions import (
    Coloured,
    Region,
    corner_gap,
    next_region,
    regions_of,
)
from zebra_cot.builders.levels import Range, by_level, require
from zebra_cot.builders.symmetry import canonical_shape
from zebra_cot.builders.wording import COORDINATES, pick, sentences

# The minimum size of the second largest region relative to the largest, so counting is needed.
MIN_SIZE_RATIO = 0.75
MIN_REGION = 2
SEEDS_TRIED = 8


@dataclass(frozen=True)
class LargestParameters(MazeParameters):
    """The largest region has `size` cells."""

    regions: Range
    size: Range

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.regions.low >= 2, "regions must be at least 2.")
        require(self.size.low >= 4, "size must be at least 4.")
        # The area, walls included, that the two largest need, and that each other one does.
        area = 3 * self.size.high + (self.size.high // 2 + 1) * (self.regions.high - 2)
        require(
            area <= self.side**2,
            "The regions do not fit in the maze. Raise side, or lower regions or size.",
        )


@register_task
class LargestRegion(MazeTask):
    """Count the cells of the largest connected region of open cells."""

    name = "largest_region"
    answer_type = "integer"

    def parameters(self, level: int) -> LargestParameters:
        return LargestParameters(
            side=side_of(level),
            regions=by_level(level, Range(2, 3), Range(4, 5), Range(6, 8), step=2),
            size=by_level(level, Range(5, 10), Range(8, 15), Range(12, 24)),
        )

    def min_image_size(self, parameters: LargestParameters) -> int:
        return size_for_numbers(parameters.side, parameters.size.high)

    def sample(self, rng: Random, parameters: LargestParameters, split: str) -> State:
        size, count = parameters.size.sample(rng), parameters.regions.sample(rng)
        close = ceil(MIN_SIZE_RATIO * size)

        def attempt() -> State | None:
            free, found = set(all_cells(parameters.side)), []
            for number in range(count):
                least = (size, close, MIN_REGION)[min(number, 2)]
                most = rng.randint(max(least, size // 3), size - 1) if number else size
                tries = (_grown(rng, free, most) for _ in range(SEEDS_TRIED))
                if not (region := next((x for x in tries if len(x) >= least), None)):
                    return None
                found.append(region)
                free -= region.union(*map(neighbours, region))
            # Among four or more, the first two pictures never hold the answer.
            if count > 3 and found[0] in sorted(found, key=min)[:2]:
                return None
            maze = Maze(parameters.side, frozenset().union(*found))
            return {**maze.to_state(), "shade": "light"}

        return retry(attempt)

    def identity(self, state: State) -> list[str]:
        return canonical_shape(Maze.from_state(state).open_cells)

    def answer(self, state: State) -> str:
        return str(max(map(len, regions_of(state))))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        painter, found = MazePainter(Maze.from_state(state), style), regions_of(state)
        answer, best = self.answer(state), 0
        steps = StepRecorder(rng)
        steps.say_one(
            "Winding regions are hard to compare by eye, so I fill each one and count its cells.",
            "I colour and count the regions one by one, and keep the highest count.",
        )
        for number, region in enumerate(found, 1):
            shows = answer if str(len(region)) == answer else None
            coloured = Coloured(found[:number], shows, counts_cells=True)
            steps.say(next_region(rng, "light", region, number))
            steps.show(coloured.draw(painter), coloured)
            steps.say(corner_gap(region, found[number:]), _compared(number, len(region), best))
            best = max(best, len(region))
        steps.say(f"No light cell is left uncoloured, so the largest region has {best} cells.")

        question = pick(
            rng,
            "How many cells are in the largest connected region of light cells?",
            "The dark walls cut the light cells into regions. How many cells has the biggest?",
        )
        rule = "Cells are connected only through a shared side."
        return steps.explanation(painter.draw(), sentences(question, rule, COORDINATES))


def _grown(rng: Random, free: set[Cell], size: int) -> Region:
    """Up to `size` connected cells. Growing mostly from the newest ones makes them wind."""
    cells = [rng.choice(sorted(free))] if free else []
    growing = list(cells)
    while growing and len(cells) < size:
        tip = growing[-1] if rng.random() < 0.7 else rng.choice(growing)
        if onward := [cell for cell in neighbours(tip) if cell in free and cell not in cells]:
            cells.append(min(onward, key=lambda cell: _crowding(cell, cells) + 1.5 * rng.random()))
            growing.append(cells[-1])
        else:
            growing.remove(tip)
    return frozenset(cells)


def _crowding(cell: Cell, cells: list[Cell]) -> int:
    return sum(neighbour in cells for neighbour in neighbours(cell))


def _compared(number: int, size: int, best: int) -> str:
    has = f"Region {number} has {size} cells"
    if best == 0:
        return f"{has}, the count to beat."
    if size == best:
        return f"{has}, which only equals the best so far."
    return f"{has}, which {'beats' if size > best else 'falls short of'} {best}."
