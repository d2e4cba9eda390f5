"""Narrates exchanges, with one picture for each move."""

from dataclasses import dataclass
from functools import reduce
from random import Random

from zebra_cot.builders import StepRecorder, Style
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.checkers.board import NUMBERS, Move, Position
from zebra_cot.builders.games.checkers.exchanges import Exchange
from zebra_cot.builders.games.checkers.picture import BoardPainter
from zebra_cot.builders.task import StepState
from zebra_cot.builders.wording import counted, listed, sentences

Line = tuple[Move, ...]


@dataclass(frozen=True)
class MovePlayed(StepState):
    """The board after `line`. `goes_back` if the one before was not that of `line[:-1]`."""

    start: Position
    line: Line
    goes_back: bool

    @property
    def position(self) -> Position:
        return reduce(Position.after, self.line, self.start)

    @property
    def capturable(self) -> int:
        """The pieces that the side to move can take."""
        return sum({square for move in self.position.captures() for square in bits(move.taken)})

    def words(self) -> str:
        *earlier, move = self.line
        origin = f"After {line_name(tuple(earlier))}, " if earlier else "From the start, "
        before = reduce(Position.after, earlier, self.start)
        origin = origin if self.goes_back else ""
        return sentences(
            f"{origin}{before.mover} plays {move}{effects(before, move)}.",
            f"That leaves {numbers(self.capturable)} open to capture." if self.capturable else "",
        )


class Commentary(StepRecorder):
    def __init__(self, position: Position, rng: Random, style: Style) -> None:
        super().__init__(rng)
        self.position, self.painter = position, BoardPainter(style)
        self._last: Line = ()

    def play_out(self, exchange: Exchange, earlier: Line = (), *, then_offer: bool = False) -> None:
        """Draw a move that has been announced, and then each reply that the search tried."""
        line = (*earlier, exchange.move)
        state = MovePlayed(self.position, line, goes_back=earlier != self._last)
        position, self._last = state.position, line
        caption = f"{f'{line[0]}: ' if earlier else ''}{position.opponent} plays {line[-1]}"
        self.show(self.painter.draw(caption, position, line[-1], state.capturable), state)
        mover, captures = position.mover, sorted(position.captures())
        offers = sorted(position.offers()) if then_offer and not captures else []
        if len(captures) == 1:
            self.say_one(
                f"{mover} must capture, and has only {captures[0]}.",
                f"{mover}'s only legal move is {captures[0]}.",
                f"That forces {captures[0]}.",
            )
        elif captures:
            self.say(f"{mover} must capture, and can choose {listed(captures, 'or')}.")
        elif offers:
            self.say(f"{mover} has no capture, but can offer a piece with {listed(offers, 'or')}.")
        elif then_offer:
            self.say(f"{mover} has no capture, and no move that offers a piece.")
        else:
            self.say(f"{mover} has no capture, so I count: {self._tally(line)}.")
        for number, reply in enumerate(exchange.replies):
            if number:
                self.say(f"I go back to the board after {line_name(line)}, and try {reply.move}.")
            elif len(captures) != 1:
                self.say_one(f"I try {reply.move}.", f"Suppose {mover} plays {reply.move}.")
            self.play_out(reply, line)
        if len(captures) > 1 or offers:
            if not exchange.works:
                self.say(f"{mover} can answer {line[-1]} with {exchange.replies[-1].move}.")
            else:
                self.say(f"After {line_name(line)}, {mover} has nothing else to try.")

    def _tally(self, line: Line) -> str:
        won, lost = (sum(move.n_taken for move in line[side::2]) for side in (0, 1))
        margin = f"{counted(abs(won - lost), 'piece')} {'up' if won > lost else 'down'}"
        result = "an even trade" if won == lost else f"so it is {margin}"
        return (
            f"{self.position.mover} has taken {won or 'none'} and lost {lost or 'none'}, {result}"
        )


def effects(before: Position, move: Move) -> str:
    """As in ", taking 14 and 23 and becoming a king"."""
    is_crowned = before.after(move).kings & move.path[-1] and not before.kings & move.path[0]
    taking = f", taking {listed(move.taken_numbers)}" if move.taken else ""
    return taking + (", and is crowned" if is_crowned else "")


def line_name(line: Line) -> str:
    return " ".join(map(str, line))


def numbers(mask: int, last: str = "and") -> str:
    return listed((NUMBERS[square] for square in bits(mask)), last)
