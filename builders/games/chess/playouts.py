"""Random playouts by two weak players, who develop, castle, attack and trade sensibly.

They search only captures, so they walk into forks and mates as people do.
"""

from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from random import Random

import chess
from cozy_chess import Color, Move, Piece, Square

from zebra_cot.builders.games.chess.openings import OPENINGS
from zebra_cot.builders.games.chess.search import (
    POINTS,
    Position,
    after,
    captures,
    material,
    piece_on,
    taken,
)

MAX_PLIES = 90
# A side this many points behind resigns.
RESIGN_MARGIN = 8
MIN_PIECES = 12
BLUNDER_RATE = 0.03
# The range of the uniform noise added to a move's score, in the units of `_square_value`.
NOISE = 14
CASTLING_SCORE = 24
ENDGAME_PIECES = 4
MOVES_CONSIDERED = 14


def play_game(rng: Random) -> Iterator[Position]:
    """The positions of one game, from the end of its opening."""
    position = _after_opening(rng.choice(list(OPENINGS)))
    for _ in range(MAX_PLIES):
        position = after(position, _choose(position, rng))
        if not position.generate_piece_moves():
            return
        if material(position) >= RESIGN_MARGIN or len(position.occupied()) < MIN_PIECES:
            return
        yield position


def move_scores(position: Position) -> list[tuple[Move, float]]:
    """Each legal move with its piece-square table gain. Captures and threats are ignored."""
    side = position.side_to_move()
    enemy_king, ours = position.king(~side), position.colors(side)
    non_pawns = len(position.occupied()) - len(position.pieces(Piece.Pawn)) - 2
    found = []
    for move_set in position.generate_piece_moves():
        worth = _square_values(move_set.piece, side, enemy_king, non_pawns <= ENDGAME_PIECES)
        now = worth[move_set.from_square]
        for move in move_set:
            target = move.to_square
            found.append((move, CASTLING_SCORE if ours.has(target) else worth[target] - now))
    return found


def _noisy_ranking(position: Position, rng: Random) -> list[Move]:
    scored = [(move, score + NOISE * rng.random()) for move, score in move_scores(position)]
    return [move for move, _ in sorted(scored, key=itemgetter(1), reverse=True)]


def _choose(position: Position, rng: Random) -> Move:
    """Play a winning capture if there is one, or else a high-scoring move that loses least."""
    if (capture := _best_capture(position)[1]) is not None:
        return capture
    moves = _noisy_ranking(position, rng)
    after_null = position.null_move()
    if after_null is not None and (threat := _best_capture(after_null)[1]) is not None:
        moves.sort(key=lambda move: move.from_square != threat.to_square)
    if rng.random() < BLUNDER_RATE:
        return moves[0]
    losses = {}
    for move in moves[:MOVES_CONSIDERED]:
        losses[move] = _best_capture(after(position, move))[0] - taken(position, move)
        if losses[move] <= 0:
            break
    return min(losses, key=losses.__getitem__)


def _best_capture(position: Position) -> tuple[int, Move | None]:
    """The best capture for the side to move and its worth, allowing for one recapture."""
    worth, best = 0, None
    for points, move in captures(position):
        if points <= worth:
            break
        square = move.to_square
        child = after(position, move)
        if any(move_set.to.has(square) for move_set in child.generate_piece_moves()):
            points -= POINTS[piece_on(child, square)]
        if points > worth:
            worth, best = points, move
    return worth, best


@cache
def _after_opening(name: str) -> Position:
    board = chess.Board()
    for san in OPENINGS[name].split():
        board.push_san(san)
    return Position.from_fen(board.fen())


@cache
def _square_values(piece: Piece, side: Color, enemy_king: Square, is_endgame: bool) -> list[float]:
    view = 0 if side == Color.White else 56
    king = enemy_king.__index__() ^ view
    return [_square_value(piece, square ^ view, king, is_endgame) for square in chess.SQUARES]


def _square_value(piece: Piece, square: int, enemy_king: int, is_endgame: bool) -> float:
    """The piece-square value of a white piece."""
    rank, file = divmod(square, 8)
    central_file = 3.5 - abs(file - 3.5)
    central = central_file + 3.5 - abs(rank - 3.5)
    near_king = 7 - chess.square_distance(square, enemy_king)
    alone = chess.BaseBoard.empty()
    alone.set_piece_at(square, chess.Piece(piece.__index__() + 1, chess.WHITE))
    near_king += min(len(alone.attacks(square) & chess.BB_KING_ATTACKS[enemy_king]), 3)
    developed = rank > 0
    if piece == Piece.Pawn:
        return rank * (5 if is_endgame else (2, 1, 3, 5, 5, 1, 0, 2)[file])
    if piece == Piece.Knight:
        return 2.5 * central + 2 * near_king + 9 * developed
    if piece == Piece.Bishop:
        return 1.5 * central + 2 * near_king + 12 * developed
    if piece == Piece.Rook:
        return 2 * central_file + 2 * near_king + 8 * (rank == 6) - 4 * (0 < rank < 4)
    if piece == Piece.Queen:
        return 4 * near_king + 4 * developed
    return 2 * central if is_endgame else -12 * rank - 3 * max(central_file, 1)
