"""An ARC puzzle: the examples, the test input and the question."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

from zebra_cot.builders import State, Style
from zebra_cot.builders.games.arc_agi.boards import COLOUR_NAMES, Board, Pair
from zebra_cot.builders.games.arc_agi.picture import problem_pictures
from zebra_cot.builders.wording import COORDINATES, pick, sentences
from zebra_cot.trace import Part

LEGEND = ", ".join(f"{digit} {name}" for digit, name in COLOUR_NAMES.items())


@dataclass(frozen=True)
class ArcPuzzle:
    examples: Sequence[Pair]
    test: Board

    @classmethod
    def from_state(cls, state: State) -> Self:
        pairs = [(tuple(pair["input"]), tuple(pair["output"])) for pair in state["train"]]
        return cls(pairs, tuple(state["test"]))

    def to_state(self) -> State:
        pairs = [{"input": list(given), "output": list(wanted)} for given, wanted in self.examples]
        return {"train": pairs, "test": list(self.test)}

    def question(self, rng: Random, style: Style) -> list[Part]:
        ask = pick(
            rng,
            "One rule turns each example input into its output. What does it make of the test "
            "input?",
            "Work out the rule behind the examples, and give the output for the test input.",
            "Each example shows an input grid and its output. Find the output of the test input.",
        )
        # Tiny pictures have no titles.
        order = "Inputs are left of, above or before their outputs; the test input comes last."
        text = sentences(
            ask,
            order if style.tiny else "",
            f"Write it as a list of rows, each a list of colour numbers: {LEGEND}.",
            COORDINATES,
        )
        return [*problem_pictures(style, self.examples, self.test), text]
