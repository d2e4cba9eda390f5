"""The bitboard rules, and the plain ones that the checkers use, against pydraughts."""

from random import Random

import pytest
from draughts import Board

from tests.builders.games.checkers import checkers as plain
from zebra_cot import score
from zebra_cot.builders.games.checkers.board import Position
from zebra_cot.builders.games.checkers.playouts import quiet_positions
from zebra_cot.builders.games.checkers.search import gain, loses_material, wins_material
from zebra_cot.builders.games.checkers.synthetic_positions import sample_position
from zebra_cot.builders.registry import tasks_of

RING = "B:W6,7,14,15,K30:BK2,20"
CROWNED_BESIDE_A_MAN = "B:W26,27:B22"


def play_both(rng, position, plies):
    """Play at random, comparing every list of moves and every board. Gives the moves played."""
    reference, played = Board("english", position.fen()), []
    for _ in range(plies):
        theirs = {
            ("x" if move.captures else "-").join(map(str, move.steps_move)): move
            for move in reference.legal_moves()
        }
        ours = {str(move): move for move in position.moves()}
        boards = plain.moves(*plain.read(position.fen()))
        assert set(ours) == set(theirs) == set(boards)
        if not ours:
            break
        name = rng.choice(sorted(ours))
        position = position.after(ours[name])
        reference.push(theirs[name])
        assert Position.from_fen(reference.fen) == position
        assert plain.read(reference.fen)[0] == boards[name]
        played.append(ours[name])
    return played


def test_whole_games_follow_the_same_rules():
    played = [move for seed in range(6) for move in play_both(Random(seed), Position(), 90)]
    assert len(played) > 300
    assert max(move.n_taken for move in played) >= 2


def test_long_captures_follow_the_same_rules():
    rng = Random(0)
    positions = list(filter(None, (sample_position(rng, rng.randint(3, 6)) for _ in range(600))))[
        :80
    ]
    played = [move for position in positions for move in play_both(rng, position, 3)]
    assert max(move.n_taken for move in played) >= 5


@pytest.mark.parametrize(
    ("fen", "moves"),
    [(RING, {"2x9x18x11x2", "2x11x18x9x2"}), (CROWNED_BESIDE_A_MAN, {"22x31"})],
)
def test_rare_captures(fen, moves):
    assert set(map(str, Position.from_fen(fen).moves())) == moves
    assert play_both(Random(0), Position.from_fen(fen), 2)


def test_the_search_agrees_with_the_plain_one():
    rng = Random(0)
    positions = [position for _ in range(12) for position in quiet_positions(rng)][::3]
    gains = set()
    for position in positions:
        board, colour = plain.read(position.fen())
        assert set(map(str, position.offers())) == set(plain.offers(board, colour))
        for move in position.moves():
            end = plain.moves(board, colour)[str(move)]
            expected = plain.outcome(end, colour) - plain.lead(board, colour)
            assert gain(position, move) == expected
            assert wins_material(position, move) == (expected > 0)
            assert loses_material(position, move) == (expected < 0)
            gains.add(expected)
    assert gains >= {-2, -1, 0, 1}


def test_exchanging_the_colours_keeps_the_split():
    task = tasks_of("checkers")[0]
    assert Position.from_fen("B:W18,K22:B9").flipped().fen() == "W:W24:BK11,15"
    assert task.group({"fen": "B:W18,K22:B9"}) == task.group({"fen": "W:W24:BK11,15"})


@pytest.mark.parametrize(
    ("fen", "reply", "correct"),
    [
        ("B:W6,14,15:B2", "2x9x18", True),
        ("B:W6,14,15:B2", "2x18", True),
        ("B:W6,14,15:B2", "2x9", False),
        ("B:W6,14,15:B2", "18x9x2", False),
        # There are two ways from 2 to 18.
        ("B:W6,7,14,15:B2", "2x18", False),
    ],
)
def test_a_capture_may_be_named_by_its_ends(fen, reply, correct):
    row = {
        "task": "longest_capture",
        "config": "checkers",
        "answer_type": "draughts_move",
        "answer": "2x9x18",
        "state": f'{{"fen": "{fen}"}}',
    }
    assert score(f"Final Answer: {reply}", row).correct is correct
