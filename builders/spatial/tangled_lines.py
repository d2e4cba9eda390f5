"""Follow one line through a tangle, colouring it from crossing to crossing."""

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from PIL.Image import Image

from zebra_cot.builders import (
    Explanation,
    Range,
    State,
    StepRecorder,
    StepState,
    Style,
    Task,
    by_level,
    register_task,
    require,
    retry,
)
from zebra_cot.builders.drawing import COLOURS, Canvas, Cell, Grid, Point
from zebra_cot.builders.spatial.plane import (
    DIRECTION_NAMES,
    as_cells,
    canonical_path,
    is_inside,
    moved,
)
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import COORDINATES, cell_name, listed, pick

# A tile holds two lines. They cross, or they turn as a ray would at a mirror of that slant.
CROSSING, TILES = "+", "+/\\"
AREA = (56, 30, 482, 456)

# A cell, the direction in which the line enters it, and that in which it leaves.
Passage = tuple[Cell, Cell, Cell]


@dataclass(frozen=True)
class TangleParameters:
    side: int
    crossings: Range

    def __post_init__(self) -> None:
        require(self.side >= 5 and self.crossings.low >= 2, "side must be at least 5, crossings 2.")
        most = self.side**2 // 4
        require(
            self.side // 2 <= self.crossings.high <= most,
            f"crossings must reach {self.side // 2} to {most}.",
        )


def leaving(tile: str, heading: Cell) -> Cell:
    down, across = heading
    return {"/": (-across, -down), "\\": (across, down)}.get(tile, heading)


def follow(tiles: Mapping[Cell, str], cell: Cell, heading: Cell) -> Iterator[Passage]:
    """A line that comes from outside passes each tile at most twice, and leaves again."""
    for _ in range(2 * len(tiles)):
        if cell not in tiles:
            return
        yield cell, heading, (heading := leaving(tiles[cell], heading))
        cell = moved(cell, heading)


def tiles_of(state: State) -> dict[Cell, str]:
    return {(r, c): tile for r, row in enumerate(state["tiles"]) for c, tile in enumerate(row)}


def inwards(end: Cell, side: int) -> Cell:
    """The direction from a cell just outside the grid into it."""
    return (end[0] < 0) - (end[0] >= side), (end[1] < 0) - (end[1] >= side)


def passages(state: State) -> list[Passage]:
    (start,) = as_cells([state["start"]])
    heading = inwards(start, len(state["tiles"]))
    return list(follow(tiles_of(state), moved(start, heading), heading))


@dataclass(frozen=True)
class Stretch(StepState):
    """The line is coloured over `done`, and now over `new`, up to a crossing or to the `end`."""

    done: Sequence[Passage]
    new: Sequence[Passage]
    end: str | None

    def words(self) -> str:
        *through, (cell, _, heading) = self.new
        way = DIRECTION_NAMES[heading]
        if self.end:
            cells = listed(cell_name(cell) for cell, *_ in self.new)
            return f"The colour runs through {cells}, and leaves the grid at {self.end}."
        bends = f"through {listed(cell_name(cell) for cell, *_ in through)} " if through else ""
        return f"The colour runs {bends}to the crossing at {cell_name(cell)}, heading {way}."

    def answer(self) -> str | None:
        return self.end

    def draw(self, tangle: Canvas, grid: Grid) -> Image:
        canvas = tangle.copy()
        for part, colour in ((self.done, "blue"), (self.new, "red")):
            for passage in part:
                canvas.line(_curve(grid, passage), COLOURS[colour], grid.pitch * 0.24)
        return canvas.image


def stretches(state: State) -> list[Stretch]:
    line, tiles = passages(state), tiles_of(state)
    stops = [n for n, (cell, *_) in enumerate(line[:-1], 1) if tiles[cell] == CROSSING]
    end = FOUR_LETTERS[as_cells(state["ends"]).index(moved(line[-1][0], line[-1][2]))]
    bounds = zip([0, *stops], [*stops, len(line)], strict=True)
    return [Stretch(line[:a], line[a:b], end if b == len(line) else None) for a, b in bounds]


@register_task
class TangledLines(Task):
    """Follow a line through a tangle of others, to the letter at which it ends."""

    config = "spatial"
    name = "tangled_lines"
    answer_type = "choice"
    max_level = None

    def parameters(self, level: int) -> TangleParameters:
        crossings = by_level(level, Range(3, 4), Range(5, 6), Range(7, 9), step=2)
        return TangleParameters(by_level(level, 5, 6, 7, step=1), crossings)

    def min_image_size(self, parameters: TangleParameters) -> int:
        return max(448, Grid.size_for(parameters.side, 28, span=426))

    def sample(self, rng: Random, parameters: TangleParameters, split: str) -> State:
        side, answer = parameters.side, rng.randrange(4)
        border = [x for n in range(side) for x in ((-1, n), (side, n), (n, -1), (n, side))]

        def attempt() -> State | None:
            start = rng.choice(border)
            tiles = _lay_line(rng, side, start, parameters.crossings.low)
            cells = product(range(side), repeat=2)
            tiles = {cell: tiles.get(cell) or rng.choice(TILES) for cell in cells}
            rows = ["".join(tiles[row, column] for column in range(side)) for row in range(side)]
            state = {"tiles": rows, "start": start}
            line = passages(state)
            crossings = [passage for passage in line[:-1] if tiles[passage[0]] == CROSSING]
            if not parameters.crossings.low <= len(crossings) <= parameters.crossings.high:
                return None
            end = moved(line[-1][0], line[-1][2])
            # The other letters stand where a wrong turn at a crossing would lead.
            slips = (
                list(follow(tiles | {cell: rng.choice(TILES[1:])}, *line[0][:2]))[-1]
                for cell, *_ in rng.sample(crossings, len(crossings))
            )
            near = [moved(cell, heading) for cell, _, heading in slips]
            spare = dict.fromkeys([*near, *rng.sample(border, len(border))])
            ends = rng.sample([cell for cell in spare if cell not in (start, end)][:3], 3)
            return {**state, "ends": [*ends[:answer], end, *ends[answer:]]}

        return retry(attempt)

    def identity(self, state: State) -> list[Cell]:
        """The line's course, up to symmetry."""
        line = passages(state)
        cells = [*as_cells([state["start"]]), *(cell for cell, *_ in line)]
        return canonical_path([*cells, moved(line[-1][0], line[-1][2])])

    def choices(self, state: State) -> Sequence[str]:
        return list(FOUR_LETTERS)

    def answer(self, state: State) -> str:
        return str(stretches(state)[-1].end)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        side, states = len(state["tiles"]), stretches(state)
        grid = Grid.fit(style, side, side, AREA)
        tangle = _draw_tangle(state, grid)
        steps = StepRecorder(rng, f"The line from S enters at {cell_name(states[0].new[0][0])}.")
        steps.say_one(
            "It could be lost only at a crossing, so I colour it from one crossing to the next.",
            "I colour it as far as each crossing in turn, so as not to slip onto another line.",
        )
        for stretch in states:
            steps.show(stretch.draw(tangle, grid), stretch)
            if stretch.end is None:
                way = DIRECTION_NAMES[stretch.new[-1][2]]
                steps.say_one(
                    f"It goes straight over, so I continue {way}.", f"I keep going {way}."
                )
        steps.say(f"So the line from S ends at {states[-1].end}.")
        ask = pick(rng, "At which letter does it end?", "Give the letter at its other end.")
        rule = "Follow the line that starts at S. Lines go straight over crossings."
        return steps.explanation(tangle.image, f"{rule} {COORDINATES} {ask}")


def _lay_line(rng: Random, side: int, start: Cell, crossings: int) -> dict[Cell, str]:
    """Choose tiles along the line: to stay inside until it has its crossings, then to leave."""
    tiles: dict[Cell, str] = {}
    cell = moved(start, heading := inwards(start, side))
    for _ in range(2 * side**2):
        if not is_inside(cell, side):
            break
        if cell not in tiles:
            after = {tile: moved(cell, leaving(tile, heading)) for tile in rng.sample(TILES, 3)}
            margin = {tile: min(*at, side - 1 - max(at)) for tile, at in after.items()}
            # Tiles that are laid already may lead it out too early, so new cells are preferred.
            stay = max(
                after,
                key=lambda tile: (
                    margin[tile] >= 0,
                    after[tile] not in tiles or rng.random() < 0.5,
                ),
            )
            tiles[cell] = stay if crossings > 0 else min(margin, key=margin.__getitem__)
        crossings -= tiles[cell] == CROSSING
        cell = moved(cell, heading := leaving(tiles[cell], heading))
    return tiles


def _curve(grid: Grid, passage: Passage) -> list[Point]:
    """A straight line across the tile, or a quarter circle about one of its corners."""
    cell, *ways = passage
    enters, leaves = (complex(across, down) * grid.pitch / 2 for down, across in ways)
    centre = complex(*grid.centre(cell))
    points = [centre - enters, centre + leaves]
    if enters != leaves:
        angles = (cmath.rect(1, math.pi / 2 * n / 6) for n in range(7))
        corner = centre - enters + leaves
        points = [corner - leaves * angle.real + enters * angle.imag for angle in angles]
    return [(point.real, point.imag) for point in points]


def _draw_tangle(state: State, grid: Grid) -> Canvas:
    canvas, theme, side = Canvas(grid.style), grid.style.theme, grid.rows
    canvas.rectangle(grid.bounds, theme.cell)
    grid.rule(canvas)
    for cell, tile in tiles_of(state).items():
        for heading in ((1, 0), (0, 1)) if tile == CROSSING else ((1, 0), (-1, 0)):
            canvas.line(
                _curve(grid, (cell, heading, leaving(tile, heading))), theme.block, grid.pitch * 0.1
            )
    size = max(grid.style.legible, min(16, grid.pitch * 0.45))
    for number in range(side):
        x, y = grid.centre((number, number))
        canvas.text((16, y), str(number + 1), size)
        canvas.text((x, 496), str(number + 1), size)
    for letter, end in zip(
        "S" + FOUR_LETTERS, as_cells([state["start"], *state["ends"]]), strict=True
    ):
        (down, across), radius = inwards(end, side), min(13, grid.pitch * 0.45)
        x, y = grid.centre(moved(end, (down, across)))
        at = x - across * (grid.pitch / 2 + radius), y - down * (grid.pitch / 2 + radius)
        canvas.circle(at, radius, theme.tint("green" if letter == "S" else "yellow"), theme.ink, 1)
        canvas.text(at, letter, size, COLOURS["black"], bold=True)
    return canvas
