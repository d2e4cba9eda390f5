"""The sentences and pictures of Connect Four traces, checked against the plain rules."""

import re
from collections import Counter
from functools import cache
from random import Random

import pytest

from tests.builders.games.connect_four import checkers as rules
from zebra_cot import score
from zebra_cot.builders import Style
from zebra_cot.builders.drawing import COLOURS, label_boxes
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.board import Position, coords
from zebra_cot.builders.games.connect_four.playouts import quiet_positions
from zebra_cot.builders.games.connect_four.search import can_force_four
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.rows import DIFFICULTIES

TASKS = {task.name: task for task in tasks_of("connect_four")}
CELL = r"[A-F][1-7]"


@cache
def traces(name):
    """At 7 pixels a cell is one pixel, so the board can be read back from a picture."""
    states = [
        sample_problem(TASKS[name], d, "train", 1, n) for d in DIFFICULTIES for n in range(16)
    ]
    return [(s, TASKS[name].explain(s, Random(n), Style(7))) for n, s in enumerate(states)]


def discs(picture):
    return {
        colour: frozenset(
            (column, row)
            for column, row in rules.CELLS
            if picture.getpixel((column, 5 - row)) == COLOURS[colour.lower()]
        )
        for colour in ("Red", "Yellow")
    }


def named(text):
    return [(int(name[1]) - 1, "ABCDEF".index(name[0])) for name in re.findall(CELL, text)]


def four_between(ends):
    (four,) = (four for four in rules.FOURS if four >= set(named(ends)))
    return four


def claims(pattern, fewest=5):
    """Each match, with the discs in the picture that the thought follows."""
    found = [
        (match, discs(picture))
        for name in TASKS
        for state, told in traces(name)
        for picture, thought in zip(told.steps[1::2], told.steps[2::2], strict=True)
        for match in re.finditer(pattern, thought)
    ]
    assert len(found) >= fewest
    return found


def players(board, colour):
    return board[colour], board["Red" if colour == "Yellow" else "Yellow"]


def threatening(own, other):
    return [c for c in rules.landings(own, other) if rules.winning_cells(own | {c}, other)]


def test_bitboards_agree_with_the_plain_rules():
    rng = Random(0)
    positions = [position for _ in range(40) for _, position in quiet_positions(rng)]
    assert len(positions) > 200
    for position in positions:
        grid, colour = position.grid(), position.mover.lower()
        own, other = rules.sides({"grid": grid, "to_move": colour})
        assert Position.from_grid(grid, colour) == position
        assert [coords(drop) for drop in bits(position.drops)] == rules.landings(own, other)
        assert [coords(drop) for drop in position.threatening_drops()] == threatening(own, other)
        assert can_force_four(position, 3) == rules.wins(own, other, 3)


@pytest.mark.parametrize("name", TASKS)
def test_the_stored_game_is_legal_and_leads_to_the_board_shown(name):
    for state, told in traces(name):
        own = other = frozenset()
        for column in state["game"]:
            (cell,) = (c for c in rules.landings(own, other) if c[0] == int(column) - 1)
            assert not rules.makes_four(own, cell)
            own, other = other, own | {cell}
        assert (own, other) == rules.sides(state)
        assert (own, other) == players(discs(told.question[0]), state["to_move"].title())
        for picture in told.steps[1::2]:
            filled = frozenset().union(*discs(picture).values())
            assert all(row == 0 or (column, row - 1) in filled for column, row in filled)


def test_every_four_is_on_the_board():
    for pattern in (
        r"(?P<who>\w+) has four on the \w+ (?P<ends>\S+)\.",
        r"completes the \w+ (?P<ends>\S+) for (?P<who>\w+)",
    ):
        for match, board in claims(pattern):
            own, other = players(board, match["who"])
            assert four_between(match["ends"]) <= own
            assert not any(four <= other for four in rules.FOURS)


def test_threats_are_named_in_full():
    for match, board in claims(r"(\w+) now threatens ([^.]+)"):
        threats = named(re.sub(r"\(.*?\)", "", match[2]))
        assert threats == rules.winning_cells(*players(board, match[1]))


def test_a_forced_block_is_the_only_defence():
    for match, board in claims(rf"(\w+)(?: has to block at|'s only defence is) ({CELL})"):
        own, other = players(board, match[1])
        assert not rules.winning_cells(own, other)
        assert rules.winning_cells(other, own) == named(match[2])


def test_a_double_threat_is_won_on_its_other_cell():
    for match, board in claims(rf"can block only one, say {CELL}, and (\w+) takes {CELL}"):
        assert set(named(match[0])) <= set(rules.winning_cells(*players(board, match[1])))


def test_a_stalled_attack_has_stalled():
    for match, board in claims(r"(\w+) cannot force four in the (\d) moves"):
        assert not rules.wins(*players(board, match[1]), int(match[2]))
    for match, board in claims(r"no (\w+) drop makes a new threat"):
        assert not threatening(*players(board, match[1].title()))
    for match, board in claims(r"(\w+) can threaten again, but ([^.]+)"):
        own, other = players(board, match[1])
        tries, parries = named(match[2])[::2], named(match[2])[1::2]
        assert tries == threatening(own, other)
        for cell, parry in zip(tries, parries, strict=True):
            counters = rules.winning_cells(other, own | {cell})
            assert parry in counters or [parry] == rules.winning_cells(own | {cell}, other)


def test_a_harmless_reply_threatens_nothing():
    for match, board in claims(r"That threatens nothing.*? After column \d, (\w+) cannot"):
        assert not rules.winning_cells(*players(board, match[1]))


def test_a_false_defence_is_faulted_for_what_the_picture_shows():
    for match, board in claims(rf"makes ({CELL}) playable\. (\w+) drops on \1", 2):
        assert named(match[1])[0] in rules.winning_cells(*players(board, match[2]))
    for match, board in claims(rf"even threatens ({CELL}), but the block there suits (\w+)", 2):
        assert rules.winning_cells(*players(board, match[2])[::-1]) == named(match[1])


def test_a_candidate_opens_the_line_that_is_named():
    pattern = rf"It opens ({CELL}), on the \w+ (\S+), where (\w+) has (\d) discs"
    for match, board in claims(pattern):
        own, other = players(board, match[3])
        four = four_between(match[2])
        assert named(match[1])[0] in four & set(rules.landings(own, other))
        assert (len(four & own), len(four & other)) == (int(match[4]), 0)


def test_a_forced_win_takes_as_many_moves_as_the_question_allows():
    for state, _ in traces("forced_four"):
        assert not rules.wins(*rules.sides(state), state["within"] - 1)


def test_the_answer_is_examined_at_any_index():
    state, _ = max(traces("forced_four"), key=lambda trace: len(trace[1].steps))
    task, firsts = TASKS["forced_four"], Counter()
    for seed in range(120):
        opening = task.explain(state, Random(seed), Style(7)).steps[0]
        firsts[named(opening)[-1]] += 1
    assert len(firsts) == len(threatening(*rules.sides(state)))
    assert max(firsts.values()) < 2 * min(firsts.values())


def test_full_size_pictures_number_the_line_of_play():
    state, _ = traces("forced_four")[-1]
    pictures = TASKS["forced_four"].explain(state, Random(0), Style()).steps[1::2]
    longest = max(([text for text, _ in label_boxes(p)] for p in pictures), key=len)
    assert longest[-8:-1] == list("1234567")
    assert longest[-1].endswith("makes four")


@pytest.mark.parametrize("reply", ["4", "Final Answer: column 4", "Red should drop in column 4."])
def test_natural_replies_are_graded(reply):
    row = {"answer_type": TASKS["forced_four"].answer_type}
    assert score(reply, {**row, "answer": "4"}).correct
    assert not score(reply, {**row, "answer": "5"}).correct
