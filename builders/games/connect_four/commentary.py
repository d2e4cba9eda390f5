"""Narrates and draws lines of play. A line is a list of drops from the problem's position."""

from collections.abc import Iterable, Sequence
from random import Random

from zebra_cot.builders import StepRecorder, Style
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.board import LINES, Position, cell_name, column_name
from zebra_cot.builders.games.connect_four.picture import BoardPainter
from zebra_cot.builders.wording import counted, listed


class Commentary(StepRecorder):
    def __init__(self, position: Position, rng: Random, style: Style) -> None:
        super().__init__(rng)
        self.position, self.painter = position, BoardPainter(position, style)

    def draw(self, line: Sequence[int], event: str, marked: int = 0) -> None:
        heading = f"Column {column_name(line[0])}" if line[0] else "After a pass"
        self.show(self.painter.draw(f"{heading}: {event}", line, marked))

    def try_drop(self, drop: int, marked: int = 0) -> None:
        column, cell, mover = column_name(drop), cell_name(drop), self.position.mover
        self.say_one(
            f"I try column {column}, where the disc lands on {cell}.",
            f"Suppose {mover} drops in column {column}, filling {cell}.",
            f"Column {column} puts a {mover.lower()} disc on {cell}.",
        )
        self.draw([drop], f"{mover} plays {cell}", marked)

    def win_step_by_step(self, shown: Sequence[int], rest: Sequence[int]) -> None:
        """Finish a forcing line. `shown` ends with a threat, and `rest` starts with its block."""
        line = list(shown)
        for block, drop in zip(rest[::2], rest[1::2], strict=True):
            position = self.position.after(*line)
            attacker, defender = position.opponent, position.mover
            self._say_threats(position)
            blocked, at, next_at = position.after(block), cell_name(block), cell_name(drop)
            if position.threats != block:
                self.say(
                    f"{defender} can block only one, say {at}, and {attacker} takes {next_at}."
                )
            elif blocked.wins:
                self.say(
                    f"{defender} has to block, but that lets {attacker} play {next_at} on top."
                )
            elif blocked.threats:
                self.say(
                    f"{defender}'s block at {at} threatens {next_at} in return, so {attacker} "
                    "must play there."
                )
            else:
                self._say_block(position)
                self.say(f"{attacker} goes on with {next_at}.")
            line += [block, drop]
            event = "makes four" if blocked.wins else f"plays {next_at}"
            self.draw(line, f"{attacker} {event}")
        self._say_four(line)

    def win_in_one_picture(self, before: int, line: Sequence[int]) -> None:
        """Draw the opponent's whole forcing line in one picture, after the drop `before`."""
        position = self.position.after(before)
        attacker, defender = position.mover, position.opponent
        for drop, block in zip(line[::2], line[1::2], strict=False):
            threats = position.after(drop).threats
            reply = "blocks" if threats == block else f"can only block one, say {cell_name(block)}"
            self.say(
                f"{attacker} plays {cell_name(drop)}, threatening "
                f"{cells_named(threats)}, and {defender} {reply}."
            )
            position = position.after(drop, block)
        on_top = len(line) > 1 and line[-1] == line[-2] << 1
        self.say(f"{attacker} drops on {cell_name(line[-1])}{', right on top' if on_top else ''}.")
        self.draw([before, *line], f"{attacker} makes four")
        self._say_four([before, *line])

    def refute_threat(self, line: Sequence[int], moves_left: int) -> None:
        """Show the defence to the threat that ends `line`, which the search has proved to fail."""
        position = self.position.after(*line)
        attacker, defender = position.opponent, position.mover
        self._say_threats(position)
        if position.wins:
            win = next(bits(position.wins))
            self.say(f"But {defender} need not block, and wins at once on {cell_name(win)}.")
            self.draw([*line, win], f"{defender} makes four")
            self._say_four([*line, win])
            return
        self._say_block(position)
        self.draw([*line, position.threats], f"{defender} blocks {cell_name(position.threats)}")
        self.say(self._attack_stalls(position.after(position.threats), moves_left))
        if moves_left > 1:
            self.say(f"{attacker} cannot force four in the {moves_left} moves that remain.")

    def show_defence(self, drop: int, expected: Iterable[int], within: int) -> None:
        """Show the opponent's best try after a safe `drop`, preferring one of `expected`."""
        position = self.position.after(drop)
        attacker = position.mover
        tries = position.threatening_drops() if within > 1 else []
        if position.threats and within > 1:
            tries = [cell for cell in tries if cell & position.threats]
            self.say(
                f"{position.opponent}'s new disc threatens {cells_named(position.threats)}, "
                f"so {attacker} must block."
            )
        likely = [cell for cell in expected if cell & position.drops]
        if tries:
            attack = next((cell for cell in likely if cell in tries), tries[0])
            if likely and attack not in likely and not position.threats:
                self.say(f"{attacker} would threaten nothing by playing {cell_name(likely[0])}.")
            self.say_one(
                f"{attacker} can still try {cell_name(attack)}.",
                f"The test is {attacker}'s reply at {cell_name(attack)}.",
            )
            self.draw([drop, attack], f"{attacker} tries {cell_name(attack)}")
            self.refute_threat([drop, attack], within - 1)
            return
        reply = [*bits(position.threats), *likely, *bits(position.drops)][0]
        self.say(f"Suppose {attacker} replies at {cell_name(reply)}.")
        self.draw([drop, reply], f"{attacker} plays {cell_name(reply)}")
        if within == 1:
            self.say(f"That is not four in a line, and no other {attacker.lower()} drop is.")
            return
        others = "" if position.threats else f", nor would any other {attacker.lower()} drop"
        self.say(
            f"That threatens nothing{others}. After column {column_name(drop)}, {attacker} "
            f"cannot force four within {within} moves."
        )

    def _say_four(self, line: Sequence[int]) -> None:
        position = self.position.after(*line[:-1])
        name = line_name(position.best_line(line[-1]))
        self.say_one(
            f"{position.mover} has four on {name}.", f"That completes {name} for {position.mover}."
        )

    def _say_threats(self, position: Position) -> None:
        """What the player who has just moved threatens."""
        threats = [
            f"{cell_name(cell)} (on {line_name(position.after(0).best_line(cell))})"
            for cell in bits(position.threats)
        ]
        self.say_one(
            f"{position.opponent} now threatens {listed(threats)}.",
            f"This threatens to make four at {listed(threats, 'or')}.",
        )

    def _say_block(self, position: Position) -> None:
        defender, cell = position.mover, cell_name(position.threats)
        self.say_one(
            f"{defender} has to block at {cell}.",
            f"{defender}'s only defence is {cell}.",
            f"That forces {defender} to take {cell}.",
        )

    def _attack_stalls(self, position: Position, moves_left: int) -> str:
        attacker = position.mover
        if moves_left == 1:
            return f"After the block, {attacker} has one move left and no drop that makes four."
        if position.threats:
            where = cells_named(position.threats)
            if position.threats.bit_count() > 1:
                return (
                    f"The block itself threatens {where}, which is more than {attacker} can stop."
                )
            return f"The block itself threatens {where}, so now {attacker} has to defend."
        if again := position.threatening_drops():
            defences = (
                f"{cell_name(drop)} is met by {_defence(position.after(drop))}" for drop in again
            )
            return f"{attacker} can threaten again, but {listed(defences)}."
        return f"After the block, no {attacker.lower()} drop makes a new threat."


def _defence(position: Position) -> str:
    if position.wins:
        return f"{cell_name(next(bits(position.wins)))} (making four)"
    return cell_name(position.threats)


def cells_named(mask: int) -> str:
    return listed(map(cell_name, bits(mask)))


def line_name(line: int) -> str:
    first, *_, last = bits(line)
    return f"the {LINES[line]} {cell_name(first)}-{cell_name(last)}"


def columns_named(drops: Sequence[int], last: str = "and") -> str:
    noun = "columns" if len(drops) > 1 and last == "and" else "column"
    return f"{noun} {listed(map(column_name, drops), last)}"


def next_moves(within: int) -> str:
    return "on its next move" if within == 1 else f"within its next {counted(within, 'move')}"
