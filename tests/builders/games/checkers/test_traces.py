"""Checkers traces replayed under the plain rules, with each claim checked where it is made."""

import re
from collections import Counter
from functools import cache
from random import Random
from statistics import mean

import pytest

from tests.builders.games.checkers import checkers as rules
from zebra_cot.builders import Style
from zebra_cot.builders.drawing import label_boxes
from zebra_cot.builders.games.checkers.move_priors import MOVE_PRIORS, name_for_black
from zebra_cot.builders.games.checkers.picture import BLACK, GOLD, WHITE
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.rows import DIFFICULTIES

TASKS = {task.name: task for task in tasks_of("checkers")}
MOVE = r"\d+(?:[-x]\d+)+"
STANDING = r"(?:the trade even|\w+ (\d) pieces? (better|worse) off)"


@cache
def traces(name):
    states = [sample_problem(TASKS[name], d, "train", 1, n) for d in DIFFICULTIES for n in range(8)]
    return [(s, TASKS[name].explain(s, Random(n), Style())) for n, s in enumerate(states)]


def seen(picture):
    """The board, read from a pixel beside each number and one in each crown."""
    board = {}
    for row, column in rules.CELLS:
        x, y = 53 + 58 * column, 71 + 58 * row
        if piece := {BLACK: "b", WHITE: "w"}.get(picture.getpixel((x - 18, y))):
            is_king = picture.getpixel((x, y - 8)) == GOLD
            board[row, column] = piece.upper() if is_king else piece
    return board


def caption(picture):
    return label_boxes(picture)[-1][0]


def change(count, side):
    return int(count or 0) * (-1 if side == "worse" else 1)


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def replay(state, told):
    """Each picture with the thought after it, the board, who is to move and the offers left."""
    start, first = rules.read(state["fen"])
    heading = None
    for picture, thought in zip(told.steps[1::2], told.steps[2::2], strict=True):
        title, player, move = re.fullmatch(
            rf"(.+): (\w)\w+ plays ({MOVE})", caption(picture)
        ).groups()
        if title != heading:
            heading, board, colour, left = title, start, first, rules.LATER_OFFERS
        elif "-" in move:
            assert move in rules.offers(board, colour)
            left -= 1
        assert player.lower() == colour
        board, colour = rules.moves(board, colour)[move], rules.ENEMY[colour]
        yield picture, thought, board, colour, left


@pytest.mark.parametrize("name", TASKS)
def test_the_problem_picture_shows_the_state_with_every_square_numbered(name):
    for state, told in traces(name):
        assert seen(told.question[0]) == rules.read(state["fen"])[0]
        for text, (left, top, *_) in label_boxes(told.question[0])[:-1]:
            assert rules.NUMBER[(top - 42) // 58, (left - 24) // 58] == int(text)
        assert len(label_boxes(told.question[0])) == 33
        assert "English draughts" in told.question[1]


@pytest.mark.parametrize("name", ["forced_shot", "best_of_four"])
def test_lines_are_legal_and_truly_told(name):
    checked = Counter()
    for state, told in traces(name):
        start, first = rules.read(state["fen"])
        for picture, thought, board, colour, left in replay(state, told):
            assert seen(picture) == board
            due, lead = rules.captures(board, colour), rules.lead(board, colour)
            if re.search("only legal move|therefore must|has to take it|run of", thought):
                assert list(due) == re.findall(MOVE, thought)
                checked["forced"] += 1
            if match := re.search(rf"can do no better than ({MOVE})", thought):
                ends = {move: rules.outcome(end, colour, left) for move, end in due.items()}
                assert ends.pop(match[1]) >= max(ends.values())
                rivals = re.findall(rf"The line ({MOVE})[^.]*? would leave {STANDING}", thought)
                sign = 1 if colour == first else -1
                assert {move: change(*result) for move, *result in rivals} == {
                    move: sign * end - rules.lead(start, first) for move, end in ends.items()
                }
                checked["choice"] += 1
            if match := re.search(
                rf"has taken (\w+) and lost (\w+), which leaves {STANDING}", thought
            ):
                won, lost = (sum(numbers(count)) for count in match.group(1, 2))
                assert not due
                assert not rules.can_reach(board, colour, lead + 1, left)
                assert won + lost == len(start) - len(board)
                assert won - lost == rules.lead(board, first) - rules.lead(start, first)
                assert won - lost == change(*match.group(3, 4))
                checked["count"] += 1
            if "no way to force one" in thought:
                assert not rules.offers(board, colour)
            assert ("used up" in thought) == (not left and not due)
    assert min(checked[kind] for kind in ("forced", "choice", "count")) > 10


def test_a_shot_trace_tries_every_offer():
    for state, told in traces("forced_shot"):
        tried = {re.search(MOVE, caption(picture))[0] for picture in told.steps[1::2]}
        assert tried == set(rules.offers(*rules.read(state["fen"])))


def test_the_four_counts_are_right():
    for state, told in traces("best_of_four"):
        board, colour = rules.read(state["fen"])
        ends = [rules.moves(board, colour)[move] for move in state["options"]]
        counts = [int(count) for count in re.findall(r"([-+]?\d) for [A-D]", told.steps[-1])]
        assert counts == [rules.outcome(end, colour) - rules.lead(board, colour) for end in ends]


def test_every_capture_is_followed_and_stops_for_the_reason_given():
    reasons = Counter()
    for state, told in traces("longest_capture"):
        start, colour = rules.read(state["fen"])
        routes = rules.captures(start, colour)
        for picture, thought in zip(told.steps[1::2], told.steps[2::2], strict=True):
            route = re.match(MOVE, caption(picture))[0]
            if caption(picture).endswith("fork"):
                onward = [
                    numbers(r)[route.count("x") + 1] for r in routes if r.startswith(route + "x")
                ]
                choices = numbers(re.search(r"it can take ([^.]+)", thought)[1])
                assert len(set(onward)) == len(choices) > 1
                continue
            board, end = routes.pop(route), rules.CELLS[numbers(route)[-1] - 1]
            assert seen(picture) == board
            assert f"{route} takes {len(start) - len(board)} piece" in thought
            if "crowned" in thought:
                assert board[end] != start[rules.CELLS[numbers(route)[0] - 1]]
                continue
            expected = set()
            for over, landing in rules.HOPS["B", end]:
                if board.get(over, colour).lower() != colour:
                    number = rules.NUMBER[over]
                    if (over, landing) not in rules.HOPS[board[end], end]:
                        expected.add(f"backwards over {number}")
                    elif landing in board:
                        expected.add(
                            f"{number} is backed up by the piece on {rules.NUMBER[landing]}"
                        )
                    else:
                        expected.add(f"{number} stands on the edge")
            given = re.findall(r"backwards over \d+|\d+ is backed up by the piece on \d+", thought)
            for group in re.findall(
                r"(?<!on )(?<!over )\b(\d(?:\d|, | and )*) stands? on", thought
            ):
                given += [f"{number} stands on the edge" for number in numbers(group)]
            assert set(given) == expected
            assert ("is left next to" in thought) == (not expected)
            reasons.update(re.sub(r"\d", "", reason) for reason in expected)
        assert not routes
    assert len(reasons) == 3


@pytest.mark.parametrize("name", TASKS)
def test_harder_problems_take_more_pictures(name):
    lengths = [len(told.steps) for _, told in traces(name)]
    assert mean(lengths[:8]) < min(mean(lengths[8:16]), mean(lengths[16:]))


def test_the_option_that_is_usually_best_is_right_no_more_often_than_chance():
    """Without rejection sampling, this guess gets about half of the easy problems."""
    task, hits = TASKS["best_of_four"], 0
    for index in range(150):
        state = sample_problem(task, "easy", "train", 1, index)
        names = [name_for_black(name, state["fen"][0] == "B") for name in state["options"]]
        favourite = max(names, key=lambda name: MOVE_PRIORS[name][0])
        hits += "ABCD"[names.index(favourite)] == task.answer(state)
    assert 0.15 < hits / 150 < 0.35
