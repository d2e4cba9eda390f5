"""Narrates forcing lines, with one picture for each move."""

from random import Random

from zebra_cot.builders import StepRecorder, Style
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.checkers.board import NUMBERS, Move, Position
from zebra_cot.builders.games.checkers.picture import BoardPainter
from zebra_cot.builders.games.checkers.search import LATER_OFFERS, main_line, net_gain
from zebra_cot.builders.wording import counted, listed, pick


class Commentary(StepRecorder):
    def __init__(self, position: Position, rng: Random, style: Style) -> None:
        super().__init__(rng)
        self.position, self.painter = position, BoardPainter(style)

    def play_out(self, heading: str, line: list[Move], announced: int = 1) -> None:
        """Draw `line` and tally it. Its first `announced` moves have already been described."""
        position, offers = self.position, LATER_OFFERS
        for ply, move in enumerate(line):
            if ply and not move.taken:
                offers -= 1
            if ply >= announced and move.taken:
                self._capture(position, line[:ply], move, offers)
            elif ply >= announced:
                self._offer(position.mover, move)
            mover, position = position.mover, position.after(move)
            if ply >= announced - 1:
                caption = f"{heading}: {mover} plays {move}"
                self.show(self.painter.draw(caption, position, move, capturable(position)))
        if len(line) > 1:
            self.say(self._why_line_ends(position, offers), self._tally(line))

    def _capture(self, position: Position, before: list[Move], move: Move, offers: int) -> None:
        mover, at = position.mover, listed(move.taken_numbers)
        others = [other for other in position.captures() if other != move]
        if others:
            self.say(f"{mover} must capture, and has a choice.")
            for other in others:
                line = main_line(position, other, offers)
                result = self.describe_gain(net_gain(before + line))
                self.say(f"The line {', '.join(map(str, line))} would leave {result}.")
            self.say(f"{mover} can do no better than {move}, which takes {at}.")
        elif move.n_taken > 1:
            self.say_one(
                f"The pieces on {at} now fall to one run of jumps: {mover} plays {move}.",
                f"That opens a run of {move.n_taken} jumps for {mover}: {move}, taking {at}.",
            )
        else:
            piece = f"the {position.kind(move.taken)} on {at}"
            self.say_one(
                f"The square behind {piece} is empty, so {mover} has to take it with {move}.",
                f"{mover} can now jump {piece}, and therefore must: {move}.",
                f"{mover}'s only legal move is {move}, which takes {piece}.",
            )
        if position.after(move).kings & move.path[-1] and not position.kings & move.path[0]:
            self.say("The man is crowned there, which ends the move.")

    def _offer(self, mover: str, move: Move) -> None:
        self.say_one(
            f"{mover} has nothing to take, but can force matters by the offer {move}.",
            f"No capture is due, which gives {mover} time for an offer: {move}.",
        )

    def _why_line_ends(self, position: Position, offers: int) -> str:
        mover = position.mover
        if not offers:
            return f"{mover} has no capture, and the {LATER_OFFERS} offers are used up."
        if not position.offers():
            return f"{mover} has no capture and no way to force one."
        return pick(
            self.rng,
            f"Now {mover} has no capture, and no offer that gains anything.",
            f"The exchange ends here: {mover} has nothing to take and gains nothing by an offer.",
        )

    def _tally(self, line: list[Move]) -> str:
        won, lost = (sum(move.n_taken for move in line[side::2]) for side in (0, 1))
        return (
            f"{self.position.mover} has taken {won or 'none'} and lost {lost or 'none'}, which "
            f"leaves {self.describe_gain(won - lost)}."
        )

    def describe_gain(self, gain: int) -> str:
        """The net gain of a line in words, for the side to move in the problem."""
        if not gain:
            return "the trade even"
        side = "better" if gain > 0 else "worse"
        return f"{self.position.mover} {counted(abs(gain), 'piece')} {side} off"


def capturable(position: Position) -> int:
    """The mask of the pieces that the side to move can capture."""
    return sum({square for move in position.captures() for square in bits(move.taken)})


def numbers(mask: int, last: str = "and") -> str:
    return listed((NUMBERS[square] for square in bits(mask)), last)
