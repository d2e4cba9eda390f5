"""A position keeps its split if it is mirrored, or its colours or uninvolved pieces change."""

from itertools import pairwise
from random import Random

import chess
import pytest

from tests.builders.games.disguises import DIFFERENT, SAME, compare, states, tasks
from zebra_cot.builders.audit.canonical.games.chess import position
from zebra_cot.builders.games.chess.identity import pattern

TASKS = tasks("chess")
SCHOLAR = {
    "fen": "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - 4 4",
    "move": "h5f7",
    "rivals": ["c4f7", "h5e5"],
}


def renamed(state, board, old, new):
    names = str.maketrans(old, new)
    lists = {
        key: [move.translate(names) for move in reversed(state[key])]
        for key in state.keys() & {"rivals", "options"}
    }
    return {"fen": board.fen(), "move": state["move"].translate(names), **lists}


def edited(state, **pieces):
    board = chess.Board(state["fen"])
    for square, sign in pieces.items():
        board.set_piece_at(chess.parse_square(square), sign and chess.Piece.from_symbol(sign))
    return state | {"fen": board.fen()}


@pytest.mark.parametrize("name", TASKS)
def test_exchanged_colours_and_mirror_images(name):
    found = states(TASKS[name], 3, (0,))
    for state in found:
        board = chess.Board(state["fen"])
        exchanged = renamed(state, board.mirror(), "12345678", "87654321")
        mirrored = renamed(state, board.transform(chess.flip_horizontal), "abcdefgh", "hgfedcba")
        assert compare(TASKS[name], state, exchanged) == SAME
        assert compare(TASKS[name], state, mirrored) == SAME
    assert {compare(TASKS[name], *pair) for pair in pairwise(found)} == {DIFFERENT}


def test_only_the_pieces_that_take_part_matter():
    task = TASKS["mate_in_1"]
    assert compare(task, SCHOLAR, edited(SCHOLAR, a7=None, a6="p", b1=None, c3="N")) == SAME
    assert compare(task, SCHOLAR, edited(SCHOLAR, c4=None, b3="B")) == DIFFERENT
    assert compare(task, SCHOLAR, edited(SCHOLAR, f8=None, e7="b")) == DIFFERENT


def test_the_form_and_the_identity_find_the_same_pieces_in_any_position():
    rng, board = Random(0), chess.Board()
    for _ in range(600):
        if board.is_game_over() or board.ply() > 120:
            board.reset()
        move = rng.choice(list(board.legal_moves))
        cast = [sign for _, sign in position({"fen": board.fen(), "move": move.uci()})[3]]
        # The pattern also names the piece that moves, and the one that it takes.
        ends = [board.piece_at(square) for square in (move.from_square, move.to_square)]
        cast += [str(p) if board.turn else str(p).swapcase() for p in ends if p]
        assert sorted(cast) == sorted(filter(str.isalpha, "".join(pattern(board, move))))
        board.push(move)
