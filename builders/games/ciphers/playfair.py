"""The Playfair cipher: each pair of letters is substituted according to a key square."""

import math
import re
from random import Random

from PIL.Image import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task
from zebra_cot.builders.drawing import COLOURS, Canvas, Cell, Grid
from zebra_cot.builders.games.ciphers.base import FILLER, CipherTask, compact
from zebra_cot.builders.games.ciphers.messages import KEYWORDS
from zebra_cot.builders.games.ciphers.picture import (
    CURRENT,
    RESULT,
    RESULT_LINE,
    SOURCE_LINE,
    text_line,
)
from zebra_cot.builders.games.ciphers.square import Square, SquarePainter, j_to_i
from zebra_cot.builders.wording import listed, pick, sentences

LENGTHS = {"easy": (6, 8), "medium": (10, 14), "hard": (17, 22)}
KEYWORD_COUNTS = {"easy": 1, "medium": 1, "hard": 2}
RULES = (
    "To encipher, spaces are dropped and the letters are paired from the left. Where a pair would "
    "be one letter twice, an X goes in after the first and pairing goes on from the second. A "
    "lone last letter gets an X too. Letters in one row each move one place right, and letters in "
    "one column one place down, wrapping round at the edge. Otherwise each letter stays in its "
    "row and takes the other's column."
)


class Playfair(CipherTask):
    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        keyword = " ".join(rng.sample(KEYWORDS, KEYWORD_COUNTS[difficulty]))
        message = self.message(rng, *LENGTHS[difficulty])
        if not self.deciphers:
            return {"plaintext": message, "keyword": keyword}
        square = Square(keyword)
        pairs = (_substitute(square, pair, 1) for pair in _paired(message))
        return {"ciphertext": " ".join(pairs), "keyword": keyword}

    def answer(self, state: State) -> str:
        _, results = self._pairs(state)
        return "".join(results).replace(FILLER, "") if self.deciphers else " ".join(results)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        square, (pairs, results) = Square(state["keyword"]), self._pairs(state)
        painter = SquarePainter(square, style)
        steps = StepRecorder(rng, square.reasoning(rng))
        steps.show(painter.opening())
        steps.say(square.read_out(), self._preparation(state, pairs))
        for number, (pair, result) in enumerate(zip(pairs, results, strict=True)):
            steps.say(self._case(rng, square, pair))
            steps.show(_picture(painter, square, pairs, results, number))
            steps.say(_outcome(rng, square, pair, result))
        answer = self.answer(state)
        if not self.deciphers:
            steps.say(f"In order, the new pairs are {answer}.")
        elif FILLER in "".join(results):
            steps.say(f"The pairs read {' '.join(results)}, which without filler is {answer}.")
        else:
            steps.say(f"The pairs hold no filler, and join up as {answer}.")
        text = self.given(state)
        request = self.request(rng, f"the Playfair cipher and the keyword {square.keyword}", text)
        question = sentences(request, square.rule, RULES, self.answer_form(has_fillers=True))
        return steps.explanation(question)

    def _pairs(self, state: State) -> tuple[list[str], list[str]]:
        """The input pairs and the output pairs."""
        square = Square(state["keyword"])
        pairs = state["ciphertext"].split() if self.deciphers else _paired(state["plaintext"])
        return pairs, [_substitute(square, pair, -1 if self.deciphers else 1) for pair in pairs]

    def _preparation(self, state: State, pairs: list[str]) -> str:
        if self.deciphers:
            return "To decipher, I reverse the shifts. The rectangle rule is its own inverse."
        doubled = dict.fromkeys(pair[0] for pair in pairs[:-1] if pair[1] == FILLER)
        return sentences(
            "The message's J becomes I." if "J" in state["plaintext"] else "",
            f"A pair cannot be one letter twice, so X splits the doubled {listed(doubled)}."
            if doubled
            else "",
            f"The last {pairs[-1][0]} is left alone and gets an X." * (pairs[-1][1] == FILLER),
            f"The pairs are {' '.join(pairs)}.",
        )

    def _case(self, rng: Random, square: Square, pair: str) -> str:
        (row, column), (other_row, other_column) = map(square.cell, pair)
        both = listed(pair)
        share = pick(rng, "share", "are both in")
        if row == other_row:
            way = "left" if self.deciphers else "right"
            return f"{both} {share} row {row + 1}, so each moves one place {way}."
        if column == other_column:
            way = "up" if self.deciphers else "down"
            return f"{both} {share} column {column + 1}, so each moves one place {way}."
        return (
            f"{pair[0]} at row {row + 1}, column {column + 1} and {pair[1]} at row "
            f"{other_row + 1}, column {other_column + 1} {pick(rng, 'span', 'are corners of')} a "
            "rectangle, so they swap columns."
        )


@register_task
class PlayfairEncode(Playfair):
    """Build a key square, pair a message's letters, and encipher each pair."""

    name = "playfair_encode"


@register_task
class PlayfairDecode(Playfair):
    """Build a key square, decipher each pair of letters, and drop the fillers."""

    name = "playfair_decode"
    deciphers = True


def _paired(message: str) -> list[str]:
    pairs = re.finditer(r"(.)(?:(?!\1).)?", j_to_i(compact(message)))
    return [pair[0].ljust(2, FILLER) for pair in pairs]


def _substitute(square: Square, pair: str, shift: int) -> str:
    (row, column), (other_row, other_column) = cells = list(map(square.cell, pair))
    if row == other_row:
        return "".join(square.letter(r, c + shift) for r, c in cells)
    if column == other_column:
        return "".join(square.letter(r + shift, c) for r, c in cells)
    return square.letter(row, other_column) + square.letter(other_row, column)


def _outcome(rng: Random, square: Square, pair: str, result: str) -> str:
    cells = list(map(square.cell, pair))
    is_shift = any(a == b for a, b in zip(*cells, strict=True))
    wraps = [
        f"{old} wraps round to {new}"
        for old, new in zip(pair, result, strict=True)
        if is_shift and math.dist(square.cell(old), square.cell(new)) > 1
    ]
    if wraps:
        return f"{wraps[0]}, and {pair} becomes {result}."
    return pick(
        rng, f"The arrows show that {pair} becomes {result}.", f"So {pair} becomes {result}."
    )


def _picture(
    painter: SquarePainter, square: Square, pairs: list[str], results: list[str], number: int
) -> Image:
    starts, ends = (list(map(square.cell, pair)) for pair in (pairs[number], results[number]))
    tints = {**dict.fromkeys(ends, RESULT), **dict.fromkeys(starts, CURRENT)}
    canvas = painter.canvas(f"Pair {number + 1}: {pairs[number]} to {results[number]}", tints)
    for lane, start, end in zip((-1, 1), starts, ends, strict=True):
        _arrow(canvas, painter.grid, start, end, lane)
    text_line(canvas, SOURCE_LINE, pairs, [number])
    text_line(canvas, RESULT_LINE, results, [number], RESULT, shown=number + 1)
    return canvas.image


def _arrow(canvas: Canvas, grid: Grid, start: Cell, end: Cell, lane: int) -> None:
    """Each of the two arrows is offset to its own `lane`, as they may share a row."""
    aside = lane * grid.pitch * 0.36
    right, down = (0, aside) if start[0] == end[0] else (aside, 0)
    (x0, y0), (x1, y1) = grid.centre(start), grid.centre(end)
    canvas.arrow((x0 + right, y0 + down), (x1 + right, y1 + down), COLOURS["blue"], 3)
