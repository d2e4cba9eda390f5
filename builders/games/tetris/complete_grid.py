"""Fill a grid's empty cells with given pieces: an exact cover problem, solved by backtracking."""

from itertools import islice
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, register_task, retry
from zebra_cot.builders.games.cells import from_rows
from zebra_cot.builders.games.symmetry import canonical_shape
from zebra_cot.builders.games.tetris.picture import BoardPainter, Piece, piece_colour
from zebra_cot.builders.games.tetris.shapes import Shape, different_pieces, to_rows
from zebra_cot.builders.games.tetris.tiling import (
    Node,
    assemble,
    cells_of,
    explore,
    mask_of,
    repeats_a_mistake,
    search,
)
from zebra_cot.builders.games.tetris.tiling_story import TilingStory
from zebra_cot.builders.wording import COORDINATES, listed, pick, sentences

SIDES = {"easy": 6, "medium": 6, "hard": 7}
# With three smaller pieces, there are too few distinct gaps to fill the held-out splits.
PIECE_SIZES = {"easy": (5, 6, 6), "medium": (4, 4, 5, 5, 5), "hard": (4, 4, 5, 5, 5, 5, 5)}
MIN_DEAD_ENDS = {"easy": 0, "medium": 1, "hard": 2}
MAX_PICTURES = {"easy": 6, "medium": 12, "hard": 20}
# A problem is rejected if proving its solution unique takes more nodes than this.
MAX_NODES = 80


@register_task
class CompleteGrid(Task):
    """Fill a grid's empty cells with the given pieces, which fit in exactly one way."""

    config = "tetris"
    name = "complete_grid"
    answer_type = "grid"
    draws_tiny = True

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        side, sizes = SIDES[difficulty], PIECE_SIZES[difficulty]
        everything = from_rows(["#" * side] * side)

        def attempt() -> State | None:
            pieces = different_pieces(rng, rng.sample(sizes, len(sizes)))
            region = assemble(rng, pieces, side, side)
            if region is None:
                return None
            state = {"grid": to_rows(everything - cells_of(region), (side, side))}
            if not self.belongs(state, split) or not _accepts(region, pieces, difficulty):
                return None
            return {**state, "pieces": [to_rows(piece) for piece in pieces]}

        return retry(attempt)

    def identity(self, state: State) -> list[str]:
        """The canonical shape of the empty region, as in `tile_silhouette`."""
        return canonical_shape(from_rows(state["grid"], "."))

    def answer(self, state: State) -> str:
        return str(_numbered(state, _search(state)[-1]))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        side, nodes = len(state["grid"]), _search(state)
        pieces = [
            Piece(from_rows(rows), piece_colour(number), str(number + 1))
            for number, rows in enumerate(state["pieces"])
        ]
        names = [f"piece {piece.label}" for piece in pieces]
        painter = BoardPainter(style, (side, side))
        story = TilingStory(rng, painter, from_rows(state["grid"]), pieces, names)
        steps, sizes = StepRecorder(rng), [len(piece.cells) for piece in pieces]
        total = f"{' + '.join(map(str, sizes))} = {sum(sizes)} cells"
        steps.say_one(
            f"The pieces have {total}, just as many as are empty. I always work where there is "
            "least choice, so that a mistake shows early.",
            f"The gap takes all the pieces, {total}. To guess as little as I can, I look for the "
            "cell or piece with the fewest placements.",
        )
        story.record(steps, nodes)
        rows = ("".join(map(str, row)) for row in _numbered(state, nodes[-1]))
        steps.say(f"With 0 for the dark cells, the rows read {listed(rows)}.")
        question = story.picture(nodes[0]), _question(rng, side, len(pieces))
        # With one piece left, the last gap shows where it goes.
        return steps.explanation(*question, reveal_step=steps.shown - 1)


def _accepts(region: int, pieces: list[Shape], difficulty: str) -> bool:
    """Whether the solution is unique, and its search is short but has enough dead ends."""
    nodes = []
    remaining = explore(region, pieces)
    for node in islice(remaining, MAX_PICTURES[difficulty] + 1):
        nodes.append(node)
        if node.solved:
            break
    dead_ends = sum(node.dead_end is not None for node in nodes)
    if not nodes[-1].solved or dead_ends < MIN_DEAD_ENDS[difficulty]:
        return False
    if repeats_a_mistake(nodes):
        return False
    return all(not later.solved and n < MAX_NODES for n, later in enumerate(remaining))


def _search(state: State) -> list[Node]:
    region = mask_of(from_rows(state["grid"], "."))
    return search(region, [from_rows(rows) for rows in state["pieces"]])


def _numbered(state: State, solution: Node) -> list[list[int]]:
    numbers = {cell: piece + 1 for piece, mask in solution.placed for cell in cells_of(mask)}
    side = range(len(state["grid"]))
    return [[numbers.get((row, column), 0) for column in side] for row in side]


def _question(rng: Random, side: int, count: int) -> str:
    ask = pick(
        rng,
        f"Fill the light cells of the grid with the {count} pieces below it.",
        f"Complete the grid: the {count} pieces below it cover its light cells in exactly one way.",
    )
    return sentences(
        ask,
        "The pieces are numbered from 1, left to right. Each is used once, and may be rotated "
        "but not flipped.",
        COORDINATES,
        f"Give the finished grid as a list of {side} rows of {side} numbers, top row first: 0 for "
        "a dark cell, and otherwise the number of the piece that covers it.",
    )
