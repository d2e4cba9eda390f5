"""Describes moves, pieces and positions in words, and parses a model's move."""

import re
from collections.abc import Iterable

import chess

from zebra_cot.builders.wording import listed, sentences

POINTS = dict(zip(chess.PIECE_TYPES, (1, 3, 3, 5, 9, 0), strict=True))


def read_move(board: chess.Board, text: str) -> chess.Move | None:
    """The one legal move that `text` names in SAN or UCI, if there is one."""
    text = text.strip().rstrip("+#!?")
    # "bxc6" is a pawn's capture if one fits. Otherwise it may be a bishop's, in lower case.
    for spelling in (text, re.sub(r"^b(?=x?[a-h][1-8]$)", "B", text)):
        try:
            return board.parse_san(spelling) or None
        except ValueError:
            continue
    return None


def played(board: chess.Board, *moves: chess.Move) -> chess.Board:
    result = board.copy()
    for move in moves:
        result.push(move)
    return result


def open_san(board: chess.Board, move: chess.Move) -> str:
    """SAN that writes a mate as a check, so as not to reveal it before the trace has tested it."""
    return board.san(move).replace("#", "+")


def line_san(board: chess.Board, moves: Iterable[chess.Move]) -> str:
    """A line of play, as in "Nc7+ Kd8 Nxa8". A mate is written as in `open_san`."""
    scratch = board.copy(stack=False)
    return " ".join(scratch.san_and_push(move) for move in moves).replace("#", "+")


def side(colour: chess.Color) -> str:
    return chess.COLOR_NAMES[colour].capitalize()


def kind(board: chess.Board, square: chess.Square) -> str:
    return chess.piece_name(board.piece_type_at(square) or chess.PAWN)


def piece(board: chess.Board, square: chess.Square) -> str:
    """As in "the rook on a8"."""
    return f"the {kind(board, square)} on {chess.square_name(square)}"


def pieces(board: chess.Board, where: Iterable[chess.Square]) -> str:
    return listed(piece(board, square) for square in where)


def squares(where: Iterable[chess.Square], last: str = "and") -> str:
    return listed(sorted(map(chess.square_name, where)), last)


def net_points(board: chess.Board, moves: Iterable[chess.Move]) -> int:
    """The net material that a line wins for the side that starts it."""

    def lead(position: chess.Board) -> int:
        return sum(
            POINTS[man.piece_type] * (1 if man.color == board.turn else -1)
            for man in position.piece_map().values()
        )

    return lead(played(board, *moves)) - lead(board)


def describe_turn(board: chess.Board) -> str:
    """What a diagram cannot show: whose turn it is, and the rights to castle and en passant."""
    parts = [f"{side(board.turn)} is to move."]
    for colour in chess.COLORS:
        wings = {
            "kingside": board.has_kingside_castling_rights(colour),
            "queenside": board.has_queenside_castling_rights(colour),
        }
        if rights := [wing for wing, has_right in wings.items() if has_right]:
            parts.append(f"{side(colour)} keeps the right to castle {listed(rights)}.")
    if board.ep_square is not None and board.has_legal_en_passant():
        parts.append(f"An en passant capture on {chess.square_name(board.ep_square)} is possible.")
    return sentences(*parts)
