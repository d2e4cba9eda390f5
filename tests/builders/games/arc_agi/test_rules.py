"""The examples determine the answer: every rule is tried, unpruned, on the checker's steps."""

import numpy as np
import pytest

from tests.builders.games.arc_agi.checkers import FAMILIES, PAINTERS, STEPS, apply, array, fits
from tests.builders.games.arc_agi.support import TASKS, problems
from zebra_cot import score
from zebra_cot.builders.games.arc_agi import hypotheses
from zebra_cot.builders.games.arc_agi.confounds import is_confounded
from zebra_cot.builders.games.arc_agi.hypotheses import all_fitting, read_rule
from zebra_cot.builders.games.arc_agi.puzzle import ArcPuzzle
from zebra_cot.builders.games.arc_agi.rules import applies


def brute_force(pairs):
    given, wanted = array(pairs[0]["input"]), array(pairs[0]["output"])
    colours = set.intersection(*(set("".join(pair["output"])) for pair in pairs)) - {"0"}
    for family in FAMILIES:
        reached = [([], given)]
        for stage in family:
            codes = [name for name in stage if name not in PAINTERS]
            codes += [f"{name}:{c}" for name in stage if name in PAINTERS for c in colours]
            reached += [([*rule, c], apply([c], grid)) for rule, grid in reached for c in codes]
        for rule, grid in reached:
            if np.array_equal(grid, wanted) and fits(rule, pairs):
                yield rule


def test_the_checker_knows_every_step():
    assert STEPS.keys() == hypotheses.STEPS.keys()


@pytest.mark.parametrize("name", TASKS)
def test_every_rule_that_fits_gives_the_answer_and_none_is_shorter(name):
    for state in problems(name, 2):
        rules = list(brute_force(state["train"]))
        test = array(state["test"])
        assert {str(apply(rule, test).tolist()) for rule in rules} == {TASKS[name].answer(state)}
        assert min(map(len, rules)) == len(state["rule"])
        found = all_fitting(ArcPuzzle.from_state(state).examples)
        assert {len(rule) for rule in found} >= {len(rule) for rule in rules}


def test_the_search_finds_other_rules_that_the_examples_leave_open():
    examples = [(("120", "120"), ("021", "021")), (("34", "34"), ("43", "43"))]
    found = {tuple(step.code for step in rule) for rule in all_fitting(examples)}
    assert {("flip_across",), ("half_turn",)} <= found
    assert ("flip_down",) not in found


def test_a_confound_of_position_is_noticed():
    rule = read_rule(["erase_largest"])
    largest_first = [("1101",), ("222022",), ("33330333",)]
    assert is_confounded(rule, largest_first, ("4044",))
    assert not is_confounded(rule, largest_first, ("4404",))
    assert not is_confounded(rule, [*largest_first, ("5055",)], ("4044",))


@pytest.mark.parametrize(
    ("step", "board"),
    [
        ("symmetric_across", ("102",)),
        ("left_half", ("123",)),
        ("shift_left", ("10",)),
        ("paint_interior:2", ("110", "111", "111")),
    ],
)
def test_a_step_does_not_apply_to_a_board_on_which_its_wording_fails(step, board):
    assert not applies(read_rule([step]), board)
    assert applies(read_rule([step]), ("0100",))


def test_completed_symmetries_are_symmetric():
    axes = {"symmetric_across": 1, "symmetric_down": 0, "symmetric_turn": None}
    checked = 0
    for state in problems("arc_completion", 10):
        for place, code in enumerate(state["rule"], 1):
            for board in [state["test"], *(pair["input"] for pair in state["train"])]:
                if code in axes:
                    grid = apply(state["rule"][:place], array(board))
                    assert np.array_equal(grid, np.flip(grid, axes[code]))
                    checked += 1
    assert checked > 40


@pytest.mark.parametrize(
    ("reply", "correct"),
    [
        ("Final Answer: [[1,0],[0,2]]", True),
        ("The output is:\n```\n1 0\n0 2\n```", True),
        ("Final Answer:\n[[1, 0],\n [0, 2]]", True),
        ("Final Answer: [[1, 0, 0, 2]]", False),
    ],
)
def test_natural_replies_are_graded(reply, correct):
    row = {"answer": "[[1, 0], [0, 2]]", "answer_type": "grid", "choices": []}
    assert score(reply, row).correct is correct
