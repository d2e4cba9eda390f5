"""An ARC puzzle: the examples, the test input and the question."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

from zebra_cot.builders import State, Style
from zebra_cot.builders.games.arc_agi.boards import COLOUR_NAMES, Board, Pair
from zebra_cot.builders.games.arc_agi.panels import joined, parted
from zebra_cot.builders.games.arc_agi.picture import problem_pictures
from zebra_cot.builders.wording import COORDINATES, pick, sentences
from zebra_cot.trace import Part

LEGEND = ", ".join(f"{digit} {name}" for digit, name in COLOUR_NAMES.items())


@dataclass(frozen=True)
class ArcPuzzle:
    examples: Sequence[Pair]
    test: Board
    # The colour that parts the panels, if the grids have several.
    wall: str = ""

    @classmethod
    def from_state(cls, state: State) -> Self:
        pairs = [(tuple(pair["input"]), tuple(pair["output"])) for pair in state["train"]]
        return cls(pairs, tuple(state["test"]), state.get("wall", ""))

    def to_state(self) -> State:
        pairs = [{"input": list(given), "output": list(wanted)} for given, wanted in self.examples]
        return {"train": pairs, "test": list(self.test)} | (
            {"wall": self.wall} if self.wall else {}
        )

    @classmethod
    def from_panels(cls, panels: Sequence["ArcPuzzle"], wall: str) -> Self:
        examples = [
            (joined([given for given, _ in pairs], wall), joined([out for _, out in pairs], wall))
            for pairs in zip(*(panel.examples for panel in panels), strict=True)
        ]
        return cls(examples, joined([panel.test for panel in panels], wall), wall)

    def panels(self) -> list["ArcPuzzle"]:
        """The puzzle that each panel poses."""
        wall = self.wall
        pairs = (zip(parted(a, wall), parted(b, wall), strict=True) for a, b in self.examples)
        columns = zip(parted(self.test, wall), *pairs, strict=True)
        return [ArcPuzzle(examples, test) for test, *examples in columns]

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
