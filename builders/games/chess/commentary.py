"""Describes the moves of a line that a source gives, and what the line wins."""

from collections import Counter
from collections.abc import Iterator, Sequence

import chess

from zebra_cot.builders.games.chess.motifs import Motif, targets
from zebra_cot.builders.games.chess.notation import kind, net_points, piece, pieces, played, side
from zebra_cot.builders.wording import capital, counted, listed


def effect(board: chess.Board, move: chess.Move, *, brief: bool = False) -> str:
    """What a move does, as in "the knight takes the pawn on c7 and gives check"."""
    result = played(board, move)
    if board.is_castling(move):
        return f"{side(board.turn)} castles"
    actions = []
    if board.is_en_passant(move):
        actions.append("takes a pawn en passant")
    elif board.is_capture(move):
        actions.append(f"takes {piece(board, move.to_square)}")
    elif board.is_check() and move.from_square != board.king(board.turn):
        actions.append(f"blocks on {chess.square_name(move.to_square)}")
    else:
        start, end = map(chess.square_name, (move.from_square, move.to_square))
        actions.append(f"goes from {start} to {end}")
    if move.promotion:
        actions.append(f"becomes a {chess.piece_name(move.promotion)}")
    if result.is_check():
        actions.append("gives check" if move.to_square in result.checkers() else "uncovers a check")
    if not (brief or result.is_checkmate()):
        actions += _attacks_and_defences(board, move)
    return f"the {kind(board, move.from_square)} {listed(actions)}"


def _attacks_and_defences(board: chess.Board, move: chess.Move) -> Iterator[str]:
    """The attacks that a move makes or discovers, and the hanging pieces that it protects."""
    result, us = played(board, move), board.turn
    if attacked := [at for at in targets(result, move.to_square) if kind(result, at) != "king"]:
        yield f"attacks {pieces(result, attacked)}"
    for slider in result.attackers(us, move.from_square):
        for at in targets(result, slider) if slider != move.to_square else ():
            if at not in board.attacks(slider) and kind(result, at) != "king":
                yield f"opens the line from {piece(result, slider)} to {piece(result, at)}"
    rescued = [
        at
        for at in result.attacks(move.to_square) & result.occupied_co[us] & ~result.kings
        if result.is_attacked_by(not us, at) and not board.is_attacked_by(us, at)
    ]
    if rescued and not (board.is_capture(move) or board.is_check() or result.is_check()):
        yield f"protects {pieces(result, rescued)}"


def describe_move(board: chess.Board, move: chess.Move, motif: Motif | None) -> str:
    """What a move does, and the tactic behind it if that has a name."""
    action = f"{capital(effect(board, move, brief=motif is not None))}."
    return f"{action} {motif.sentence}" if motif else action


def tally(board: chess.Board, moves: Sequence[chess.Move]) -> str:
    """Describe the outcome of a line for the side that starts it."""
    us, scratch = side(board.turn), board.copy(stack=False)
    gains: dict[chess.Color, Counter[str]] = {colour: Counter() for colour in chess.COLORS}
    for move in moves:
        if scratch.is_capture(move):
            gains[scratch.turn][kind(scratch, move.to_square)] += 1
        if move.promotion:
            gains[scratch.turn][f"new {chess.piece_name(move.promotion)}"] += 1
        scratch.push(move)
    if scratch.is_checkmate():
        return f"{side(scratch.turn)} is checkmated."
    if scratch.is_stalemate():
        return "It ends in stalemate."
    if not any(gains.values()):
        return "No material changes hands."
    sides, net = (board.turn, not board.turn), net_points(board, moves)
    trade = [f"{side(colour)} gets {_in_words(gains[colour])}" for colour in sides if gains[colour]]
    result = f"{us} {'gains' if net > 0 else 'loses'} {counted(abs(net), 'point')}"
    return f"{', while '.join(trade)}, so {result if net else 'the trade is even'}."


def _in_words(counts: Counter[str]) -> str:
    return listed(f"a {name}" if n == 1 else counted(n, name) for name, n in counts.items())
