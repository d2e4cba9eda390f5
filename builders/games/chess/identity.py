"""A problem's identity for splitting: the solution and the pieces involved in it."""

import chess


def pattern(board: chess.Board, move: chess.Move) -> list[str]:
    """Invariant under swapping colours, mirroring the files, and moving uninvolved pieces."""
    if board.turn == chess.BLACK:
        board = board.mirror()
        start, end = map(chess.square_mirror, (move.from_square, move.to_square))
        move = chess.Move(start, end, move.promotion)
    after = chess.BaseBoard.copy(board)
    piece = after.remove_piece_at(move.from_square)
    after.set_piece_at(
        move.to_square, chess.Piece(move.promotion, chess.WHITE) if move.promotion else piece
    )
    symbols = ["."] * 64
    for square in chess.SquareSet(_involved(after, move.to_square)):
        symbols[square] = str(after.piece_at(square))
    symbols[move.from_square] = "*"
    symbols[move.to_square] += f"{piece}{board.piece_at(move.to_square) or '.'}"
    ranks = [symbols[start : start + 8] for start in range(0, 64, 8)]
    return min(["".join(rank[::way]) for rank in ranks] for way in (1, -1))


def _involved(after: chess.BaseBoard, arrival: chess.Square) -> chess.Bitboard:
    """The moved piece, the non-pawns that it attacks, and the attackers and defenders of both.

    After a check, also the king and every piece that occupies or attacks a square next to it.
    """
    black = after.occupied_co[chess.BLACK]
    targets = after.attacks_mask(arrival) & black & ~after.pawns & ~after.kings
    found = focus = chess.BB_SQUARES[arrival] | targets
    for square in chess.SquareSet(focus):
        found |= after.attackers_mask(chess.WHITE, square)
        found |= after.attackers_mask(chess.BLACK, square)
    (king,) = chess.SquareSet(after.kings & black)
    if after.is_attacked_by(chess.WHITE, king):
        king_zone = chess.BB_KING_ATTACKS[king] | chess.BB_SQUARES[king]
        found |= king_zone & after.occupied
        for square in chess.SquareSet(king_zone & ~black | chess.BB_SQUARES[king]):
            found |= after.attackers_mask(chess.WHITE, square)
    return found
