"""Where each shuffled tile belongs, found from a corner outwards."""

import re
from math import factorial
from random import Random

import numpy as np

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.visual_2d.places import place_of
from zebra_cot.builders.visual_2d.visual_jigsaw.base import JigsawTask
from zebra_cot.builders.visual_2d.visual_jigsaw.picture import DOTS_LEGEND, mark_breaks
from zebra_cot.builders.visual_2d.visual_jigsaw.scenery import SIDE
from zebra_cot.builders.visual_2d.visual_jigsaw.seams import (
    BREAKS_FROM,
    JOINS_UP_TO,
    Pixels,
    Seam,
    broken_share,
)
from zebra_cot.builders.visual_2d.visual_jigsaw.tiles import (
    OPPOSITE,
    TILE_LETTERS,
    Tiling,
    rim_of,
    seam_of,
)
from zebra_cot.builders.wording import listed, pick, sentences
from zebra_cot.rows import StoredPart

GRIDS = {"easy": [(2, 2)], "medium": [(2, 3), (3, 2)], "hard": [(3, 3)]}
# Filling in reading order, these are the sides on which a tile has neighbours already.
LAID_SIDES = ("left", "top")


@register_task
class OrderTiles(JigsawTask):
    """Put the shuffled tiles of a picture back in order."""

    name = "order_tiles"
    answer_type = "list"

    def cut(self, picture: Pixels, rng: Random, difficulty: str) -> State | None:
        rows, columns = rng.choice(GRIDS[difficulty])
        if not _has_one_order(Tiling.of(picture, rows, columns)):
            return None
        places = list(range(rows * columns))
        homes = rng.sample(places, len(places))
        if homes == places:
            return None
        return {"rows": rows, "columns": columns, "homes": homes}

    def answer(self, state: State) -> str:
        return f"[{', '.join(_letters(state))}]"

    def accepts(self, state: State, answer: str) -> bool:
        """The letters may be run together, or nested by rows."""
        return re.findall(r"\w", answer.upper()) == _letters(state)

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, factorial(len(state["homes"]))

    def tell(self, picture: Pixels, state: State, rng: Random, style: Style) -> Explanation:
        tiling = Tiling.of(picture, state["rows"], state["columns"])
        tiles, letters = tiling.tiles, _letters(state)
        laid = {0: (letters[0], tiles[0])}
        steps: list[StoredPart] = [
            _opening(rng, letters[0]),
            encode_jpeg(tiling.draw(laid, f"{letters[0]} in the corner", style).image),
        ]
        seen, reveal_step = f"With {letters[0]} fixed, I fill the rest in reading order.", 0
        for place in range(1, len(tiles)):
            around = {s: p for s, p in tiling.neighbours(place).items() if s in LAID_SIDES}
            anchor = next(iter(around.values()))
            loose = sorted(range(place, len(tiles)), key=letters.__getitem__)
            guess = min(loose, key=lambda tile: _colour_gap(tiles[tile], tiles[anchor]))
            # With two tiles loose, a trial of either settles both.
            if len(loose) == 2:
                reveal_step = len(steps) // 2 + 1
            where = place_of(tiling.box(place), (SIDE, SIDE))
            for tile in dict.fromkeys([guess, place]):
                letter = letters[tile]
                if len(loose) == 1:
                    intent = f"Only {letter} is left, and it goes {where}."
                elif tile == guess:
                    intent = _guess(rng, letter, letters[anchor], where)
                else:
                    intent = _correction(rng, letter, [letters[p] for p in around.values()])
                laid[place] = (letter, tiles[tile])
                seams = {
                    side: seam_of(tiles[tile], side, tiles[other], tiling.box(place)[:2])
                    for side, other in around.items()
                }
                canvas = tiling.draw(laid, f"Trying {letter} {where}", style)
                mark_breaks(canvas, seams.values())
                steps += [sentences(seen, intent), encode_jpeg(canvas.image)]
                seen = _verdict(rng, letter, seams, {s: letters[p] for s, p in around.items()})
        closing = f"The picture is whole. Row by row, the tiles are {listed(letters)}."
        shuffled = tiling.spread_out([tiles[home] for home in state["homes"]], "The tiles", style)
        return Explanation(
            [shuffled, _question(rng, tiling)], [*steps, f"{seen} {closing}"], reveal_step
        )


def _letters(state: State) -> list[str]:
    """The letter of the tile that belongs in each place."""
    return [TILE_LETTERS[state["homes"].index(place)] for place in range(len(state["homes"]))]


def _has_one_order(tiling: Tiling) -> bool:
    """One tile can only be the top left corner, and from there every place takes one tile."""
    shares = {}
    for side in LAID_SIDES:
        ours, theirs = (
            np.stack([rim_of(t, s) for t in tiling.tiles]) for s in (side, OPPOSITE[side])
        )
        shares[side] = broken_share(ours[:, None], theirs[None])
        if shares[side][0, 1:].min() < BREAKS_FROM:
            return False
    for place in range(1, len(tiling.tiles)):
        around = tiling.neighbours(place)
        worst = np.max([shares[s][place:, around[s]] for s in LAID_SIDES if s in around], axis=0)
        if worst[0] > JOINS_UP_TO or (worst[1:] < BREAKS_FROM).any():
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
    side = max(seams, key=lambda side: seams[side].share)
    seam = seams[side]
    if seam.breaks:
        return pick(
            rng,
            f"The seam with {names[side]} breaks along {seam.extent} of its length, as where "
            f"{seam.clash(rng)}, so {letter} belongs elsewhere.",
            f"That fails: {seam.clash(rng)} on the {side} edge of {letter}, and {seam.extent} of "
            f"the seam with {names[side]} is broken.",
        )
    flow = f"{seam.continuity(rng)} from {names[side]} into {letter}"
    if len(seams) > 1:
        return f"Both seams hold, with {listed(names.values())}: {flow}."
    return pick(rng, f"It fits: {flow}.", f"The seam holds, and {flow}.")
