"""Each trace is replayed from its words alone, on the checker's steps."""

import re
from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from scipy import ndimage

from tests.builders.games.arc_agi.checkers import apply, array, chosen, fits, masks
from tests.builders.games.arc_agi.support import (
    NAMES,
    TASKS,
    check_changes,
    counts,
    extent,
    is_true,
    overview_clauses,
    problems,
)
from zebra_cot.builders import Style
from zebra_cot.builders.drawing import COLOURS
from zebra_cot.builders.games.arc_agi.hypotheses import STEPS

WORDS = {
    str(coloured): coloured.code
    for step in STEPS.values()
    for coloured in map(step.in_colour, "123456789")
}
SURVEYED = {
    "largest": "largest",
    "smallest": "smallest",
    "lone cell": "lone",
    "the border": "at_edge",
    "solid rectangle": "rectangles",
}


def spelled(words):
    return [WORDS[step] for step in words.split(", then ")]


def revised(guess, thought):
    """The guess that a thought ends on."""
    whole = r"(?:guess is|the rule is|idea is|rule may be) to ([^.]+)"
    if match := re.search(whole, thought):
        return spelled(match[1])
    if match := re.search(r"(?:missing|a step): (first|afterwards|in between), ([^.]+)", thought):
        place = {"first": 0, "in between": 1, "afterwards": len(guess)}[match[1]]
        return [*guess[:place], WORDS[match[2]], *guess[place:]]
    match = re.search(r"tep (\d)(?:, and change it to:| may instead be to) ([^.]+)", thought)
    return [WORDS[match[2]] if n == int(match[1]) else code for n, code in enumerate(guess, 1)]


def check_refutation(text, given, mine, real):
    if mine.shape != real.shape:
        sizes = ("{} by {}".format(*grid.shape) for grid in (mine, real))
        assert text.startswith("My grid is {}, but the real output is {}.".format(*sizes))
        return
    assert int(re.match(r"\D+(\d+) cell", text)[1]) == (mine != real).sum() > 0
    cases = re.findall(r"\((\d+), (\d+)\) should be (\w+), not (\w+)", text)
    assert cases
    for row, column, right, wrong in cases:
        cell = int(row) - 1, int(column) - 1
        assert (NAMES[real[cell]], NAMES[mine[cell]]) == (right, wrong)
    if "right number of cells" in text:
        assert (counts(mine) == counts(real)).all()
    for totals in re.findall(r"I have (\d+) coloured cells?, and the output has (\d+)", text):
        assert tuple(map(int, totals)) == (counts(mine).sum(), counts(real).sum())
    for clause in re.findall(r"In every example ([^.]+), which is not true", text):
        assert is_true(clause, given, real)
        assert not is_true(clause, given, mine)


def check_clue(text, guess, given, real):
    """The mistakes that a clue counts are cells which the new step changes."""
    if match := re.search(r"(?:(\d+) of the \d+|All of them|Both|It) lies? ", text):
        better, wrong = revised(guess, text), apply(guess, given) != real
        place = next(n for n, code in enumerate(better) if code not in guess)
        touched = apply(better[:place], given) != apply(better[: place + 1], given)
        assert (wrong & touched).sum() == int(match[1] or wrong.sum())


def check_survey(text, grid):
    for count in re.findall(r"(?:There are|The grid holds) (\d+) object", text):
        assert int(count) == len(masks(grid))
    for areas in re.findall(r"objects, of (.+?) cells", text):
        assert list(map(int, re.findall(r"\d+", areas))) == sorted(m.sum() for m in masks(grid))
    for places, verb in re.findall(r"the ones? at (.+\)) ([^.]+)", text):
        picked = chosen(grid, next(which for key, which in SURVEYED.items() if key in verb))
        firsts = [tuple(np.argwhere(mask)[0] + 1) for mask in masks(picked)]
        assert [(int(r), int(c)) for r, c in re.findall(r"(\d+), (\d+)", places)] == firsts
    for span in re.findall(r"The coloured cells span ([^.]+)", text):
        assert span == extent(grid)


def check_effect(text, before, after):
    claims = check_changes(text, before, after)
    for sizes in re.findall(r"goes from (\d+) by (\d+) to (\d+) by (\d+)", text):
        assert tuple(map(int, sizes)) == before.shape + after.shape
        claims += 1
    for pattern, truth in (
        (r"top row now reads ([^.]+)", lambda: ", ".join(NAMES[colour] for colour in after[0])),
        (r"cells now span ([^.]+)", lambda: extent(after)),
        (r"rearranges the colours in (\d+)", lambda: str((before != after).sum())),
    ):
        for claim in re.findall(pattern, text):
            assert claim == truth()
            claims += 1
    assert claims


def replay(state, thoughts):
    """Check a whole trace, and return how many of its guesses were wrong."""
    pairs = [(array(pair["input"]), array(pair["output"])) for pair in state["train"]]
    assert all(is_true(c, *pair) for c in overview_clauses(thoughts[0]) for pair in pairs)
    guess, wrong = [], 0
    for thought, verdict in pairwise(thoughts):
        guess = revised(guess, thought)
        number = int(re.search(r"(\d+)\.$", thought)[1])
        if "That reproduces" in thought:
            assert fits(guess, state["train"][: number - 1])
        if re.match(rf"(The result matches|That is exactly) output {number}\b", verdict):
            break
        given, real = pairs[number - 1]
        check_refutation(verdict, given, apply(guess, given), real)
        check_clue(verdict, guess, given, real)
        wrong += 1
    settled = re.search(r"(?:So the rule is|settles the rule): ([^.]+)", " ".join(thoughts))
    assert guess == spelled(settled[1]) == state["rule"]
    assert fits(guess, state["train"])
    grid = array(state["test"])
    for thought, effect in pairwise(thoughts):
        if match := re.search(r"(?:First|Here|Next|Now) I ([^.]+)\.$", thought):
            check_survey(thought, grid)
            before, grid = grid, apply([WORDS[match[1]]], grid)
            check_effect(effect, before, grid)
    assert np.array_equal(grid, apply(guess, array(state["test"])))
    return wrong


@pytest.mark.parametrize("name", TASKS)
def test_every_claim_is_true_and_the_right_guess_comes_at_any_index(name):
    places = Counter(
        replay(state, TASKS[name].explain(state, Random(seed), Style(32)).steps[::2])
        for seed, state in enumerate(problems(name, 10))
    )
    assert places.keys() == {0, 1, 2}


def test_the_replay_notices_a_false_count():
    state = problems("arc_colour", 10)[0]
    *thoughts, last = TASKS["arc_colour"].explain(state, Random(0), Style(32)).steps[::2]
    with pytest.raises(AssertionError):
        replay(state, [*thoughts, re.sub(r"(\d+) cell", r"9\1 cell", last)])


def read_picture(image, rows, columns):
    """The one grid of a tiny picture."""
    pixels = np.array(image)
    cells = pixels[ndimage.find_objects((pixels != 255).any(2).astype(int))[0]]
    centres = cells[:: len(cells) // rows, :: cells.shape[1] // columns]
    palette = [COLOURS[name] for name in NAMES]
    return [[palette.index(tuple(pixel)) for pixel in row] for row in centres]


@pytest.mark.parametrize("name", TASKS)
def test_the_pictures_show_the_test_input_and_each_step_on_it(name):
    for state in problems(name, 2):
        explanation = TASKS[name].explain(state, Random(0), Style(64))
        rule, pictures = state["rule"], explanation.steps[1::2]
        assert explanation.reveal_step == len(pictures)
        for done, picture in enumerate([explanation.question[-2], *pictures[-len(rule) :]]):
            grid = apply(rule[:done], array(state["test"]))
            assert read_picture(picture, *grid.shape) == grid.tolist()
