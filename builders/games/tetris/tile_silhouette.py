"""Multiple choice: which of four sets of pieces tiles a silhouette. The trace searches each."""

from collections.abc import Sequence
from itertools import product
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, register_task, retry
from zebra_cot.builders.games.cells import from_rows
from zebra_cot.builders.games.symmetry import canonical_shape
from zebra_cot.builders.games.tetris.picture import (
    PIECE_COLOURS,
    BoardPainter,
    Piece,
    piece_colour,
    piece_sets,
)
from zebra_cot.builders.games.tetris.shapes import (
    Shape,
    at_origin,
    different_pieces,
    extent,
    to_rows,
)
from zebra_cot.builders.games.tetris.tiling import (
    Node,
    assemble,
    cells_of,
    mask_of,
    repeats_a_mistake,
    search,
)
from zebra_cot.builders.games.tetris.tiling_story import TilingStory
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import COORDINATES, pick, sentences

# With three smaller pieces, there are too few distinct silhouettes to fill the held-out splits.
PIECE_SIZES = {"easy": (5, 6, 6), "medium": (4, 5, 5, 5), "hard": (4, 5, 5, 5, 5)}
BOXES = {"easy": (6, 6), "medium": (6, 6), "hard": (6, 7)}
# Many more on hard would exceed the audit's limit of 100,000 Bagel tokens.
MAX_PICTURES = {"easy": 12, "medium": 22, "hard": 25}
SILHOUETTES_TRIED = 150


@register_task
class TileSilhouette(Task):
    """Choose the one set of pieces, of four, that tiles a silhouette."""

    config = "tetris"
    name = "tile_silhouette"
    answer_type = "choice"
    examines_options = True
    draws_tiny = True

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def attempt() -> State | None:
            # Fix the sets and the answer before sampling silhouettes. Otherwise the answer would
            # tend to be the set whose pieces pack most easily.
            pieces, sets = _sample_sets(rng, PIECE_SIZES[difficulty])
            options = [[pieces[number] for number in numbers] for numbers in sets]
            right = rng.choice(options)
            for _ in range(SILHOUETTES_TRIED):
                region = assemble(rng, right, *BOXES[difficulty])
                if region is None:
                    continue
                shape = at_origin(cells_of(region))
                state = {"silhouette": to_rows(shape), "sets": sets}
                if self.belongs(state, split) and _accepts(shape, options, right, difficulty):
                    return {**state, "pieces": [to_rows(piece) for piece in pieces]}
            return None

        return retry(attempt)

    def identity(self, state: State) -> list[str]:
        """The silhouette, up to rotation and reflection. The pieces do not affect the split."""
        return canonical_shape(from_rows(state["silhouette"]))

    def choices(self, state: State) -> Sequence[str]:
        return list(FOUR_LETTERS)

    def answer(self, state: State) -> str:
        region = mask_of(from_rows(state["silhouette"]))
        return next(
            letter
            for letter, pieces in zip(FOUR_LETTERS, _options(state), strict=True)
            if search(region, [piece.cells for piece in pieces])[-1].solved
        )

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        shape, options = from_rows(state["silhouette"]), _options(state)
        painter = BoardPainter(style, extent(shape))
        steps, area = StepRecorder(rng), len(shape)
        steps.say_one(
            f"The silhouette has {area} cells, and so has every set, so counting rules out none. "
            "I have to fit the pieces, always where there is least choice.",
            f"Each set has {area} cells, as many as the silhouette, so only the shapes can decide. "
            "Starting at the tightest spot will expose a wrong set soonest.",
        )
        steps.rule_out([])
        for index, (letter, pieces) in enumerate(zip(FOUR_LETTERS, options, strict=True)):
            names = [f"the {PIECE_COLOURS[number]} piece" for number in state["sets"][index]]
            story = TilingStory(rng, painter, shape, pieces, names, f"Set {letter}")
            nodes = search(mask_of(shape), [piece.cells for piece in pieces])
            steps.say_one(f"I try set {letter}.", f"I take up set {letter}.")
            shown_before = steps.shown
            story.record(steps, nodes)
            if nodes[-1].solved:
                break
            steps.rule_out(FOUR_LETTERS[: index + 1])
            steps.say_one(f"So set {letter} is out.", f"Set {letter} therefore fails.")
        steps.say(f"Set {letter} tiles the silhouette.")
        # Three failures reveal D. For any other set, the last gap shows the tiling a picture early.
        reveal_step = shown_before if letter == FOUR_LETTERS[-1] else steps.shown - 1
        problem = BoardPainter(style, extent(shape), has_tray=False).draw(dark=shape)
        question = problem, piece_sets(style, options), _question(rng)
        return steps.explanation(*question, reveal_step=reveal_step)


def _sample_sets(rng: Random, sizes: Sequence[int]) -> tuple[list[Shape], list[list[int]]]:
    """Two slots each get two alternative pieces. The sets are all four combinations."""
    count = len(sizes)
    sizes = rng.sample(sizes, count)
    varied = rng.sample(range(count), 2)
    pieces = different_pieces(rng, [*sizes, *(sizes[index] for index in varied)])
    candidates = [[index] for index in range(count)]
    for extra, index in enumerate(varied, count):
        candidates[index].append(extra)
    sets = [list(numbers) for numbers in product(*candidates)]
    return pieces, rng.sample(sets, len(sets))


def _accepts(shape: Shape, options: list[list[Shape]], right: list[Shape], difficulty: str) -> bool:
    """Whether only `right` tiles, every set places a piece, and the searches are short."""
    region, budget = mask_of(shape), MAX_PICTURES[difficulty]
    visited: list[Node] = []
    for pieces in sorted(options, key=lambda pieces: pieces is not right):
        nodes = search(region, pieces, budget + 2)
        placements = len(nodes) - 1
        budget -= placements
        visited += nodes
        if budget < 0 or not placements or repeats_a_mistake(visited):
            return False
        if nodes[-1].solved != (pieces is right):
            return False
        # Require the trace to backtrack even if the right set comes first.
        if pieces is right and difficulty != "easy" and placements == len(pieces):
            return False
    return True


def _options(state: State) -> list[list[Piece]]:
    pieces = [Piece(from_rows(rows), piece_colour(n)) for n, rows in enumerate(state["pieces"])]
    return [[pieces[number] for number in numbers] for numbers in state["sets"]]


def _question(rng: Random) -> str:
    ask = pick(
        rng,
        "Which one set covers the dark silhouette exactly, with no gap or overlap?",
        "Exactly one set tiles the dark silhouette, without gaps or overlaps. Which?",
    )
    return sentences(
        "The second picture shows four sets of pieces, A to D from top to bottom.",
        ask,
        "Each piece is used once, and may be rotated but not flipped.",
        COORDINATES,
        "Answer with the letter.",
    )
