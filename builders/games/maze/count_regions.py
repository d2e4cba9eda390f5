"""Count the connected regions by flood filling them one at a time."""

from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import Cell, Colour
from zebra_cot.builders.games.cells import CORNERS, SIDES, connected_components, neighbours
from zebra_cot.builders.games.maze.base import MazeTask
from zebra_cot.builders.games.maze.board import Maze
from zebra_cot.builders.games.maze.layouts import SIDES_BY_DIFFICULTY, scattered
from zebra_cot.builders.games.maze.picture import MazePainter, region_colour
from zebra_cot.builders.games.symmetry import canonical_shape
from zebra_cot.builders.wording import COORDINATES, cell_name, counted, pick, sentences

COUNTS = {"easy": (2, 6), "medium": (4, 9), "hard": (8, 15)}
# The wall densities that give many regions, not all of them single cells.
WALL_DENSITIES = {"light": (0.35, 0.52), "dark": (0.2, 0.38)}


@register_task
class CountRegions(MazeTask):
    """Count the regions of light cells joined by sides, or of dark cells joined by corners too."""

    name = "count_regions"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        count, shade = rng.randint(*COUNTS[difficulty]), rng.choice(list(WALL_DENSITIES))
        side = SIDES_BY_DIFFICULTY[difficulty]

        def attempt() -> State | None:
            maze = scattered(rng, side, rng.uniform(*WALL_DENSITIES[shade]))
            state = {**maze.to_state(), "shade": shade}
            if not self.belongs(state, split) or len(found := regions_of(state)) != count:
                return None
            return state if difficulty == "easy" or _reveal_step(found) > 2 else None

        return retry(attempt, limit=200_000)

    def identity(self, state: State) -> list[str]:
        maze = Maze.from_state(state)
        return canonical_shape(maze.open_cells if state["shade"] == "light" else maze.walls)

    def answer(self, state: State) -> str:
        return str(len(regions_of(state)))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        shade = state["shade"]
        painter = MazePainter(Maze.from_state(state), style, light_margin=shade == "dark")
        found = regions_of(state)
        tints: dict[Cell, Colour] = {}
        numbers: dict[Cell, int] = {}
        steps = StepRecorder(rng)
        steps.say_one(
            "If I colour each region whole before looking for the next, none is counted twice.",
            f"Any {shade} cell that my colouring has not reached must start a new region.",
        )
        for number, region in enumerate(found, 1):
            tints |= dict.fromkeys(region, region_colour(number - 1))
            numbers |= dict.fromkeys(region, number)
            steps.say(_next_region(rng, shade, cell_name(min(region)), number))
            steps.show(painter.draw(f"Region {number}", tints=tints, numbers=numbers))
            steps.say(f"Region {number} covers {counted(len(region), 'cell')}.")
            steps.say(_corner_link(region) if shade == "dark" else _corner_gap(region, found))
        steps.say(f"No {shade} cell is left uncoloured, so there are {len(found)} regions.")
        question = sentences(_question(rng, shade), COORDINATES)
        return steps.explanation(painter.draw(), question, reveal_step=_reveal_step(found))


def regions_of(state: State) -> list[frozenset[Cell]]:
    maze = Maze.from_state(state)
    if state["shade"] == "light":
        return connected_components(maze.open_cells)
    return connected_components(maze.walls, SIDES + CORNERS)


def _reveal_step(found: list[frozenset[Cell]]) -> int:
    """The answer is evident once only one region, or only single cells, are uncoloured."""
    return next(
        done
        for done in range(1, len(found))
        if done == len(found) - 1 or all(len(region) == 1 for region in found[done:])
    )


def _question(rng: Random, shade: str) -> str:
    rule = (
        "Light cells are connected only through a shared side, not through a corner."
        if shade == "light"
        else "Dark cells are connected through a shared side or a shared corner."
    )
    ask = pick(
        rng,
        f"How many separate regions do the {shade} cells form?",
        f"Count the connected regions of {shade} cells.",
    )
    return f"{ask} {rule}"


def _next_region(rng: Random, shade: str, first: str, number: int) -> str:
    return pick(
        rng,
        f"The first uncoloured {shade} cell is {first}, and I fill region {number} from there.",
        f"Reading row by row, {first} has no colour yet, so it starts region {number}.",
    )


def _corner_gap(region: frozenset[Cell], found: list[frozenset[Cell]]) -> str:
    """Point out a diagonal contact with another region, which does not connect them."""
    others = frozenset().union(*found) - region
    for cell in sorted(region):
        for corner in neighbours(cell, CORNERS):
            if corner in others:
                one, other = cell_name(cell), cell_name(corner)
                return f"{one} meets {other} only at a corner, which is no link."
    return ""


def _corner_link(region: frozenset[Cell]) -> str:
    """Point out a diagonal contact that does connect two parts of the region."""
    pieces = connected_components(region)
    for cell in sorted(pieces[0]):
        for corner in neighbours(cell, CORNERS):
            if corner in region and corner not in pieces[0]:
                one, other = cell_name(cell), cell_name(corner)
                return f"The corner between {one} and {other} counts as a link."
    return ""
