"""Multiple choice: the result of rotating, flipping, moving and scaling a shape."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, register_task, retry
from zebra_cot.builders.games.cells import DIRECTIONS, from_rows
from zebra_cot.builders.games.symmetry import cropped, orientations
from zebra_cot.builders.games.tetris.picture import (
    PIECE_COLOURS,
    BoardPainter,
    Piece,
    piece_colour,
    shape_options,
)
from zebra_cot.builders.games.tetris.shapes import (
    Shape,
    at_origin,
    corner,
    extent,
    mirrored,
    named,
    polyominoes,
    rotations,
    shifted,
    to_rows,
)
from zebra_cot.builders.games.tetris.transforms import ENLARGE, REORIENTATIONS, apply, stages
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import COORDINATES, listed, pick, sentences

SIDES = {"easy": 7, "medium": 8, "hard": 10}
# Asymmetric shapes of five or six cells alone are too few to fill the held-out splits.
CELLS = range(5, 9)
OPERATIONS = {"easy": 2, "medium": 4, "hard": 6}
# The distractors' errors, which keep the bounding box, and how a thought describes each.
ERRORS = {
    "flip left to right": "is mirrored left to right",
    "flip top to bottom": "is mirrored top to bottom",
    "rotate 180°": "is half a turn out",
}
EFFECTS = {
    "rotate 90° clockwise": "the left column, read upwards, becomes the top row",
    "rotate 90° anticlockwise": "the right column, read downwards, becomes the top row",
    "rotate 180°": "the bottom row, read backwards, becomes the top row",
    "flip left to right": "each row stays at its height and is read backwards",
    "flip top to bottom": "the rows come in the opposite order",
    ENLARGE: "each cell becomes a block of 2 by 2",
}


@register_task
class TransformShape(Task):
    """Choose the grid that shows a shape after a sequence of turns, flips, moves and scaling."""

    config = "tetris"
    name = "transform_shape"
    answer_type = "choice"
    draws_tiny = True

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        side = SIDES[difficulty]

        def attempt() -> State | None:
            operations = _operations(rng, difficulty)
            path = stages(rng.choice(_asymmetric()), operations)
            # Two orientations in two positions, so that no option is the odd one out.
            variants = [path[-1], apply(rng.choice(list(ERRORS)), path[-1])]
            shift = rng.choice(list(DIRECTIONS.values()))
            options = rng.sample([*variants, *(shifted(shape, *shift) for shape in variants)], 4)
            swept = frozenset().union(*path, *options)
            (top, left), (rows, columns) = corner(swept), extent(swept)
            if max(rows, columns) > side or _repeats_shape(path, operations):
                return None
            offset = rng.randint(0, side - rows) - top, rng.randint(0, side - columns) - left
            grids = [to_rows(shifted(s, *offset), (side, side)) for s in (path[0], *options)]
            return {"grid": grids[0], "operations": operations, "options": grids[1:]}

        return retry(attempt)

    def identity(self, state: State) -> Sequence[list[str]]:
        """The shape after each step and the vector of each move, up to one shared symmetry."""
        path = stages(from_rows(state["grid"]), state["operations"])
        figures = [to_rows(shape) for shape in path]
        figures += [cropped({corner(a): "a", corner(b): "b"}) for a, b in pairwise(path)]
        return min(zip(*map(orientations, figures), strict=True))

    def choices(self, state: State) -> Sequence[str]:
        return list(FOUR_LETTERS)

    def answer(self, state: State) -> str:
        result = stages(from_rows(state["grid"]), state["operations"])[-1]
        return FOUR_LETTERS[[from_rows(rows) for rows in state["options"]].index(result)]

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        side, operations = len(state["grid"]), state["operations"]
        path = stages(from_rows(state["grid"]), operations)
        options = [from_rows(rows) for rows in state["options"]]
        hue = rng.randrange(len(PIECE_COLOURS))
        colour, painter = piece_colour(hue), BoardPainter(style, (side, side), has_tray=False)
        steps = StepRecorder(rng, f"At the start the shape {_describe(path[0])}.")
        steps.say("I track its box by the top left corner.")
        for number, (before, after) in enumerate(pairwise(path), 1):
            operation = operations[number - 1]
            steps.say(_intent(rng, number, operation, before))
            caption = f"Step {number}: {operation}"
            steps.show(painter.draw(caption, faint=before, pieces=[Piece(after, colour)]))
            steps.say(pick(rng, "Now it", "The shape now", "After that it"), f"{_describe(after)}.")
        verdicts = map(_compare, FOUR_LETTERS, options, [path[-1]] * len(options))
        steps.say(*verdicts, f"So the result is {self.answer(state)}.")
        return steps.explanation(
            painter.draw(pieces=[Piece(path[0], colour)]),
            shape_options(style, side, [Piece(option, colour) for option in options]),
            _question(rng, PIECE_COLOURS[hue], operations),
            reveal_step=_reveal_step(path, options),
        )


@cache
def _asymmetric() -> list[Shape]:
    """Shapes with no symmetry, so that every rotation and flip is visible."""
    return [
        rotation
        for size in CELLS
        for shape in polyominoes(size)
        if len({*rotations(shape), *rotations(mirrored(shape))}) == 8
        for rotation in rotations(shape)
    ]


def _operations(rng: Random, difficulty: str) -> list[str]:
    """Consecutive operations differ in kind, since two of a kind would compose into one."""
    kinds = {
        "move": [f"move {distance} {way}" for way in DIRECTIONS for distance in (1, 2, 3)],
        "rotate": [name for name in REORIENTATIONS if name.startswith("rotate")],
        "flip": [name for name in REORIENTATIONS if name.startswith("flip")],
    }
    operations, kind = [], ""
    for _ in range(OPERATIONS[difficulty]):
        kind = rng.choice([other for other in kinds if other != kind])
        operations.append(rng.choice(kinds[kind]))
    if difficulty == "hard":
        # Never last, or the previous picture would already show the answer, only smaller.
        operations[rng.randrange(len(operations) - 1)] = ENLARGE
    return operations


def _repeats_shape(path: Sequence[Shape], operations: Sequence[str]) -> bool:
    """Whether a rotation or flip restores an earlier orientation."""
    reshapings = sum(operation in EFFECTS for operation in operations)
    return len(set(map(at_origin, path))) <= reshapings


def _reveal_step(path: Sequence[Shape], options: Sequence[Shape]) -> int:
    """The answer shows a picture early if the last move is across the options' offset."""
    before, last = path[-2:]
    axis = int(len({corner(option)[1] for option in options}) > 1)
    is_idle = at_origin(before) == at_origin(last) and corner(before)[axis] == corner(last)[axis]
    return len(path) - 1 - is_idle


def _describe(shape: Shape) -> str:
    (top, left), (rows, columns) = corner(shape), extent(shape)
    widths = Counter(row for row, _ in sorted(shape))
    return (
        f"spans rows {top + 1} to {top + rows} and columns {left + 1} to {left + columns}, "
        f"with {listed(widths.values())} cells in its rows"
    )


def _intent(rng: Random, number: int, operation: str, shape: Shape) -> str:
    lead = pick(rng, f"Step {number} is to {operation}:", f"For step {number} I {operation}, so")
    start = named([corner(shape)])
    if operation in EFFECTS:
        return f"{lead} {EFFECTS[operation]}, and the corner stays at {start}."
    end = named([corner(apply(operation, shape))])
    return f"{lead} the outline is unchanged, and the corner goes from {start} to {end}."


def _compare(letter: str, option: Shape, result: Shape) -> str:
    faults = [
        fault
        for error, fault in ERRORS.items()
        if at_origin(apply(error, result)) == at_origin(option)
    ]
    offset = tuple(a - b for a, b in zip(corner(option), corner(result), strict=True))
    faults += [f"lies 1 cell too far {way}" for way, step in DIRECTIONS.items() if step == offset]
    return f"Option {letter} {listed(faults) if faults else 'matches in every cell'}."


def _question(rng: Random, colour: str, operations: Sequence[str]) -> str:
    ask = pick(
        rng,
        f"Apply these steps, in order, to the {colour} shape in the first picture.",
        f"The {colour} shape in the first picture goes through these steps in turn.",
    )
    rules = sentences(
        "Moves are counted in cells. Steps that are not moves leave the top left corner of the "
        "shape's bounding box where it is.",
        "Scaling turns each cell into a block of 2 by 2." if ENLARGE in operations else "",
        COORDINATES,
        "Which grid of the second picture, A to D in reading order, shows the result? Answer "
        "with the letter.",
    )
    lines = "\n".join(f"{number}. {name}" for number, name in enumerate(operations, 1))
    return f"{ask}\n\n{lines}\n\n{rules}"
