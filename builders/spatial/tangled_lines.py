"""Follow one line through a tangle, colouring it from crossing to crossing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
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
from zebra_cot.builders.drawing import COLOURS, Canvas, Cell, Grid
from zebra_cot.builders.spatial.plane import (
    DIRECTION_NAMES,
    as_cells,
    canonical_on_grid,
    is_inside,
    moved,
)
from zebra_cot.builders.spatial.tangle import (
    AREA,
    CROSSING,
    TILES,
    Passage,
    curve,
    draw_letters,
    draw_tangle,
    follow,
    inwards,
    leaving,
)
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import COORDINATES, cell_name, listed, pick

# The other three letters are chosen among the ends of this many wrong turns.
WRONG_TURNS = 5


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


def tiles_of(state: State) -> dict[Cell, str]:
    return {(r, c): tile for r, row in enumerate(state["tiles"]) for c, tile in enumerate(row)}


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

    def draw(self, tangle: Canvas, grid: Grid, ends: Sequence[Cell]) -> Image:
        canvas = tangle.copy()
        for part, colour in ((self.done, "blue"), (self.new, "red")):
            for passage in part:
                canvas.line(curve(grid, passage), COLOURS[colour], grid.pitch * 0.24)
        return draw_letters(canvas, grid, ends).image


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
        crossings = by_level(level, Range(4, 5), Range(6, 7), Range(8, 9), step=2)
        return TangleParameters(by_level(level, 6, 7, 8, step=1), crossings)

    def min_image_size(self, parameters: TangleParameters) -> int:
        return max(448, Grid.size_for(parameters.side, 28, span=426))

    def sample(self, rng: Random, parameters: TangleParameters, split: str) -> State:
        side, answer, ranks = parameters.side, rng.randrange(4), rng.choices(range(4), k=2)
        border = [x for n in range(side) for x in ((-1, n), (side, n), (n, -1), (n, side))]

        def attempt() -> State | None:
            start = rng.choice(border)
            tiles = _lay_line(rng, side, start, parameters.crossings.low)
            cells = product(range(side), range(side))
            tiles = {cell: tiles.get(cell) or rng.choice(TILES) for cell in cells}
            rows = ["".join(tiles[row, column] for column in range(side)) for row in range(side)]
            state = {"tiles": rows, "start": start}
            line = passages(state)
            crossings = [passage for passage in line[:-1] if tiles[passage[0]] == CROSSING]
            if not parameters.crossings.low <= len(crossings) <= parameters.crossings.high:
                return None
            # Nearly straight lines are few, and can be followed at a glance.
            if len(line) < 2 * len(crossings):
                return None
            end = moved(line[-1][0], line[-1][2])
            # Other letters stand where a wrong turn at a crossing would lead.
            slips = (
                list(follow(tiles | {cell: rng.choice(TILES[1:])}, *line[0][:2]))[-1]
                for cell, *_ in rng.sample(crossings, min(WRONG_TURNS, len(crossings)))
            )
            near = [moved(cell, heading) for cell, _, heading in slips]
            spare = dict.fromkeys([*near, *rng.sample(border, len(border))])
            places = [cell for cell in spare if cell not in (start, end)][:WRONG_TURNS]
            for others in combinations(places, 3):
                # Neither its distance from S nor that from the centre may tell the right letter.
                shuffled = rng.sample([end, *others], 4)
                if ranks == [
                    sorted(shuffled, key=partial(math.dist, point)).index(end)
                    for point in (start, ((side - 1) / 2,) * 2)
                ]:
                    ends = [cell for cell in shuffled if cell != end]
                    return {**state, "ends": [*ends[:answer], end, *ends[answer:]]}
            return None

        return retry(attempt)

    def identity(self, state: State) -> list[Cell]:
        """The line's course on the grid, up to symmetry."""
        line = passages(state)
        cells = [*as_cells([state["start"]]), *(cell for cell, *_ in line)]
        return canonical_on_grid([*cells, moved(line[-1][0], line[-1][2])], len(state["tiles"]))

    def choices(self, state: State) -> Sequence[str]:
        return list(FOUR_LETTERS)

    def answer(self, state: State) -> str:
        return str(stretches(state)[-1].end)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        side, states = len(state["tiles"]), stretches(state)
        grid = Grid.fit(style, side, side, AREA)
        tangle, ends = (
            draw_tangle(tiles_of(state), grid),
            as_cells([state["start"], *state["ends"]]),
        )
        steps = StepRecorder(rng, f"The line from S enters at {cell_name(states[0].new[0][0])}.")
        steps.say_one(
            "It could be lost only at a crossing, so I colour it from one crossing to the next.",
            "I colour it as far as each crossing in turn, so as not to slip onto another line.",
        )
        for stretch in states:
            steps.show(stretch.draw(tangle, grid, ends), stretch)
            if stretch.end is None:
                way = DIRECTION_NAMES[stretch.new[-1][2]]
                steps.say_one(
                    f"It goes straight over, so I continue {way}.", f"I keep going {way}."
                )
        steps.say(f"So the line from S ends at {states[-1].end}.")
        ask = pick(rng, "At which letter does it end?", "Give the letter at its other end.")
        rule = "Follow the line that starts at S. Lines go straight over crossings."
        return steps.explanation(
            draw_letters(tangle, grid, ends).image, f"{rule} {COORDINATES} {ask}"
        )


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
            # Bends count as nearer to the edge, or a straight last stretch would tell the letter.
            leave = min(
                margin, key=lambda tile: margin[tile] + (tile == CROSSING) * 1.5 * rng.random()
            )
            tiles[cell] = stay if crossings > 0 else leave
        crossings -= tiles[cell] == CROSSING
        cell = moved(cell, heading := leaving(tiles[cell], heading))
    return tiles
