"""A bitboard prefilter for moves that may start a tactic, so that few need a full search."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

import cozy_chess as cozy
from cozy_chess import BitBoard, Color, Move, Piece, Square

from zebra_cot.builders.games.chess.search import Position, piece_on

_SLIDERS = (Piece.Bishop, Piece.Rook, Piece.Queen)


def tactical_moves(position: Position, plain_captures: bool) -> Iterator[Move]:
    """Moves that attack two pieces at once: by a fork, a pin or skewer, or a discovered attack.

    Captures of a defender also count. With `plain_captures`, so does any capture of a non-pawn.
    """
    side, occupied = position.side_to_move(), position.occupied()
    non_pawns = position.colors(~side) & ~position.pieces(Piece.Pawn)
    opaque = occupied & ~non_pawns
    blockers = _lone_blockers(position, non_pawns)
    after_null = position.null_move()
    pinned = BitBoard.EMPTY if after_null is None else after_null.pinned()
    move_sets = position.generate_piece_moves()
    attacked = _union(move_set.to for move_set in move_sets) & non_pawns
    worth_capturing = BitBoard.from_squares(
        [
            square
            for square in attacked
            if plain_captures
            or _attacks(piece_on(position, square), ~side, square, occupied) & attacked
        ]
    )
    pawns = position.colored_pieces(~side, Piece.Pawn)
    guarded = _union(cozy.get_pawn_attacks(square, ~side) for square in pawns) & ~non_pawns
    for move_set in move_sets:
        piece, discovers = move_set.piece, blockers.has(move_set.from_square)
        for move in move_set:
            square = move.to_square
            hits = _attacks(piece, side, square, opaque) & non_pawns
            is_double = len(hits) + discovers >= 2 or hits & pinned
            if worth_capturing.has(square) or (
                is_double and (discovers or piece == Piece.Pawn or not guarded.has(square))
            ):
                yield move


def _union(boards: Iterable[BitBoard]) -> BitBoard:
    return reduce(or_, boards, BitBoard.EMPTY)


def _lone_blockers(position: Position, targets: BitBoard) -> BitBoard:
    """Discovered attack candidates: lone blockers between the mover's sliders and a target."""
    side, blockers = position.side_to_move(), BitBoard.EMPTY
    for piece in _SLIDERS:
        for slider in position.colored_pieces(side, piece):
            for target in _attacks(piece, side, slider, position.colors(~side)) & targets:
                between = cozy.get_between_rays(slider, target) & position.occupied()
                if len(between) == 1:
                    blockers |= between
    return blockers


def _attacks(piece: Piece, side: Color, square: Square, blockers: BitBoard) -> BitBoard:
    if piece == Piece.Pawn:
        return cozy.get_pawn_attacks(square, side)
    if piece == Piece.Knight:
        return cozy.get_knight_moves(square)
    if piece == Piece.Bishop:
        return cozy.get_bishop_moves(square, blockers)
    if piece == Piece.Rook:
        return cozy.get_rook_moves(square, blockers)
    if piece == Piece.Queen:
        return cozy.get_bishop_moves(square, blockers) | cozy.get_rook_moves(square, blockers)
    return cozy.get_king_moves(square)
