"""Random playouts by two weak players, which supply the positions."""

from collections.abc import Iterator
from random import Random

from zebra_cot.builders.games.checkers.board import Move, Position
from zebra_cot.builders.games.checkers.search import loses_material

# Earlier positions repeat across games, and later ones have few tactics.
FIRST_PLY, LAST_PLY = 10, 50
MIN_PIECES = 6
MOVE_TRIES = 3


def quiet_positions(rng: Random) -> Iterator[Position]:
    """One game's middlegame positions with no capture and material within one piece."""
    position = Position()
    for ply in range(LAST_PLY):
        moves = position.moves()
        if not moves or position.own.bit_count() < MIN_PIECES:
            return
        if ply >= FIRST_PLY and not moves[0].taken:
            if abs(position.lead) > 1:
                return
            yield position
        position = position.after(_weak_move(rng, position, moves))


def _weak_move(rng: Random, position: Position, moves: list[Move]) -> Move:
    """A random move, resampled if it simply loses a piece. The players do not see shots."""
    for _ in range(MOVE_TRIES):
        move = rng.choice(moves)
        if len(moves) == 1 or not loses_material(position, move, offers=0):
            break
    return move
