"""A move with the pieces that take part in it, which is what makes two positions one problem."""

import chess


def pattern(board: chess.Board, move: chess.Move) -> list[str]:
    """The same with the colours exchanged, in a mirror, or with other pieces elsewhere."""
    if board.turn == chess.BLACK:
        board = board.mirror()
        start, end = map(chess.square_mirror, (move.from_square, move.to_square))
        move = chess.Move(start, end, move.promotion)
    after = chess.BaseBoard.copy(board)
    piece = after.remove_piece_at(move.from_square)
    after.set_piece_at(
        move.to_square, chess.Piece(move.promotion, chess.WHITE) if move.promotion else piece
    )
    signs = ["."] * 64
    for square in chess.SquareSet(_taking_part(after, move.to_square)):
        signs[square] = str(after.piece_at(square))
    signs[move.from_square] = "*"
    signs[move.to_square] += f"{piece}{board.piece_at(move.to_square) or '.'}"
    ranks = [signs[start : start + 8] for start in range(0, 64, 8)]
    return min(["".join(rank[::way]) for rank in ranks] for way in (1, -1))


def _taking_part(after: chess.BaseBoard, arrival: chess.Square) -> chess.Bitboard:
    """The moved piece, the pieces that it attacks other than pawns, and all that bear on either.

    After a check there is also the king, with whatever stands on or holds a square next to it.
    """
    black = after.occupied_co[chess.BLACK]
    targets = after.attacks_mask(arrival) & black & ~after.pawns & ~after.kings
    found = focus = chess.BB_SQUARES[arrival] | targets
    for square in chess.SquareSet(focus):
        found |= after.attackers_mask(chess.WHITE, square)
        found |= after.attackers_mask(chess.BLACK, square)
    (king,) = chess.SquareSet(after.kings & black)
    if after.is_attacked_by(chess.WHITE, king):
        room = chess.BB_KING_ATTACKS[king] | chess.BB_SQUARES[king]
        found |= room & after.occupied
        for square in chess.SquareSet(room & ~black | chess.BB_SQUARES[king]):
            found |= after.attackers_mask(chess.WHITE, square)
    return found
