"""The Polybius square: each letter is replaced by its row and column numbers."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from PIL.Image import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task
from zebra_cot.builders.drawing import COLOURS, Cell
from zebra_cot.builders.games.ciphers.base import CipherTask
from zebra_cot.builders.games.ciphers.messages import KEYWORDS, WORDS
from zebra_cot.builders.games.ciphers.picture import (
    CURRENT,
    RESULT,
    RESULT_LINE,
    SOURCE_LINE,
    text_line,
)
from zebra_cot.builders.games.ciphers.square import Square, SquarePainter, j_to_i
from zebra_cot.builders.wording import listed, pick, sentences

WORD_COUNTS = {"easy": 2, "medium": 3, "hard": 5}
# J deciphers to I, so a message with a J would have two defensible answers.
WORDS_WITHOUT_J = tuple(word for word in WORDS if "J" not in word)
WORD_BREAK = " / "


class Polybius(CipherTask):
    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        """The words are unrelated and each has its own picture, so none predicts the rest."""
        words = rng.sample(WORDS_WITHOUT_J if self.deciphers else WORDS, WORD_COUNTS[difficulty])
        others = [word for word in KEYWORDS if word not in words]
        key = {
            "keyword": "" if difficulty == "easy" else rng.choice(others),
            "first": rng.choice(["row", "column"]) if difficulty == "hard" else "row",
        }
        if self.deciphers:
            return {"ciphertext": _encipher(key, words), **key}
        return {"plaintext": " ".join(words), **key}

    def plaintext(self, state: State) -> str:
        if not self.deciphers:
            return str(state["plaintext"])
        square = Square(state["keyword"])
        return " ".join(
            "".join(square.letter(*_cell(state, code)) for code in word.split())
            for word in state["ciphertext"].split(WORD_BREAK)
        )

    def answer(self, state: State) -> str:
        message = self.plaintext(state)
        return message if self.deciphers else _encipher(state, message.split())

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        square, words = Square(state["keyword"]), self.plaintext(state).split()
        painter = SquarePainter(square, style)
        steps = StepRecorder(rng, square.reasoning(rng))
        steps.show(painter.opening())
        steps.say(square.read_out(), f"The first digit of a pair is the {state['first']}.")
        for number, word in enumerate(words, 1):
            letters = j_to_i(word)
            codes = _encipher(state, [word]).split()
            if self.deciphers:
                steps.say(f"I {pick(rng, 'look up', 'mark')} word {number}, {' '.join(codes)}.")
            else:
                steps.say(f"I {pick(rng, 'find', 'mark')} the letters of {word}.")
                steps.say("Its J is looked up as I." if "J" in word else "")
            steps.show(
                self._picture(painter, number, [square.cell(x) for x in letters], word, codes)
            )
            steps.say(self._reading(square, letters, codes))
        whole = "message" if self.deciphers else "ciphertext"
        steps.say(f"So the whole {whole} is {self.answer(state)}.")
        return steps.explanation(self._question(state, rng))

    def _picture(
        self, painter: SquarePainter, number: int, cells: list[Cell], word: str, codes: list[str]
    ) -> Image:
        canvas = painter.canvas(f"Word {number}", dict.fromkeys(cells, CURRENT))
        turns = defaultdict(list)
        for turn, cell in enumerate(cells, 1):
            turns[cell].append(str(turn))
        for cell, own in turns.items():
            left, top, _, _ = painter.grid.box(cell, 3)
            canvas.text((left, top), ",".join(own), 14, COLOURS["black"], anchor="lt")
        source, result = (codes, [word]) if self.deciphers else ([word], codes)
        text_line(canvas, SOURCE_LINE, source, range(len(source)))
        text_line(canvas, RESULT_LINE, result, range(len(result)), RESULT)
        return canvas.image

    def _reading(self, square: Square, letters: str, codes: Sequence[str]) -> str:
        row, column = square.cell(letters[0])
        where = f"row {row + 1}, column {column + 1}"
        rest = list(zip(letters, codes, strict=True))[1:]
        if self.deciphers:
            others = listed(f"{code} is {letter}" for letter, code in rest)
            return f"{codes[0]} means {where}, which holds {letters[0]}; {others}: {letters}."
        others = listed(f"{letter} is {code}" for letter, code in rest)
        return f"{letters[0]} stands in {where}, so it is {codes[0]}; {others}."

    def _question(self, state: State, rng: Random) -> str:
        keyword, first = state["keyword"], state["first"]
        cipher = f"the Polybius square {f'for the keyword {keyword}' if keyword else 'cipher'}"
        second = "column" if first == "row" else "row"
        return sentences(
            self.request(rng, cipher, self.given(state)),
            Square(keyword).rule,
            f"A letter becomes two digits, its {first} and then its {second}, counted from 1 at "
            "the top left. A slash separates words.",
            "Answer with the words." if self.deciphers else "Answer with the pairs of digits.",
        )


@register_task
class PolybiusEncode(Polybius):
    """Turn each letter of a message into its coordinates in a square."""

    name = "polybius_encode"


@register_task
class PolybiusDecode(Polybius):
    """Turn coordinates in a square back into words."""

    name = "polybius_decode"
    deciphers = True


def _encipher(key: State, words: Sequence[str]) -> str:
    square = Square(key["keyword"])

    def code(letter: str) -> str:
        row, column = square.cell(letter)
        return f"{row + 1}{column + 1}" if key["first"] == "row" else f"{column + 1}{row + 1}"

    return WORD_BREAK.join(" ".join(map(code, j_to_i(word))) for word in words)


def _cell(key: State, code: str) -> Cell:
    first, second = int(code[0]) - 1, int(code[1]) - 1
    return (first, second) if key["first"] == "row" else (second, first)
