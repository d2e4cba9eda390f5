"""Lines of forcing play in words and pictures, one picture a move."""

from zebra_cot.builders import Style
from zebra_cot.builders.candidate_search import Search
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.checkers.board import NUMBERS, Move, Position
from zebra_cot.builders.games.checkers.picture import BoardPainter
from zebra_cot.builders.games.checkers.search import LATER_OFFERS, main_line, net_gain
from zebra_cot.builders.wording import counted, listed, pick


class Commentary:
    def __init__(self, position: Position, style: Style, search: Search) -> None:
        self.position, self.search = position, search
        self.painter = BoardPainter(style)
        self.say = search.say

    def pick(self, *wordings: str) -> str:
        return pick(self.search.rng, *wordings)

    def play_out(self, heading: str, line: list[Move], told: int = 1) -> None:
        """Show `line` and count it. Its first `told` moves have been announced already."""
        position, offers = self.position, LATER_OFFERS
        for ply, move in enumerate(line):
            if ply and not move.taken:
                offers -= 1
            if ply >= told and move.taken:
                self._capture(position, line[:ply], move, offers)
            elif ply >= told:
                self._offer(position.mover, move)
            mover, position = position.mover, position.after(move)
            if ply >= told - 1:
                caption = f"{heading}: {mover} plays {move}"
                self.search.show(self.painter.draw(caption, position, move, prey_of(position)))
        if len(line) > 1:
            self.say(self._stop(position, offers), self._tally(line))

    def _capture(self, position: Position, before: list[Move], move: Move, offers: int) -> None:
        mover, prey = position.mover, listed(move.victims)
        others = [other for other in position.captures() if other != move]
        if others:
            self.say(f"{mover} must capture, and has a choice.")
            for other in others:
                line = main_line(position, other, offers)
                result = self.standing(net_gain(before + line))
                self.say(f"The line {', '.join(map(str, line))} would leave {result}.")
            self.say(f"{mover} can do no better than {move}, which takes {prey}.")
        elif move.haul > 1:
            self.say(
                self.pick(
                    f"The pieces on {prey} now fall to one run of jumps: {mover} plays {move}.",
                    f"That opens a run of {move.haul} jumps for {mover}: {move}, taking {prey}.",
                )
            )
        else:
            piece = f"the {position.kind(move.taken)} on {prey}"
            self.say(
                self.pick(
                    f"The square behind {piece} is empty, so {mover} has to take it with {move}.",
                    f"{mover} can now jump {piece}, and therefore must: {move}.",
                    f"{mover}'s only legal move is {move}, which takes {piece}.",
                )
            )
        if position.after(move).kings & move.path[-1] and not position.kings & move.path[0]:
            self.say("The man is crowned there, which ends the move.")

    def _offer(self, mover: str, move: Move) -> None:
        self.say(
            self.pick(
                f"{mover} has nothing to take, but can force matters by the offer {move}.",
                f"No capture is due, which gives {mover} time for an offer: {move}.",
            )
        )

    def _stop(self, position: Position, offers: int) -> str:
        mover = position.mover
        if not offers:
            return f"{mover} has no capture, and the {LATER_OFFERS} offers are used up."
        if not position.offers():
            return f"{mover} has no capture and no way to force one."
        return self.pick(
            f"Now {mover} has no capture, and no offer that gains anything.",
            f"The exchange ends here: {mover} has nothing to take and gains nothing by an offer.",
        )

    def _tally(self, line: list[Move]) -> str:
        won, lost = (sum(move.haul for move in line[side::2]) for side in (0, 1))
        return (
            f"{self.position.mover} has taken {won or 'none'} and lost {lost or 'none'}, which "
            f"leaves {self.standing(won - lost)}."
        )

    def standing(self, gain: int) -> str:
        """The result of a line, for the player of the problem."""
        if not gain:
            return "the trade even"
        side = "better" if gain > 0 else "worse"
        return f"{self.position.mover} {counted(abs(gain), 'piece')} {side} off"


def prey_of(position: Position) -> int:
    """The pieces that one capture or another of the mover's takes."""
    return sum({square for move in position.captures() for square in bits(move.taken)})


def numbers(mask: int, last: str = "and") -> str:
    return listed((NUMBERS[square] for square in bits(mask)), last)
