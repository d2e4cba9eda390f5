"""Explains a checkmate: why each escape, capture and block fails."""

from collections import defaultdict

import chess

from zebra_cot.builders.games.chess.notation import piece, pieces, played, side, squares
from zebra_cot.builders.wording import capital, listed, sentences


def king_of(board: chess.Board, colour: chess.Color) -> chess.Square:
    (king,) = board.pieces(chess.KING, colour)
    return king


def around_king(board: chess.Board, colour: chess.Color) -> chess.SquareSet:
    return board.attacks(king_of(board, colour))


def guards(board: chess.Board, colour: chess.Color) -> dict[chess.Square, chess.Square]:
    """Map each attacked flight square of the king to an enemy piece that attacks it."""
    # Remove the king, so that sliding pieces attack the squares behind it (x-ray).
    without_king = board.copy(stack=False)
    without_king.remove_piece_at(king_of(board, colour))
    found = {}
    for square in around_king(board, colour) & ~board.occupied_co[colour]:
        if attackers := without_king.attackers(not colour, square):
            found[square] = min(attackers & board.checkers() or attackers)
    return found


def closed_squares(board: chess.Board) -> chess.SquareSet:
    """The squares next to the king of the side to move that are guarded, or filled by its side."""
    own = around_king(board, board.turn) & board.occupied_co[board.turn]
    return own | chess.SquareSet(guards(board, board.turn))


def free_squares(board: chess.Board) -> chess.SquareSet:
    return around_king(board, board.turn) - closed_squares(board)


def why_mate(board: chess.Board) -> str:
    """Why no capture or block answers the check."""
    checkers = list(board.checkers())
    if len(checkers) > 1:
        return f"No capture or block can stop both checks, from {pieces(board, checkers)}."
    return sentences(_no_capture(board, checkers[0]), _no_block(board, checkers[0]))


def how_it_answers(board: chess.Board, reply: chess.Move) -> str:
    """Describe how a capture or a block gets out of check."""
    mover = piece(board, reply.from_square)
    target = chess.square_name(reply.to_square)
    if board.is_en_passant(reply):
        return f"{mover} captures en passant"
    if reply.to_square in board.checkers():
        return f"{mover} takes {piece(board, reply.to_square)}"
    return f"{mover} blocks on {target}"


def why_closed(board: chess.Board) -> str:
    """A clause for each of the `closed_squares`."""
    clauses, covered = [], defaultdict(list)
    for square, guard in guards(board, board.turn).items():
        if board.piece_at(square):
            clauses.append(f"{piece(board, square)} is protected by {piece(board, guard)}")
        else:
            covered[guard].append(square)
    clauses += [f"{piece(board, guard)} covers {squares(held)}" for guard, held in covered.items()]
    if own := around_king(board, board.turn) & board.occupied_co[board.turn]:
        occupy = "pieces fill" if len(own) > 1 else "piece fills"
        clauses.append(f"{side(board.turn)}'s own {occupy} {squares(own)}")
    return "; ".join(clauses)


def _no_capture(board: chess.Board, checker: chess.Square) -> str:
    tries = _pseudo_legal_moves(board, chess.SquareSet([checker]))
    if tries:
        return _describe_pins(board, tries, f"take {piece(board, checker)}")
    other = "other " if checker in around_king(board, board.turn) else ""
    return f"No {other}{chess.COLOR_NAMES[board.turn]} piece attacks {piece(board, checker)}."


def _no_block(board: chess.Board, checker: chess.Square) -> str:
    between = chess.SquareSet.between(checker, king_of(board, board.turn))
    if board.piece_type_at(checker) == chess.KNIGHT:
        return "A knight's check cannot be blocked."
    if not between:
        return "The check comes from an adjacent square, so there is no room to block."
    if tries := _pseudo_legal_moves(board, between):
        return _describe_pins(board, tries, "block")
    return f"Nothing can block on {squares(between, 'or')}."


def _pseudo_legal_moves(board: chess.Board, targets: chess.SquareSet) -> list[chess.Move]:
    """The pseudo-legal moves to `targets` by any piece but the king."""
    return list(board.generate_pseudo_legal_moves(~board.kings & chess.BB_ALL, int(targets)))


def _describe_pins(board: chess.Board, tries: list[chess.Move], action: str) -> str:
    king, clauses = king_of(board, board.turn), {}
    for move in tries:
        pinners = played(board, move).attackers(not board.turn, king)
        clauses[move.from_square] = (
            f"{piece(board, move.from_square)} cannot {action} because it is pinned by "
            f"{pieces(board, pinners)}"
        )
    return f"{capital(listed(clauses.values()))}."
