"""A walker that goes where each cell sends it, until it leaves the board."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from random import Random

from PIL.Image import Image

from zebra_cot.builders import (
    Explanation,
    State,
    StepRecorder,
    StepState,
    Style,
    Task,
    register_task,
    retry,
)
from zebra_cot.builders.drawing import COLOURS, Canvas, Cell, Grid
from zebra_cot.builders.drawing.reading import CellReader, Reading, Template
from zebra_cot.builders.levels import Range, by_level, require
from zebra_cot.builders.picture_reader import GridPictureReader, check_progress, reads, refuse
from zebra_cot.builders.wording import cell_name

SIDE = 5
CENTRE = (SIDE // 2, SIDE // 2)
CELLS = [(row, column) for row in range(SIDE) for column in range(SIDE)]
MOVES = {"U": (-1, 0), "R": (0, 1), "D": (1, 0), "L": (0, -1)}
WORDS = {"U": "up", "R": "right", "D": "down", "L": "left"}
WALKER, TRAIL = "@", "."
PALETTE = {"U": "red", "R": "yellow", "D": "blue", "L": "pink", WALKER: "black", TRAIL: "white"}
EXITS_PER_SIDE = 2
QUESTION = (
    "From the centre, go up on red, right on yellow, down on blue and left on pink. "
    "Which way do you leave the board?"
)


@dataclass(frozen=True)
class ArrowParameters:
    steps: Range

    def __post_init__(self) -> None:
        require(self.steps.low >= 4 and self.steps.high <= 9, "steps must be from 4 to 9.")


@dataclass(frozen=True)
class Walked(StepState):
    """The board once the walker has stood on `cells`."""

    arrows: dict[Cell, str]
    cells: list[Cell]

    @property
    def signs(self) -> dict[Cell, str]:
        return self.arrows | dict.fromkeys(self.cells, TRAIL) | {self.cells[-1]: WALKER}

    def words(self) -> str:
        return f"The walker is on {cell_name(self.cells[-1])}."

    def answer(self) -> str | None:
        arrow = self.arrows[self.cells[-1]]
        return WORDS[arrow] if leads_off(self.cells[-1], arrow) else None


def moved(cell: Cell, arrow: str) -> Cell:
    return cell[0] + MOVES[arrow][0], cell[1] + MOVES[arrow][1]


def leads_off(cell: Cell, arrow: str) -> bool:
    return not all(0 <= index < SIDE for index in moved(cell, arrow))


def arrows_of(state: State) -> dict[Cell, str]:
    return dict(zip(CELLS, "".join(state["grid"]), strict=True))


def route(arrows: Mapping[Cell, str]) -> list[Cell]:
    """The cells that the walker stands on, from the centre to the one that it leaves from."""
    cells = [CENTRE]
    while not leads_off(cells[-1], arrows[cells[-1]]):
        cells.append(moved(cells[-1], arrows[cells[-1]]))
    return cells


def walk(arrows: dict[Cell, str]) -> list[Walked]:
    cells = route(arrows)
    return [Walked(arrows, cells[: step + 1]) for step in range(1, len(cells))]


@cache
def _routes(lengths: Range, first: str, last: str) -> list[list[list[Cell]]]:
    """By length, all the routes that start and end with these arrows."""
    fewest, most = lengths
    routes, ending = [[CENTRE, moved(CENTRE, first)]], []
    for steps in range(2, most + 1):
        onward = ((cells, moved(cells[-1], arrow)) for cells in routes for arrow in MOVES)
        routes = [[*cells, cell] for cells, cell in onward if cell in CELLS and cell not in cells]
        if steps >= fewest and (found := [one for one in routes if leads_off(one[-1], last)]):
            ending.append(found)
    return ending


def _fill(rng: Random, fixed: Mapping[Cell, str]) -> State | None:
    """Around the centre each arrow is equally common, and leads off the board equally often."""
    arrows = dict(fixed)
    for arrow in MOVES:
        edge = [cell for cell in CELLS if leads_off(cell, arrow)]
        wanted = EXITS_PER_SIDE - sum(arrows.get(cell) == arrow for cell in edge)
        if len(free := [cell for cell in edge if cell not in arrows]) < wanted:
            return None
        arrows |= dict.fromkeys(rng.sample(free, wanted), arrow)
    spare = Counter(dict.fromkeys(MOVES, len(CELLS) // len(MOVES)))
    spare -= Counter(arrow for cell, arrow in arrows.items() if cell != CENTRE)
    free = [cell for cell in CELLS if cell not in arrows]
    rest = dict(zip(free, rng.sample(list(spare.elements()), spare.total()), strict=False))
    if spare.total() != len(free) or any(leads_off(*pair) for pair in rest.items()):
        return None
    arrows |= rest
    return {"grid": ["".join(arrows[row, c] for c in range(SIDE)) for row in range(SIDE)]}


def _draw(signs: Mapping[Cell, str], style: Style) -> Image:
    canvas, grid = Canvas(style), Grid.fit(style, SIDE, SIDE)
    for cell, sign in signs.items():
        grid.fill(canvas, cell, COLOURS[PALETTE[sign]])
    grid.rule(canvas)
    return canvas.image


@register_task
class FollowArrows(Task):
    """Simulate a walker on a board of arrows, which are drawn as colours."""

    config = "competitive_programming"
    name = "follow_arrows"
    answer_type = "text"
    draws_tiny = True

    def parameters(self, level: int) -> ArrowParameters:
        return ArrowParameters(by_level(level, Range(4, 6), Range(7, 8), Range(9, 9)))

    def min_tiny_size(self, parameters: ArrowParameters) -> int:
        return SIDE

    def sample(self, rng: Random, parameters: ArrowParameters, split: str) -> State:
        # Sampled independently, so that the first arrow does not predict the answer.
        first, last = rng.choices(list(MOVES), k=2)
        routes = rng.choice(_routes(parameters.steps, first, last))

        def attempt() -> State | None:
            cells = rng.choice(routes)
            fixed = {
                cell: next(arrow for arrow in MOVES if moved(cell, arrow) == onward)
                for cell, onward in pairwise(cells)
            }
            return _fill(rng, {**fixed, cells[-1]: last})

        return retry(attempt)

    def answer(self, state: State) -> str:
        arrows = arrows_of(state)
        return WORDS[arrows[route(arrows)[-1]]]

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        arrows, steps = arrows_of(state), StepRecorder(rng)
        for walked in walk(arrows):
            steps.say(f"I go {WORDS[arrows[walked.cells[-2]]]}.")
            steps.show(_draw(walked.signs, style), walked)
        steps.say("This cell leads off the board.")
        return steps.explanation(_draw(arrows, style), QUESTION)

    def cues(self, state: State) -> dict[str, Hashable]:
        """The feature that each shortcut baseline predicts from."""
        arrows = arrows_of(state)
        exits = Counter(arrow for cell, arrow in arrows.items() if leads_off(cell, arrow))
        return {
            "the first arrow": arrows[CENTRE],
            "the commonest arrow": Counter(arrows.values()).most_common(1)[0][0],
            "the side with most exits": max(MOVES, key=exits.__getitem__),
            "the first two arrows": "".join(arrows[cell] for cell in route(arrows)[:2]),
        }


@reads(FollowArrows.name)
class FollowArrowsReader(GridPictureReader):
    _step = 0

    def cell_reader(self) -> CellReader:
        return _cell_reader(self.style)

    def check(self, reading: Reading, max_steps: int) -> None:
        arrows = arrows_of(self.state)
        stages, drawn = [arrows, *(x.signs for x in walk(arrows))], dict(reading.items())
        if drawn not in stages:
            refuse("The board never looks like this on the walk.")
        check_progress(stages.index(drawn), self._step, max_steps)
        self._step = stages.index(drawn)


@cache
def _cell_reader(style: Style) -> CellReader:
    signs = dict(zip(CELLS, PALETTE, strict=False))
    templates = [Template(sign, _draw(signs, style), cell) for cell, sign in signs.items()]
    return CellReader(Grid.fit(style, SIDE, SIDE), templates)
