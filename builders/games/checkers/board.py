"""The rules of English draughts, on bitboards.

A square is one bit, and a set of squares is a bit mask. An unused bit follows every eighth square,
so a diagonal step is always a shift of 4 or 5, and a step off the side lands on no square.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

from zebra_cot.builders.games.cells import bits

SQUARES = {number: 1 << number - 1 + (number - 1) // 8 for number in range(1, 33)}
NUMBERS = {square: number for number, square in SQUARES.items()}
BOARD = sum(NUMBERS)
CROWNING_ROWS = sum(SQUARES[number] for number in (1, 2, 3, 4, 29, 30, 31, 32))
DOWN, UP = (4, 5), (-5, -4)


def mask_of(numbers: Iterable[int]) -> int:
    return sum(SQUARES[number] for number in numbers)


def cell_of(square: int) -> tuple[int, int]:
    """Row and column from the top left, where Black starts."""
    row, index = divmod(NUMBERS[square] - 1, 4)
    return row, 2 * index + 1 - row % 2


def shifted(mask: int, step: int) -> int:
    return (mask << step if step > 0 else mask >> -step) & BOARD


def between(start: int, landing: int) -> int:
    """The square that a jump passes over."""
    return 1 << (start.bit_length() + landing.bit_length()) // 2 - 1


# (square, direction) -> (adjacent square, landing square). Either is 0 if off the board.
RAYS = {
    (square, step): (shifted(square, step), shifted(shifted(square, step), step))
    for square in NUMBERS
    for step in DOWN + UP
}
# A piece's directions -> its square -> the rays that end on the board.
JUMPS: dict[tuple[int, ...], dict[int, list[tuple[int, int]]]] = {
    steps: {at: [RAYS[at, step] for step in steps if RAYS[at, step][1]] for at in NUMBERS}
    for steps in (DOWN, UP, DOWN + UP)
}


class Move(NamedTuple):
    """`path` is the squares that the piece visits. `taken` is the mask of the captured pieces."""

    path: tuple[int, ...]
    taken: int = 0

    def __str__(self) -> str:
        return ("x" if self.taken else "-").join(str(NUMBERS[square]) for square in self.path)

    @property
    def n_taken(self) -> int:
        return self.taken.bit_count()

    @property
    def taken_numbers(self) -> list[int]:
        """The numbers of the captured squares, in order."""
        return [NUMBERS[between(*jump)] for jump in pairwise(self.path)]


class Position(NamedTuple):
    """Bitboards: `own` for the side to move, `other` for its opponent, `kings` for both."""

    own: int = mask_of(range(1, 13))
    other: int = mask_of(range(21, 33))
    kings: int = 0
    black_to_move: bool = True

    @classmethod
    def from_fen(cls, fen: str) -> Self:
        turn, *sides = fen.split(":")
        names = {side[0]: list(filter(None, side[1:].split(","))) for side in sides}
        black, white = (mask_of(int(name.lstrip("K")) for name in names[side]) for side in "BW")
        kings = mask_of(int(name[1:]) for name in names["B"] + names["W"] if name[0] == "K")
        return cls(black, white, kings, True) if turn == "B" else cls(white, black, kings, False)

    def fen(self) -> str:
        """The FEN of Portable Draughts Notation, such as `B:W18,K22:B9,14`."""
        white, black = (
            ",".join(f"{'K' if at & self.kings else ''}{NUMBERS[at]}" for at in bits(side))
            for side in (self.black ^ self.own ^ self.other, self.black)
        )
        return f"{self.mover[0]}:W{white}:B{black}"

    def flipped(self) -> "Position":
        """The same position with colours swapped and the board rotated by 180 degrees."""
        own, other, kings = (int(f"{mask:035b}"[::-1], 2) for mask in self[:3])
        return Position(own, other, kings, not self.black_to_move)

    @property
    def black(self) -> int:
        return self.own if self.black_to_move else self.other

    @property
    def mover(self) -> str:
        return "Black" if self.black_to_move else "White"

    @property
    def opponent(self) -> str:
        return "White" if self.black_to_move else "Black"

    @property
    def lead(self) -> int:
        """How many more pieces the mover has."""
        return self.own.bit_count() - self.other.bit_count()

    def kind(self, square: int) -> str:
        return "king" if square & self.kings else "man"

    def directions(self, square: int) -> tuple[int, ...]:
        """The directions in which the mover's piece on `square` can move."""
        return DOWN + UP if square & self.kings else DOWN if self.black_to_move else UP

    def moves(self) -> list[Move]:
        return self.captures() or self.steps()

    def steps(self) -> list[Move]:
        """The non-capturing moves, which are legal only if there is no capture."""
        down, up = _movers_by_direction(self.own, self.kings, self.black_to_move)
        empty = BOARD ^ self.own ^ self.other
        return [
            *_steps_from(down & empty >> 4, 4),
            *_steps_from(down & empty >> 5, 5),
            *_steps_from(up & empty << 4, -4),
            *_steps_from(up & empty << 5, -5),
        ]

    def offers(self) -> list[Move]:
        """The steps that offer a piece: they leave the opponent a compulsory capture."""
        own, other, kings, black_to_move = self
        down, up = _movers_by_direction(own, kings, black_to_move)
        empty = BOARD ^ own ^ other
        # A step changes none of the opponent's pieces, so only the mover's masks are redone.
        their_down, their_up = _movers_by_direction(other, kings, not black_to_move)
        found = []
        for step in DOWN:
            for starts, direction in ((down & empty >> step, step), (up & empty << step, -step)):
                for move in _steps_from(starts, direction):
                    moved = sum(move.path)
                    if _jumpers(their_down, their_up, own ^ moved, empty ^ moved):
                        found.append(move)
        return found

    def captures(self) -> list[Move]:
        """All complete jump sequences."""
        own, other, kings, black_to_move = self
        down, up = _movers_by_direction(own, kings, black_to_move)
        empty = BOARD ^ own ^ other
        found: list[Move] = []
        if jumpers := _jumpers(down, up, other, empty):
            for start in bits(jumpers):
                # A man is crowned only after the move, so it cannot jump back from the far row.
                _jump_dfs(JUMPS[self.directions(start)], (start,), 0, other, empty | start, found)
        return found

    def after(self, move: Move) -> "Position":
        own, other, kings, black_to_move = self
        path, taken = move
        start, end = path[0], path[-1]
        crown = end if start & kings else end & CROWNING_ROWS
        kings = kings & ~(start | taken) | crown
        # This skips NamedTuple's constructor, which is slow.
        return tuple.__new__(Position, (other ^ taken, own ^ start | end, kings, not black_to_move))


@lru_cache(maxsize=1 << 14)
def _steps_from(starts: int, step: int) -> tuple[Move, ...]:
    return tuple([_step(at, step) for at in bits(starts)])


@cache
def _step(start: int, step: int) -> Move:
    return Move((start, shifted(start, step)))


def _jump_dfs(
    rays: dict[int, list[tuple[int, int]]],
    path: tuple[int, ...],
    taken: int,
    enemies: int,
    empty: int,
    found: list[Move],
) -> None:
    is_complete = True
    for over, landing in rays[path[-1]]:
        if over & enemies and landing & empty:
            is_complete = False
            _jump_dfs(rays, (*path, landing), taken | over, enemies ^ over, empty, found)
    if is_complete:
        found.append(Move(path, taken))


def _movers_by_direction(own: int, kings: int, black_to_move: bool) -> tuple[int, int]:
    """The mover's pieces that may go down the board, and those that may go up."""
    return (own, own & kings) if black_to_move else (own & kings, own)


def _jumpers(down: int, up: int, enemies: int, empty: int) -> int:
    """The mask of the pieces that have a jump."""
    below = (enemies & empty >> 4) >> 4 | (enemies & empty >> 5) >> 5
    above = (enemies & empty << 4) << 4 | (enemies & empty << 5) << 5
    return down & below | up & above
