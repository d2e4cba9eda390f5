"""The Polybius square: each letter is replaced by its row and column numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task
from zebra_cot.builders.drawing import Cell, Colour
from zebra_cot.builders.games.ciphers.base import CipherTask, compact, require_letters
from zebra_cot.builders.games.ciphers.messages import KEYWORDS
from zebra_cot.builders.games.ciphers.picture import BAND, CURRENT, Tile, size_for_tiles, strip
from zebra_cot.builders.games.ciphers.square import SIDE, Square, SquareStep, j_to_i
from zebra_cot.builders.levels import Range, by_level
from zebra_cot.builders.wording import pick, sentences

WORD_BREAK = " / "


@dataclass(frozen=True)
class PolybiusParameters:
    """`keyed` gives the square a keyword. With `either_order`, a pair may start with the column."""

    letters: Range
    keyed: bool
    either_order: bool

    def __post_init__(self) -> None:
        require_letters(self.letters)


@dataclass(frozen=True)
class LookupStep(SquareStep):
    """A row and a column cross at `letter`, which the message has `times` in a row.

    The output holds only what was `written` before.
    """

    letter: str
    times: int
    deciphers: bool
    written: str
    solution: str | None

    def words(self) -> str:
        row, column = self.square.cell(self.letter)
        if self.deciphers:
            return f"Row {row + 1} and column {column + 1} cross at {self.letter}."
        return f"{self.letter} lies in row {row + 1} and column {column + 1}."

    def answer(self) -> str | None:
        return self.solution

    def marks(self) -> Mapping[Cell, Colour]:
        row, column = self.square.cell(self.letter)
        lines = [cell for n in range(SIDE) for cell in ((row, n), (n, column))]
        return dict.fromkeys(lines, BAND) | {(row, column): CURRENT}

    def output(self) -> list[Tile]:
        due = range(len(self.written), len(self.written) + self.times * self.group)
        return strip(self.written, self.length, self.group, due)


class Polybius(CipherTask):
    max_level = None

    @property
    def group_size(self) -> int:
        """The tiles of output that one letter gives."""
        return 1 if self.deciphers else 2

    def parameters(self, level: int) -> PolybiusParameters:
        return PolybiusParameters(
            letters=by_level(level, Range(5, 5), Range(6, 7), Range(8, 10), step=2),
            keyed=level >= 1,
            either_order=level >= 2,
        )

    def min_image_size(self, parameters: PolybiusParameters) -> int:
        return size_for_tiles(strip("", self.group_size * parameters.letters.high, self.group_size))

    def sample(self, rng: Random, parameters: PolybiusParameters, split: str) -> State:
        message = self.message(rng, parameters.letters.sample(rng))
        first = rng.choice(["row", "column"]) if parameters.either_order else "row"
        key = {
            "keyword": rng.choice(KEYWORDS) if parameters.keyed else "",
            "first": first,
            "structure": f"{'keyed' if parameters.keyed else 'plain'}-{first}-first",
        }
        if self.deciphers:
            return {"ciphertext": _encipher(key, [message]), **key}
        return {"plaintext": message, **key}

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

    def step_states(self, state: State) -> Sequence[SquareStep]:
        square, answer, group = Square(state["keyword"]), self.answer(state), self.group_size
        output, done = compact(answer), 0
        steps = [SquareStep(square, len(output), group)]
        for run in self._runs(state):
            written, done = output[:done], done + len(run) * group
            lookup = j_to_i(run[0]), len(run), self.deciphers, written
            solution = answer if done == len(output) else None
            steps.append(LookupStep(square, len(output), group, *lookup, solution))
        return steps

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        opening, *lookups = self.step_states(state)
        steps = StepRecorder(rng, opening.square.reasoning(rng))
        steps.show(opening.picture(style), opening)
        steps.say(f"The first digit of a pair is the {state['first']}.")
        for run, step in zip(self._runs(state), lookups, strict=True):
            codes = _encipher(state, [run])
            given, found = (codes, run) if self.deciphers else (run, codes)
            steps.say(f"Next comes {given}, which needs only one lookup." if run[1:] else "")
            steps.say(self._intent(rng, state, run[0], codes[:2]))
            steps.show(step.picture(style), step)
            steps.say_one(f"So {given} becomes {found}.", f"I write down {found}.")
        whole = "message" if self.deciphers else "ciphertext"
        steps.say(f"The whole {whole} is {self.answer(state)}.")
        return steps.explanation(self._question(state, rng))

    def _runs(self, state: State) -> list[str]:
        """A doubled letter is looked up once, since a second picture would show nothing new."""
        return ["".join(run) for _, run in groupby(compact(self.plaintext(state)), j_to_i)]

    def _intent(self, rng: Random, state: State, letter: str, code: str) -> str:
        if self.deciphers:
            row, column = _cell(state, code)
            verb = pick(rng, "mark", "follow")
            return f"For {code}, I {verb} row {row + 1} and column {column + 1}."
        if letter == "J":
            return "J counts as I, so I mark the row and column of that letter."
        return pick(
            rng,
            f"I mark the row and column of the letter {letter}.",
            f"I find the letter {letter}, and follow its row and column.",
        )

    def _question(self, state: State, rng: Random) -> str:
        keyword, first = state["keyword"], state["first"]
        cipher = f"the Polybius square {f'for the keyword {keyword}' if keyword else 'cipher'}"
        second = "column" if first == "row" else "row"
        return sentences(
            self.request(rng, cipher, self.given(state)),
            Square(keyword).rule,
            f"A letter becomes two digits, its {first} and then its {second}, counted from 1 at "
            "the top left.",
            "A slash separates words." if " " in self.plaintext(state) else "",
            self.answer_form() if self.deciphers else "Answer with the pairs of digits.",
        )


@register_task
class PolybiusEncode(Polybius):
    """Turn each letter of a message into its coordinates in a square."""

    name = "polybius_encode"


@register_task
class PolybiusDecode(Polybius):
    """Turn coordinates in a square back into letters."""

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
