"""Which set of pieces fills the holes, found by fitting each set in."""

from collections.abc import Sequence
from itertools import combinations
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.visual_2d.visual_jigsaw.base import JigsawTask
from zebra_cot.builders.visual_2d.visual_jigsaw.holes import DEPTH, SHAPES, Outline, outline_of
from zebra_cot.builders.visual_2d.visual_jigsaw.picture import (
    DOTS_LEGEND,
    LETTERS,
    Holes,
    captioned,
    holed_picture,
    mark_breaks,
    number_holes,
    option_sheet,
)
from zebra_cot.builders.visual_2d.visual_jigsaw.scenery import SIDE
from zebra_cot.builders.visual_2d.visual_jigsaw.seams import (
    Pixels,
    Seam,
    broken_fraction,
    colour_name,
    is_unambiguous,
)
from zebra_cot.builders.wording import listed, pick, sentences

# The number of holes, their size, and how far apart the options' pieces may be cut.
LEVELS = {"easy": ((1,), 104, 300), "medium": ((2,), 96, 100), "hard": ((3, 4), 84, 44)}
TRIES_PER_HOLE = 25
# Any two options' pieces differ by this many levels of 255, in this fraction of their area.
MIN_DIFFERENCE, MIN_DIFFERING_AREA = 24, 0.25
# They are compared at this resolution, at which two pieces of lawn or gravel look alike.
PATCHES = (5, 5)


@register_task
class MissingPieces(JigsawTask):
    """Choose the one set of pieces, of four, that fills the holes in a picture."""

    name = "missing_pieces"
    answer_type = "choice"
    examines_options = True

    def cut(self, picture: Pixels, rng: Random, difficulty: str) -> State | None:
        """The right option is sampled last, so the options alone cannot leak it."""
        counts, size, spread = LEVELS[difficulty]
        count, shape = rng.choice(counts), rng.choice(SHAPES)
        zone = SIDE if count == 1 else SIDE // 2
        zones = [(x, y) for y in range(0, SIDE, zone) for x in range(0, SIDE, zone)]
        holes: dict[tuple[int, int], State] = {}
        for left, top in rng.sample(zones, len(zones)):
            seed = rng.getrandbits(16)
            outline = outline_of(shape, size, seed)
            room = range(DEPTH + 4, zone - size - spread - DEPTH - 4)
            for _ in range(TRIES_PER_HOLE):
                x, y = left + rng.choice(room), top + rng.choice(room)
                pieces = [[x + rng.randint(0, spread), y + rng.randint(0, spread)] for _ in LETTERS]
                if _are_good_options(picture, outline, pieces):
                    holes[top, left] = {"outline": seed, "pieces": pieces}
                    break
            if len(holes) == count:
                break
        else:
            return None
        # Two options share a piece in some holes, so that one hole is not always enough.
        for hole in rng.sample(list(holes.values()), count // 2):
            first, second = rng.sample(range(len(LETTERS)), 2)
            hole["pieces"][first] = hole["pieces"][second]
        right = rng.randrange(len(LETTERS))
        placed = [{**hole, "at": hole["pieces"][right]} for _, hole in sorted(holes.items())]
        return {"shape": shape, "size": size, "holes": placed}

    def choices(self, state: State) -> Sequence[str]:
        return LETTERS

    def answer(self, state: State) -> str:
        return next(
            letter
            for option, letter in enumerate(LETTERS)
            if all(hole["pieces"][option] == hole["at"] for hole in state["holes"])
        )

    def explain_cut(self, picture: Pixels, state: State, rng: Random, style: Style) -> Explanation:
        holes = [
            (h, outline_of(state["shape"], state["size"], h["outline"])) for h in state["holes"]
        ]
        several = len(holes) > 1
        steps = StepRecorder(rng, _opening(rng, picture, holes))
        failed: list[str] = []
        for option, letter in enumerate(LETTERS):
            filled = Image.fromarray(picture)
            seams = []
            for hole, outline in holes:
                piece = hole["pieces"][option]
                cut_out = Image.fromarray(outline.cut(picture, piece))
                filled.paste(cut_out, tuple(hole["at"]), outline.mask)
                seams.append(outline.seam(picture, piece, hole["at"]))
            canvas = captioned(np.asarray(filled), f"Option {letter} in place", style)
            mark_breaks(canvas, seams)
            number_holes(canvas, state)
            steps.say(_intent(rng, letter, several, is_found=len(failed) < option))
            # A piece that fits points to the option that shares it, even if its own is wrong.
            any_fits = not all(seam.breaks for seam in seams)
            # Three failures reveal the fourth option.
            steps.show(encode_jpeg(canvas.image), reveals=any_fits or letter == LETTERS[-2])
            steps.say(_verdict(rng, letter, seams))
            if any(seam.breaks for seam in seams):
                failed.append(letter)
            steps.rule_out(failed)
        answer = self.answer(state)
        steps.say_one(
            f"Options {listed(failed)} each leave a broken seam, so only {answer} fits.",
            f"With {listed(failed)} gone, {answer} is left, and it joins all the way round.",
        )
        problem = holed_picture(picture, state, holes, style), option_sheet(picture, holes, style)
        return steps.explanation(*problem, _question(rng, len(holes)))


def _are_good_options(picture: Pixels, outline: Outline, pieces: list[list[int]]) -> bool:
    """Each piece fits only where it was cut, and no two look alike."""
    rims = np.stack([outline.rims(picture, piece) for piece in pieces])
    fractions = broken_fraction(rims[:, None, 0], rims[None, :, 1])
    own = np.eye(len(pieces), dtype=bool)
    if not is_unambiguous(fractions[own], fractions[~own]):
        return False
    inside = _patches(outline.mask) > 127
    thumbnails = [
        _patches(Image.fromarray(outline.cut(picture, piece)))[inside] for piece in pieces
    ]
    return all(
        (np.abs(first - second).max(-1) >= MIN_DIFFERENCE).mean() >= MIN_DIFFERING_AREA
        for first, second in combinations(thumbnails, 2)
    )


def _patches(image: Image.Image) -> NDArray[np.int16]:
    return np.asarray(image.resize(PATCHES, Image.Resampling.BOX), np.int16)


def _question(rng: Random, count: int) -> str:
    if count == 1:
        asked = pick(
            rng,
            "A piece has been cut out of the picture. Which option is the missing piece?",
            "Which of the four pieces fills the hole, so that the picture is whole again?",
        )
    else:
        asked = pick(
            rng,
            f"The picture has had {count} pieces cut out of it. Each option has one piece for "
            "each numbered hole. Which option restores the picture?",
            f"The picture has {count} numbered holes, and each row of the options offers a piece "
            "for each. In which row do all the pieces fit?",
        )
    return f"{asked} No piece is turned. Answer with A, B, C or D."


def _opening(rng: Random, picture: Pixels, holes: Holes) -> str:
    hole, outline = holes[0]
    names = [colour_name(rgb) for rgb in outline.rims(picture, hole["at"])[1, 0].tolist()]
    name = "the hole" if len(holes) == 1 else "hole 1"
    reason = pick(
        rng,
        "Every option has the right outline, so only the seams can decide.",
        "The outlines are the same in every option, so I have to see where the picture carries on.",
    )
    around = f"The commonest colour round {name} is {max(names, key=names.count)}"
    return f"{reason} {around}, but a piece has to match on every side. {DOTS_LEGEND}"


def _intent(rng: Random, letter: str, several: bool, is_found: bool) -> str:
    pieces = f"the pieces of {letter}" if several else f"piece {letter}"
    if is_found:
        return pick(rng, f"To be sure, I try {pieces} too.", f"I still check {pieces}.")
    return pick(rng, f"I put {pieces} in place.", f"I try {pieces}.", f"I fit {pieces} in.")


def _verdict(rng: Random, letter: str, seams: list[Seam]) -> str:
    broken = [number for number, seam in enumerate(seams, 1) if seam.breaks]
    if not broken:
        flow = seams[0].describe_join(rng)
        if len(seams) == 1:
            return f"No seam shows round piece {letter}: {flow} across its edge. It fits."
        return f"With {letter}, no seam shows: {flow} into piece 1, and every other piece fits too."
    number = max(broken, key=lambda number: seams[number - 1].fraction)
    worst = seams[number - 1]
    fault = f"along {worst.extent} of its outline, as where {worst.describe_break(rng)}"
    out = pick(
        rng, f"Option {letter} is out.", f"So it is not {letter}.", f"That rules out {letter}."
    )
    if len(seams) == 1:
        return f"Piece {letter} breaks the picture {fault}. {out}"
    others = [n for n in broken if n != number]
    fitting = [n for n in range(1, len(seams) + 1) if n not in broken]
    return sentences(
        f"With {letter}, {_pieces(fitting, 'fit')}, but piece {number} breaks the picture {fault}."
        if fitting
        else f"With {letter}, piece {number} breaks the picture {fault}.",
        f"{_pieces(others, 'fail').capitalize()} too." if others else "",
        out,
    )


def _pieces(numbers: list[int], verb: str) -> str:
    return (
        f"piece {numbers[0]} {verb}s" if len(numbers) == 1 else f"pieces {listed(numbers)} {verb}"
    )
