"""Validates positions from users' files, which both chess libraries must accept."""

import chess

from zebra_cot.builders.games.chess.search import position_of
from zebra_cot.io.rejects import UnusableError


def read_fen(fen: str) -> chess.Board:
    if len(fen.split()) < 2:
        raise UnusableError("FEN lacks the pieces or the side to move", fen[:100])
    try:
        board = chess.Board(fen)
    except ValueError as error:
        raise UnusableError("unreadable FEN", fen[:100]) from error
    check_possible(board)
    return board


def check_possible(board: chess.Board) -> None:
    try:
        if board.is_valid() and not board.promoted:
            position_of(board)
            return
    except ValueError:
        pass
    raise UnusableError("impossible position", board.fen())
