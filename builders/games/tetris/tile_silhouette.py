"""Multiple choice: which of four sets of pieces tiles a silhouette. The trace searches each."""

from collections.abc import Sequence
from itertools import product
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.games.cells import from_rows
from zebra_cot.builders.games.tetris.picture import (
    PIECE_COLOURS,
    TINY_SETS_SIZE,
    BoardPainter,
    Piece,
    piece_colour,
    piece_sets,
)
from zebra_cot.builders.games.tetris.shapes import Shape, extent, polyominoes, rotations, to_rows
from zebra_cot.builders.games.tetris.tiling import Node, cells_of, mask_of, repeats_itself, search
from zebra_cot.builders.games.tetris.tiling_story import Kit, TilingStory, plan
from zebra_cot.builders.games.tetris.tiling_task import (
    TilingParameters,
    TilingTask,
    copies_of,
    piece_rules,
)
from zebra_cot.builders.levels import Range, by_level
from zebra_cot.builders.symmetry import canonical_shape
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import COORDINATES, pick, sentences

REGIONS_GROWN = 10


@register_task
class TileSilhouette(TilingTask):
    """Choose the one set of pieces, of four, that tiles a silhouette."""

    name = "tile_silhouette"
    answer_type = "choice"
    examines_options = True

    def parameters(self, level: int) -> TilingParameters:
        return TilingParameters(
            side=by_level(level, 6, 7, 7, step=0.7),
            pieces=by_level(level, 3, 4, 5, step=1),
            kinds=by_level(level, 3, 3, 4),
            # With three smaller pieces, there are too few silhouettes for the held-out splits.
            cells=by_level(level, Range(5, 6), Range(4, 5), Range(4, 5)),
            mistakes=Range(by_level(level, 0, 0, 1, step=0.5), by_level(level, 2, 3, 5, step=1.5)),
        )

    def min_tiny_size(self, parameters: TilingParameters) -> int:
        return max(super().min_tiny_size(parameters), TINY_SETS_SIZE)

    def sample(self, rng: Random, parameters: TilingParameters, split: str) -> State:
        def belongs(region: int) -> bool:
            return self.belongs(_silhouette(region), split)

        def attempt() -> State | None:
            # Fix the sets and the answer before sampling silhouettes. Otherwise the answer would
            # tend to be the set whose pieces pack most easily.
            pieces, copies = parameters.sample_pieces(rng)
            pieces, sets = _with_alternatives(rng, pieces)
            right, *wrong = ([pieces[n] for n in one] for one in rng.sample(sets, len(sets)))

            def suits(region: int) -> bool:
                return all(_soon_fails(region, option, copies) for option in wrong)

            for _ in range(REGIONS_GROWN):
                for region in parameters.regions(rng, right, copies, belongs, suits):
                    state = {**_silhouette(region), "sets": sets, "copies": copies}
                    return {**state, "pieces": [to_rows(piece) for piece in pieces]}
            return None

        return retry(attempt, limit=200)

    def identity(self, state: State) -> list[str]:
        """The silhouette, up to rotation and reflection. The pieces do not affect the split."""
        return canonical_shape(from_rows(state["silhouette"]))

    def choices(self, state: State) -> Sequence[str]:
        return list(FOUR_LETTERS)

    def answer(self, state: State) -> str:
        return next(kit.letter for kit in _kits(state) if _search(state, kit)[-1].solved)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        shape, kits = from_rows(state["silhouette"]), _kits(state)
        painter = BoardPainter(style, extent(shape))
        steps = StepRecorder(rng, "I test the sets in turn.", plan(rng))
        steps.shortlist = FOUR_LETTERS
        for kit in kits:
            nodes, letter = _search(state, kit), kit.letter
            steps.say_one(f"I try set {letter}.", f"I take up set {letter}.")
            TilingStory(rng, painter, shape, kit).record(steps, nodes, letter)
            if nodes[-1].solved:
                break
            steps.say_one(f"So set {letter} is out.", f"Set {letter} therefore fails.")
        steps.say(f"Set {letter} tiles the silhouette.")
        sets = piece_sets(style, [kit.tray(kit.copies) for kit in kits])
        # With room for the tray, so that the silhouette stays where it is in the steps.
        return steps.explanation(painter.draw(dark=shape), sets, _question(rng, kits[0].copies))


def _silhouette(region: int) -> State:
    return {"silhouette": to_rows(cells_of(region))}


def _with_alternatives(rng: Random, pieces: list[Shape]) -> tuple[list[Shape], list[list[int]]]:
    """Two slots each get an alternative of the same size. The sets are all four combinations."""
    pieces, slots = list(pieces), [[number] for number in range(len(pieces))]
    for slot in rng.sample(slots, 2):
        taken = {rotations(piece)[0] for piece in pieces}
        others = [shape for shape in polyominoes(len(pieces[slot[0]])) if shape not in taken]
        slot.append(len(pieces))
        pieces.append(rng.choice(rotations(rng.choice(others))))
    sets = [list(numbers) for numbers in product(*slots)]
    return pieces, rng.sample(sets, len(sets))


def _soon_fails(region: int, pieces: list[Shape], copies: list[int]) -> bool:
    """Whether the search lays a piece, and is exhausted in about as many steps as it has pieces."""
    limit = sum(copies) + 3
    nodes = search(region, pieces, copies, limit)
    return 1 < len(nodes) < limit and not nodes[-1].solved and not repeats_itself(nodes)


def _kits(state: State) -> list[Kit]:
    pieces = [Piece(from_rows(rows), piece_colour(n)) for n, rows in enumerate(state["pieces"])]
    return [
        Kit(
            [pieces[n] for n in numbers],
            copies_of(state, len(numbers)),
            [f"the {PIECE_COLOURS[n]} piece" for n in numbers],
            letter,
        )
        for letter, numbers in zip(FOUR_LETTERS, state["sets"], strict=True)
    ]


def _search(state: State, kit: Kit) -> list[Node]:
    return search(
        mask_of(from_rows(state["silhouette"])), [x.cells for x in kit.pieces], kit.copies
    )


def _question(rng: Random, copies: Sequence[int]) -> str:
    ask = pick(
        rng,
        "Which one set covers the dark silhouette exactly, with no gap or overlap?",
        "Exactly one set tiles the dark silhouette, without gaps or overlaps. Which?",
    )
    return sentences(
        "The second picture shows four sets of pieces, A to D from top to bottom.",
        ask,
        piece_rules(copies),
        COORDINATES,
        "Answer with the letter.",
    )
