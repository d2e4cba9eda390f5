"""A position keeps its split if the colours are swapped or uninvolved pieces change."""

from itertools import pairwise

import pytest

from tests.builders.games.disguises import DIFFERENT, SAME, compare, states, tasks
from zebra_cot.builders.games.checkers.board import Position

TASKS = tasks("checkers")


@pytest.mark.parametrize("name", TASKS)
def test_exchanged_colours(name):
    found = states(TASKS[name], 2, (0, 1))
    for state in found:
        options = [
            "-".join(str(33 - int(square)) for square in move.split("-"))
            for move in reversed(state.get("options", []))
        ]
        turned = {"fen": Position.from_fen(state["fen"]).flipped().fen(), "options": options}
        assert compare(TASKS[name], state, turned) == SAME
    assert {compare(TASKS[name], *pair) for pair in pairwise(found)} == {DIFFERENT}


@pytest.mark.parametrize(
    ("name", "fen", "other", "verdict"),
    [
        ("forced_shot", "B:W18,29:B4,6,10", "B:W18,30,31:B3,6,10", SAME),
        ("forced_shot", "B:W18,29:B4,6,10", "B:W18,29:B4,7,10", DIFFERENT),
        ("longest_capture", "B:W14,23,29:B4,9", "B:W14,23,31:B1,9", SAME),
        ("longest_capture", "B:W14,23:B9", "B:W6,15:B1", SAME),
        ("longest_capture", "B:W14,23:B9", "B:W16,23:B12", SAME),
        ("longest_capture", "B:W14,23:B9", "B:W14,22:B9", DIFFERENT),
    ],
)
def test_only_the_captures_matter(name, fen, other, verdict):
    assert compare(TASKS[name], {"fen": fen}, {"fen": other}) == verdict
