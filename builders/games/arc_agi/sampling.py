"""Samples one panel: a rule, examples whose clues lead to it, and a test input they determine."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from zebra_cot.builders import State
from zebra_cot.builders.games.arc_agi import inputs
from zebra_cot.builders.games.arc_agi.boards import (
    BLACK,
    Board,
    Pair,
    size,
    tally,
)
from zebra_cot.builders.games.arc_agi.confounds import is_confounded
from zebra_cot.builders.games.arc_agi.discovery import discover
from zebra_cot.builders.games.arc_agi.hypotheses import all_fitting
from zebra_cot.builders.games.arc_agi.puzzle import ArcPuzzle
from zebra_cot.builders.games.arc_agi.rules import Family, Rule, applies, result, run
from zebra_cot.builders.levels import require

# An output may be this large, whatever the side of the inputs.
OUTPUT_SIDE = 10
SIDES = range(8, 21)
STAGES = 3
EXAMPLES = 3
TRIES_PER_BOARD = 40
HELD_OUT_ODDS = 20
# Inputs keep objects apart, but these steps also see objects that earlier steps have drawn.
FILL_STEPS = ("fill_enclosed", "fill_boxes")


@dataclass(frozen=True)
class ArcParameters:
    """A rule of more `steps` than `panel_steps` is spread over panels of up to `side` cells."""

    steps: int
    panel_steps: int
    side: int

    def __post_init__(self) -> None:
        require(self.steps >= 1, "steps must be at least 1.")
        require(1 <= self.panel_steps <= STAGES, f"panel_steps must be from 1 to {STAGES}.")
        require(self.side in SIDES, f"side must be from {SIDES[0]} to {SIDES[-1]}.")

    @property
    def panels(self) -> int:
        return math.ceil(self.steps / self.panel_steps)

    @property
    def longest_side(self) -> int:
        return max(self.side, OUTPUT_SIDE)


@dataclass(frozen=True)
class PanelSampler:
    """`belongs` says whether a state with a test input and a rule is in the wanted split."""

    family: Family
    sample_input: inputs.InputSampler
    parameters: ArcParameters
    belongs: Callable[[State], bool]

    def attempt(
        self, rng: Random, length: int, palette: list[str]
    ) -> tuple[ArcPuzzle, Rule] | None:
        """A puzzle with a rule of `length` steps, or None if this try fails a condition."""
        palette = rng.sample(palette, len(palette))
        depths = sorted(rng.sample(range(STAGES), length))
        rule = tuple(rng.choice(self.family[n].steps).in_colour(palette[n]) for n in depths)
        # The colours that the rule paints appear in no input, so they clearly come from the rule.
        palette = [digit for digit in palette if all(digit != step.colour for step in rule)]
        names, codes = [step.name for step in rule], [step.code for step in rule]

        def sample_pair(is_test: bool = False) -> Pair | None:
            for _ in range(TRIES_PER_BOARD * (HELD_OUT_ODDS if is_test else 1)):
                board = self.sample_input(rng, names, palette, self.parameters.side)
                if board is None or (is_test and not self.belongs({"test": board, "rule": codes})):
                    continue
                if _shows_every_step(rule, board, self.parameters.longest_side):
                    return board, result(rule, board)
            return None

        examples: list[Pair] = []
        for _ in range(EXAMPLES):
            if (pair := sample_pair()) is None:
                return None
            examples.append(pair)
        if (found := discover(examples)) is None or found.rule != rule:
            return None
        rules = all_fitting(examples)
        # The split depends only on the test input, which a held-out row samples many times.
        if len(rules[0]) < len(rule) or (test := sample_pair(is_test=True)) is None:
            return None
        if len({wanted for _, wanted in [*examples, test]}) <= EXAMPLES:
            return None
        if any(result(other, test[0]) != test[1] for other in rules):
            return None
        if is_confounded(rule, [given for given, _ in examples], test[0]):
            return None
        return ArcPuzzle(examples, test[0]), rule


def _shows_every_step(rule: Rule, board: Board, longest_side: int) -> bool:
    """Whether every step changes the board and affects the result, within the size limit."""
    boards = run(rule, board)
    last = boards[-1]
    if len(set(boards)) < len(boards) or max(*size(board), *size(last)) > longest_side:
        return False
    if any(step.name in FILL_STEPS for step in rule) and _touches_by_corner_only(boards[-2]):
        return False
    return (
        tally(last).total() > 2
        and applies(rule, board)
        and all(result(rule[n + 1 :], boards[n]) != last for n in range(len(rule)))
    )


def _touches_by_corner_only(board: Board) -> bool:
    """Diagonal contacts would make "one object" and "enclosed" ambiguous."""
    return any(
        (a == BLACK) == (d == BLACK) != (b == BLACK) == (c == BLACK)
        for upper, lower in pairwise(board)
        for (a, b), (c, d) in zip(pairwise(upper), pairwise(lower), strict=True)
    )
