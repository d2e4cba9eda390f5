"""Where each shuffled tile belongs, found from a corner outwards."""

import re
from math import factorial
from random import Random

import numpy as np

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.visual_2d.positions import describe_position
from zebra_cot.builders.visual_2d.visual_jigsaw.base import JigsawTask
from zebra_cot.builders.visual_2d.visual_jigsaw.picture import DOTS_LEGEND, mark_breaks
from zebra_cot.builders.visual_2d.visual_jigsaw.scenery import SIDE
from zebra_cot.builders.visual_2d.visual_jigsaw.seams import (
    BREAKS_FROM,
    Pixels,
    Seam,
    broken_fraction,
    is_unambiguous,
)
from zebra_cot.builders.visual_2d.visual_jigsaw.tiles import (
    OPPOSITE,
    TILE_LETTERS,
    Tiling,
    rim_of,
    seam_of,
)
from zebra_cot.builders.wording import listed, pick

GRIDS = {"easy": [(2, 2)], "medium": [(2, 3), (3, 2)], "hard": [(3, 3)]}
# Filling in reading order, these are the sides on which a tile has neighbours already.
PLACED_SIDES = ("left", "top")


@register_task
class OrderTiles(JigsawTask):
    """Put the shuffled tiles of a picture back in order."""

    name = "order_tiles"
    answer_type = "list"

    def cut(self, picture: Pixels, rng: Random, difficulty: str) -> State | None:
        rows, columns = rng.choice(GRIDS[difficulty])
        if not _has_one_order(Tiling.of(picture, rows, columns)):
            return None
        indices = list(range(rows * columns))
        homes = rng.sample(indices, len(indices))
        if homes == indices:
            return None
        return {"rows": rows, "columns": columns, "homes": homes}

    def answer(self, state: State) -> str:
        return f"[{', '.join(_letters(state))}]"

    def accepts(self, state: State, answer: str) -> bool:
        """The letters may be run together, or nested by rows."""
        return re.findall(r"\w", answer.upper()) == _letters(state)

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, factorial(len(state["homes"]))

    def explain_cut(self, picture: Pixels, state: State, rng: Random, style: Style) -> Explanation:
        tiling = Tiling.of(picture, state["rows"], state["columns"])
        tiles, letters = tiling.tiles, _letters(state)
        placed = {0: (letters[0], tiles[0])}
        steps = StepRecorder(rng, _opening(rng, letters[0]))
        steps.show(encode_jpeg(tiling.draw(placed, f"{letters[0]} in the corner", style).image))
        steps.say(f"With {letters[0]} fixed, I fill the rest in reading order.")
        for index in range(1, len(tiles)):
            around = {s: p for s, p in tiling.neighbours(index).items() if s in PLACED_SIDES}
            anchor = next(iter(around.values()))
            remaining = sorted(range(index, len(tiles)), key=letters.__getitem__)
            guess = min(remaining, key=lambda tile: _colour_gap(tiles[tile], tiles[anchor]))
            where = describe_position(tiling.box(index), (SIDE, SIDE))
            for tile in dict.fromkeys([guess, index]):
                letter = letters[tile]
                if len(remaining) == 1:
                    steps.say(f"Only {letter} is left, and it goes {where}.")
                elif tile == guess:
                    steps.say(_guess(rng, letter, letters[anchor], where))
                else:
                    steps.say(_correction(rng, letter, [letters[p] for p in around.values()]))
                placed[index] = (letter, tiles[tile])
                seams = {
                    side: seam_of(tiles[tile], side, tiles[other], tiling.box(index)[:2])
                    for side, other in around.items()
                }
                canvas = tiling.draw(placed, f"Trying {letter} {where}", style)
                mark_breaks(canvas, seams.values())
                # With two tiles left, trying either reveals the answer.
                steps.show(encode_jpeg(canvas.image), reveals=len(remaining) == 2)
                steps.say(_verdict(rng, letter, seams, {s: letters[p] for s, p in around.items()}))
        steps.say(f"The picture is whole. Row by row, the tiles are {listed(letters)}.")
        shuffled = tiling.spread_out([tiles[home] for home in state["homes"]], "The tiles", style)
        return steps.explanation(shuffled, _question(rng, tiling))


def _letters(state: State) -> list[str]:
    """The letter of the tile that belongs at each index."""
    return [TILE_LETTERS[state["homes"].index(index)] for index in range(len(state["homes"]))]


def _has_one_order(tiling: Tiling) -> bool:
    """Only one tile can be the top left corner, and only one fits at each later index."""
    fractions = {}
    for side in PLACED_SIDES:
        ours, theirs = (
            np.stack([rim_of(t, s) for t in tiling.tiles]) for s in (side, OPPOSITE[side])
        )
        fractions[side] = broken_fraction(ours[:, None], theirs[None])
        if fractions[side][0, 1:].min() < BREAKS_FROM:
            return False
    for index in range(1, len(tiling.tiles)):
        around = tiling.neighbours(index)
        worst = np.max(
            [fractions[s][index:, around[s]] for s in PLACED_SIDES if s in around], axis=0
        )
        if not is_unambiguous(worst[:1], worst[1:]):
            return False
    return True


def _colour_gap(first: Pixels, second: Pixels) -> float:
    ours, theirs = (tile[::4, ::4].mean((0, 1)) for tile in (first, second))
    return float(np.linalg.norm(ours - theirs))


def _question(rng: Random, tiling: Tiling) -> str:
    grid = f"{tiling.rows} rows of {tiling.columns} tiles"
    asked = pick(
        rng,
        f"A picture was cut into {grid}, which were shuffled but not turned. Restore it.",
        f"These {grid} make one picture, but they are out of order. No tile is turned. "
        "Where does each belong?",
    )
    return f"{asked} Answer with the list of the tiles' letters, row by row from the top left."


def _opening(rng: Random, corner: str) -> str:
    reason = pick(
        rng,
        f"A corner is the place to start. No other tile leads into the left edge of {corner} or "
        f"into its top edge, so {corner} must be the top left corner.",
        "The top left tile has no neighbour above it or to its left. Comparing edges, "
        f"{corner} is the one tile that nothing continues on either of those sides.",
    )
    return f"{reason} {DOTS_LEGEND} I lay {corner} down first."


def _guess(rng: Random, letter: str, anchor: str, where: str) -> str:
    return pick(
        rng,
        f"Of the loose tiles, {letter} is closest to {anchor} in overall colour. I try it {where}.",
        f"Next is the place {where}. By overall colour "
        f"{letter} is the likeliest neighbour of {anchor}, so I try it.",
        f"I try {letter} {where}, since no loose tile is nearer to {anchor} in overall colour.",
    )


def _correction(rng: Random, letter: str, neighbours: list[str]) -> str:
    others = ("both " if len(neighbours) > 1 else "") + listed(neighbours)
    return pick(
        rng,
        f"Going by the edges instead, {letter} should continue {others}, so I swap it in.",
        f"I take it out and compare edges: {letter} looks like a match for {others}.",
    )


def _verdict(rng: Random, letter: str, seams: dict[str, Seam], names: dict[str, str]) -> str:
    side = max(seams, key=lambda side: seams[side].fraction)
    seam = seams[side]
    if seam.breaks:
        return pick(
            rng,
            f"The seam with {names[side]} breaks along {seam.extent} of its length, as where "
            f"{seam.describe_break(rng)}, so {letter} belongs elsewhere.",
            f"That fails: {seam.describe_break(rng)} on the {side} edge of {letter}, and "
            f"{seam.extent} of the seam with {names[side]} is broken.",
        )
    flow = f"{seam.describe_join(rng)} from {names[side]} into {letter}"
    if len(seams) > 1:
        return f"Both seams hold, with {listed(names.values())}: {flow}."
    return pick(rng, f"It fits: {flow}.", f"The seam holds, and {flow}.")
