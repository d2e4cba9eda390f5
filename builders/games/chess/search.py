"""Two exact searches: for forced mate, and for material.

They use cozy-chess, which is far faster than python-chess but has no SAN.
"""

from collections.abc import Iterator
from operator import itemgetter

import chess
from cozy_chess import (
    BitBoard,
    Color,
    GameStatus,
    Move,
    Piece,
    Rank,
    Square,
    get_bishop_moves,
    get_knight_moves,
    get_pawn_attacks,
    get_rook_moves,
)
from cozy_chess import Board as Position

POINTS = dict(zip(Piece.ALL, (1, 3, 3, 5, 9, 0), strict=True))
MATE = 1000
WINNING_GAIN = 2
CAPTURE_PLIES = 8

_LAST_RANKS = BitBoard.from_rank(Rank.First) | BitBoard.from_rank(Rank.Eighth)
_NOWHERE = BitBoard.from_squares([])
_POINTS_OF = itemgetter(0)
_PAWN, _ONGOING, _WON = Piece.Pawn, GameStatus.Ongoing, GameStatus.Won


def position_of(board: chess.Board) -> Position:
    """Drops the move counters: a picture cannot show them, so no answer may depend on them."""
    return Position.from_fen(f"{board.epd()} 0 1")


def to_search(board: chess.Board, move: chess.Move) -> Move:
    return Move.from_str(board.uci(move, chess960=True))


def to_board(board: chess.Board, move: Move) -> chess.Move:
    return board.parse_uci(str(move))


def after(position: Position, move: Move) -> Position:
    child = position.__copy__()
    child.play_unchecked(move)
    return child


def piece_on(position: Position, square: Square) -> Piece:
    """The piece on a square that is known to be occupied."""
    return position.piece_on(square)  # type: ignore[return-value]


def checks(position: Position) -> list[Move]:
    return [move for move in _possible_checks(position) if after(position, move).checkers()]


def _possible_checks(position: Position) -> Iterator[Move]:
    """A superset of the checks, from attack masks. Playing every move to test it is too slow."""
    side = position.side_to_move()
    king, occupied = position.king(~side), position.occupied()
    straight, diagonal = get_rook_moves(king, occupied), get_bishop_moves(king, occupied)
    in_sight = straight | diagonal
    # Taking en passant empties a second square, which may uncover a check too.
    pawn_checks = get_pawn_attacks(king, ~side) | _LAST_RANKS | _en_passant_square(position)
    # In the order of Piece.ALL. A king checks by castling, which is written as taking its rook.
    landings = pawn_checks, get_knight_moves(king), diagonal, straight, in_sight, occupied
    for move_set in position.generate_piece_moves():
        start, piece = move_set.from_square, move_set.piece
        if in_sight.has(start):  # it may uncover a check, wherever it goes
            yield from move_set
        elif hits := move_set.to & landings[piece]:
            if piece == _PAWN:  # it may promote
                yield from (move for move in move_set if hits.has(move.to_square))
            else:
                for square in hits:
                    yield Move(start, square)


def forces_mate(position: Position, move: Move, moves: int) -> bool:
    """Whether `move` mates within `moves` moves, itself included, against every defence."""
    child = after(position, move)
    if moves == 1 or child.status() != _ONGOING:
        return child.status() == _WON
    return all(can_mate(after(child, reply), moves - 1) for reply in child.generate_moves())


def can_mate(position: Position, moves: int) -> bool:
    if moves > 1:
        return any(forces_mate(position, move, moves) for move in position.generate_moves())
    return any(after(position, move).status() == _WON for move in _possible_checks(position))


def mates_by_checks(position: Position, moves: int) -> bool:
    """Whether up to `moves` consecutive checks force mate. Checks are few, so this goes deep."""
    for move in checks(position) if moves else ():
        child = after(position, move)
        if all(mates_by_checks(after(child, reply), moves - 1) for reply in child.generate_moves()):
            return True
    return False


def mating_moves(position: Position, moves: int) -> list[Move]:
    return [move for move in position.generate_moves() if forces_mate(position, move, moves)]


def material(position: Position) -> int:
    """How many points the side to move is ahead."""
    ours = position.colors(position.side_to_move())
    return sum(
        points * (2 * len((pieces := position.pieces(piece)) & ours) - len(pieces))
        for piece, points in POINTS.items()
    )


def wins(position: Position, move: Move, points: int = WINNING_GAIN) -> bool:
    """Whether `move` nets `points` after any reply and the captures that follow."""
    return value(after(position, move), -taken(position, move), -points, 1 - points, 1) <= -points


def value(
    position: Position,
    lead: int = 0,
    alpha: int = -MATE,
    beta: int = MATE,
    free_plies: int = 0,
    plies: int = CAPTURE_PLIES,
) -> int:
    """Alpha-beta negamax: `free_plies` full-width plies, then quiescence search up to `plies`.

    `lead` is the material that the side to move has won so far. Returns its final lead.
    """
    if (status := position.status()) != _ONGOING:
        return -MATE if status == _WON else 0
    if not plies:
        return lead
    if free_plies or position.checkers():
        best, options = -MATE, all_moves(position)
    elif lead >= beta:
        return lead
    else:
        best, options = lead, iter(captures(position))
    onward = (free_plies - 1, plies) if free_plies else (0, plies - 1)
    for points, move in options:
        result = -value(after(position, move), -lead - points, -beta, -max(alpha, best), *onward)
        if result > best:
            if result >= beta:
                return result
            best = result
    return best


def taken(position: Position, move: Move) -> int:
    """The points that a move wins at once, by capture and promotion."""
    points = POINTS[move.promotion] - 1 if move.promotion is not None else 0
    victim = position.piece_on(move.to_square)
    if victim is not None:
        # Castling is written as the king taking its own rook.
        is_castling = position.color_on(move.to_square) == position.side_to_move()
        return 0 if is_castling else points + POINTS[victim]
    is_pawn = position.piece_on(move.from_square) == _PAWN
    return points + (is_pawn and move.from_square.file() != move.to_square.file())


def captures(position: Position) -> list[tuple[int, Move]]:
    """Captures and promotions with their points, in MVV-LVA order."""
    enemies = position.colors(~position.side_to_move())
    pawns, found = position.pieces(_PAWN), []
    # Most pieces have no capture, so they are ruled out without allocating a bitboard.
    misses = (enemies | _LAST_RANKS | _en_passant_square(position)).is_disjoint
    for move_set in position.generate_piece_moves_for(pawns):
        if not misses(move_set.to):
            found += [(points, move) for move in move_set if (points := taken(position, move))]
    misses = enemies.is_disjoint
    for move_set in position.generate_piece_moves_for(~pawns):
        if not misses(move_set.to):
            for square in move_set.to & enemies:
                found.append(
                    (POINTS[piece_on(position, square)], Move(move_set.from_square, square))
                )
    found.sort(key=_POINTS_OF, reverse=True)
    return found


def _en_passant_square(position: Position) -> BitBoard:
    if (file := position.en_passant()) is None:
        return _NOWHERE
    rank = Rank.Sixth if position.side_to_move() == Color.White else Rank.Third
    return Square.new(file, rank).bitboard()


def all_moves(position: Position) -> Iterator[tuple[int, Move]]:
    """Every move with its points, ordered for early alpha-beta cutoffs.

    Captures come first, then the moves of the most valuable piece under attack.
    """
    yield from captures(position)
    after_null = position.null_move()
    threats = [] if after_null is None else captures(after_null)[:1]
    attacked = BitBoard.from_squares([move.to_square for _, move in threats])
    for mask in (attacked, ~attacked):
        for move in position.generate_moves_for(mask):
            if not taken(position, move):
                yield 0, move
