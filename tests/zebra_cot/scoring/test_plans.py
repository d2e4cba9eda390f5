import time

import pytest

from zebra_cot.scoring import extract_answer
from zebra_cot.scoring.answer_types.plans import Action, parse_plan
from zebra_cot.verifiers.answers import score

PLAN = "move(red cube, bin 1); move(blue ball, bin 2)"
FIRST, SECOND = PLAN.split("; ")


@pytest.mark.parametrize(
    "reply",
    [
        PLAN,
        f"Final Answer: {PLAN.upper()}.",
        f"1. {FIRST}\n2. {SECOND}",
        f"Final Answer: 1) {FIRST} 2) {SECOND}",
        f"Final Answer:\n\nStep 1: `{FIRST}`\n\nStep 2: **{SECOND}**\n\nNever {FIRST} twice.",
        f"The plan (2 moves):\n```python\n{FIRST}  # before {SECOND}\n{SECOND}\n```",
        f"I could try {SECOND} first.\n\n- {FIRST}\n  This frees it.\n- {SECOND}\n\n"
        f"Note that {FIRST} comes first.",
        f"First {FIRST}, and then {SECOND}.",
        f"<think>{SECOND}</think><answer>{FIRST} -> {SECOND}</answer>",
        '["Move(red_cube, bin1)", "Move(Blue_Ball, bin_2)"]',
        "Answer: move (the red cube, Bin #1); move (object='blue ball', to='bin 2')",
        r"\boxed{\text{move(red cube, bin 1)};\ \text{move(blue\_ball, bin 2)}}",
        f"| Step | Action |\n|---|---|\n| 1 | {FIRST} |\n| 2 | {SECOND} |",
        f"1. The cube (on top) goes first: {FIRST}\n2. Now the ball: {SECOND}",
    ],
)
def test_a_plan_is_read_as_models_write_it(reply):
    assert extract_answer(reply, "plan") == PLAN


@pytest.mark.parametrize(
    "reply",
    [
        "Put the cube (the red one) away.",
        f"Final Answer: {FIRST} or {SECOND}",
        f"Final Answer: {PLAN}\nor\n{SECOND}; {FIRST}",
        f"Do not {FIRST}.",
        f"{FIRST}\nI cannot tell what comes next.",
    ],
)
def test_hedges_and_refusals_give_no_plan(reply):
    assert extract_answer(reply, "plan") is None


def test_without_a_state_only_the_stored_plan_is_right():
    row = {"answer": PLAN, "answer_type": "plan"}
    assert score(f"1. {FIRST}\n2. {SECOND}", row).correct
    assert not score(f"{SECOND}; {FIRST}", row).correct
    assert not score(f"{PLAN}; {FIRST}", row).correct


def test_actions_are_held_to_the_vocabulary():
    vocabulary = {"pick_up": 1, "wait": 0}
    for verb in ("PickUp", "pick up", "pick-up", "pick_up"):
        answer = extract_answer(f"{verb}(Mug); wait()", "plan")
        assert parse_plan(answer, vocabulary) == [Action("pick_up", ("mug",)), Action("wait", ())]
    for answer in ("", "pick_up(mug); fly(away)", "pick_up(mug, table)"):
        assert parse_plan(answer, vocabulary) is None


@pytest.mark.parametrize("unit", ["go(a); ", "go(a)\n", "go(", "go (a) "])
def test_a_plan_stuck_in_a_loop_is_read_quickly(unit):
    started = time.process_time()
    assert not score(unit * 20_000, {"answer": PLAN, "answer_type": "plan"}).correct
    assert time.process_time() - started < 3
