"""How far to turn each tile back, found outwards from one that is known to be upright."""

import re
from random import Random

import numpy as np

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task
from zebra_cot.builders.drawing import Canvas
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.visual_2d.visual_jigsaw.base import JigsawTask
from zebra_cot.builders.visual_2d.visual_jigsaw.picture import (
    DOTS_LEGEND,
    badge,
    mark_breaks,
    paste,
)
from zebra_cot.builders.visual_2d.visual_jigsaw.seams import (
    BREAKS_FROM,
    Pixels,
    Seam,
    broken_fraction,
    is_unambiguous,
)
from zebra_cot.builders.visual_2d.visual_jigsaw.tiles import (
    OPPOSITE,
    STEPS,
    TILE_LETTERS,
    Tiling,
    rim_of,
    seam_of,
)
from zebra_cot.builders.wording import listed, pick

# Tiles a side, and how many of them are turned.
LEVELS = {"easy": (2, (1, 2)), "medium": (3, (3, 4)), "hard": (3, (5, 7))}
ANGLES = (0, 90, 180, 270)

# A tile, and the side on which an upright neighbour decides its turn.
Link = tuple[int, str]


@register_task
class TurnTiles(JigsawTask):
    """Say how far each tile of a picture must be turned to stand upright."""

    name = "turn_tiles"
    answer_type = "list"

    def cut(self, picture: Pixels, rng: Random, difficulty: str) -> State | None:
        side, turned = LEVELS[difficulty]
        upright = rng.randrange(side * side)
        if _solving_order(Tiling.of(picture, side, side), upright) is None:
            return None
        others = [index for index in range(side * side) if index != upright]
        chosen = rng.sample(others, rng.randint(*turned))
        turns = [rng.choice(ANGLES[1:]) if index in chosen else 0 for index in range(side * side)]
        return {"side": side, "upright": upright, "turned_left": turns}

    def answer(self, state: State) -> str:
        return str(state["turned_left"])

    def accepts(self, state: State, answer: str) -> bool:
        """The angles may carry a degree sign, or be nested by rows."""
        return re.findall(r"-?\d+", answer) == [str(turn) for turn in state["turned_left"]]

    def count_answers(self, state: State) -> tuple[int, int]:
        """One tile is known to be upright."""
        return 1, len(ANGLES) ** (len(state["turned_left"]) - 1)

    def explain_cut(self, picture: Pixels, state: State, rng: Random, style: Style) -> Explanation:
        tiling = Tiling.of(picture, state["side"], state["side"])
        turns, anchor = state["turned_left"], TILE_LETTERS[state["upright"]]
        shown = [_clockwise(tile, -turn) for tile, turn in zip(tiling.tiles, turns, strict=True)]
        question = tiling.spread_out(shown, "The tiles", style), _question(rng, len(shown), anchor)
        steps = StepRecorder(rng, _opening(rng, anchor))
        steps.show(_board(tiling, shown, "The tiles pushed together", style))
        unturned = []
        for index, side in _solving_order(tiling, state["upright"]) or ():
            other = tiling.neighbours(index)[side]
            letter, neighbour = TILE_LETTERS[index], TILE_LETTERS[other]
            if not turns[index]:
                unturned.append((letter, neighbour))
                continue
            trials = [_clockwise(shown[index], angle) for angle in ANGLES]
            seams = [seam_of(tile, side, shown[other], (0, 0)) for tile in trials]
            steps.say(
                _describe_unturned(unturned), _describe_break(rng, letter, neighbour, seams[0])
            )
            steps.show(_trial_sheet(trials, seams, shown[other], side, letter + neighbour, style))
            shown[index], unturned = tiling.tiles[index], []
            steps.say(_describe_turn(rng, letter, neighbour, turns[index], seams))
            steps.show(_board(tiling, shown, f"{letter} turned by {turns[index]}°", style))
            steps.say_one(f"Now {letter} joins {neighbour}.", f"{letter} is upright now.")
        summary = listed(f"{TILE_LETTERS[n]} by {turn}°" for n, turn in enumerate(turns) if turn)
        steps.say(_describe_unturned(unturned))
        steps.say(f"No seam is broken any more. I turned {summary}, and nothing else.")
        # The last sheet of trials shows the last turn, one picture before it is made.
        return steps.explanation(*question, reveal_step=steps.shown - 1)


def _clockwise(tile: Pixels, degrees: int) -> Pixels:
    return np.rot90(tile, -degrees // 90)


def _solving_order(tiling: Tiling, upright: int) -> list[Link] | None:
    """A BFS order in which each tile joins an earlier one at one angle only, or None."""
    decisive = set()
    for index, tile in enumerate(tiling.tiles):
        for side, other in tiling.neighbours(index).items():
            rims = np.stack([rim_of(_clockwise(tile, angle), side) for angle in ANGLES])
            fractions = broken_fraction(rims, rim_of(tiling.tiles[other], OPPOSITE[side]))
            if fractions[0] >= BREAKS_FROM:
                return None  # the finished picture would seem to have a fault
            if is_unambiguous(fractions[:1], fractions[1:]):
                decisive.add((index, side))
    links, settled = [], [upright]
    for known in settled:
        for side, index in tiling.neighbours(known).items():
            if index not in settled and (index, OPPOSITE[side]) in decisive:
                links.append((index, OPPOSITE[side]))
                settled.append(index)
    return links if len(settled) == len(tiling.tiles) else None


def _board(tiling: Tiling, shown: list[Pixels], caption: str, style: Style) -> bytes:
    placed = dict(enumerate(zip(TILE_LETTERS, shown, strict=False)))
    canvas = tiling.draw(placed, caption, style)
    seams = [
        seam_of(tile, side, shown[other], tiling.box(index)[:2])
        for index, tile in enumerate(shown)
        for side, other in tiling.neighbours(index).items()
        if other < index
    ]
    mark_breaks(canvas, seams)
    return encode_jpeg(canvas.image)


def _trial_sheet(
    trials: list[Pixels], seams: list[Seam], neighbour: Pixels, side: str, names: str, style: Style
) -> bytes:
    """The tile at each of its four turns, every time against the same neighbour."""
    canvas = Canvas(style)
    canvas.caption(f"{names[0]} against {names[1]}, turned clockwise")
    size = 116
    zoom, (down, right) = size / len(neighbour), STEPS[side]
    for number, (tile, seam) in enumerate(zip(trials, seams, strict=True)):
        if down:
            left, top, width = 9 + 126 * number, 160, size
        else:
            left, top, width = 14 + 252 * (number % 2), 110 + 200 * (number // 2), 2 * size
        x, y = left + size * (right < 0), top + size * (down < 0)
        corners = ((x, y), (x + size * right, y + size * down))
        for pixels, corner, name in zip((tile, neighbour), corners, names, strict=True):
            paste(canvas, pixels, corner, zoom)
            badge(canvas, (corner[0] + 24, corner[1] + 24), name)
        mark_breaks(canvas, [seam], (x, y), zoom)
        canvas.text((left + width / 2, top - 18), f"{ANGLES[number]}°", 19)
    return encode_jpeg(canvas.image)


def _question(rng: Random, count: int, anchor: str) -> str:
    asked = pick(
        rng,
        f"Every tile is in its right place, but some have been turned. Tile {anchor} is upright. "
        "How far must each tile be turned clockwise to restore the picture?",
        f"Some tiles of this picture were turned where they lie, though not tile {anchor}. "
        "Which clockwise turn puts each tile right?",
    )
    return (
        f"{asked} Answer with a plain list of {count} numbers, each 0, 90, 180 or 270, for the "
        f"tiles {TILE_LETTERS[0]} to {TILE_LETTERS[count - 1]} in that order."
    )


def _opening(rng: Random, anchor: str) -> str:
    reason = pick(
        rng,
        f"Tile {anchor} is upright, so I can work outwards from it: a neighbour is upright when "
        "the picture carries on across their seam.",
        f"A turned tile no longer matches its neighbours. I can trust tile {anchor}, and then "
        "each tile that joins a trusted one.",
    )
    return f"{reason} {DOTS_LEGEND} First I close the gaps."


def _describe_unturned(pairs: list[tuple[str, str]]) -> str:
    if not pairs:
        return ""
    joins = listed(f"{letter} joins {neighbour}" for letter, neighbour in pairs)
    if len(pairs) == 1:
        return f"As it lies, {joins}, so {pairs[0][0]} needs no turn."
    return f"As they lie, {joins}, so {listed(letter for letter, _ in pairs)} need no turn."


def _describe_break(rng: Random, letter: str, neighbour: str, seam: Seam) -> str:
    fault = pick(
        rng,
        f"The seam of {letter} with {neighbour} breaks along {seam.extent} of its length, as "
        f"where {seam.describe_break(rng)}.",
        f"Between {letter} and {neighbour}, {seam.describe_break(rng)}, and {seam.extent} of the "
        "seam is broken.",
    )
    plan = pick(
        rng,
        f"Since {neighbour} is upright, {letter} must be turned, and I compare its four positions.",
        f"I know {neighbour} is upright, so I try {letter} against it at every turn.",
    )
    return f"{fault} {plan}"


def _describe_turn(rng: Random, letter: str, neighbour: str, turn: int, seams: list[Seam]) -> str:
    wrong = listed(
        f"{angle}°" for angle, s in zip(ANGLES, seams, strict=True) if angle and s.breaks
    )
    flow = f"{seams[ANGLES.index(turn)].describe_join(rng)} from {neighbour} into {letter}"
    return pick(
        rng,
        f"At {wrong} the seam still breaks. At {turn}° {flow}, so I make that turn.",
        f"The seam breaks at {wrong} too. Only at {turn}° is it whole: {flow}. I turn {letter}.",
    )
