"""Find the one drop that loses, among those that make a useful cell playable for the opponent."""

from random import Random

from zebra_cot.builders import register_task
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.base import ColumnTask
from zebra_cot.builders.games.connect_four.board import Position, cell_name
from zebra_cot.builders.games.connect_four.commentary import (
    Commentary,
    columns_named,
    line_name,
    next_moves,
)
from zebra_cot.builders.games.connect_four.search import can_force_four, forcing_line
from zebra_cot.builders.wording import pick

CANDIDATES = range(3, 5)


@register_task
class LosingDrop(ColumnTask):
    """Find the only column that lets the opponent force four in a line."""

    name = "losing_drop"
    horizons = {"easy": 1, "medium": 2, "hard": 3}  # noqa: RUF012
    keep_rates = (1, 0.65, 0.7, 1, 0.7, 0.65, 1)

    def solves(self, position: Position, drop: int, within: int) -> bool:
        return can_force_four(position.after(drop), within)

    def likely_answer(self, position: Position, within: int) -> int:
        if forcing_line(position.after(0), within):
            return 0
        lines = {drop: forcing_line(position.after(drop), within) for drop in bits(position.drops)}
        losing = [drop for drop, line in lines.items() if line]
        if len(losing) != 1 or len(lines[drop := losing[0]]) != 2 * within - 1:
            return 0
        candidates = self.candidates(position, within)
        is_instructive = (
            drop in candidates
            and len(candidates) in CANDIDATES
            and not position.after(drop).threats
            and (within == 1 or not self.solves(position, drop, within - 1))
        )
        return drop if is_instructive else 0

    def candidates(self, position: Position, within: int) -> list[int]:
        return [drop for drop in bits(position.drops) if _line_above(position, drop)[1] >= 2]

    def ask(self, rng: Random, position: Position, within: int) -> str:
        mover, opponent = position.mover, position.opponent
        win = f"{'win' if within == 1 else 'force a win'} {next_moves(within)}"
        return pick(
            rng,
            f"Exactly one column is a blunder that lets {opponent} {win}. Which is it?",
            f"Which is the only column that {mover} must avoid, because {opponent} could then "
            f"{win}?",
        )

    def reason(
        self, talk: Commentary, candidates: dict[str, int], answer: str, within: int
    ) -> None:
        position = talk.position
        mover, opponent = position.mover, position.opponent
        talk.say_one(
            f"A drop can do harm by letting {opponent} reach the cell above it.",
            f"Each disc that {mover} drops makes the cell above it playable for {opponent}.",
        )
        talk.say(
            f"In {columns_named(list(candidates.values()))}, that cell is on a line with at least "
            f"two {opponent.lower()} discs and no {mover.lower()} one, so these are the suspects."
        )
        for column in talk.examine(list(candidates), answer, shuffle=True):
            drop = candidates[column]
            talk.try_drop(drop, marked=drop << 1)
            line, discs = _line_above(position, drop)
            talk.say(
                f"It opens {cell_name(drop << 1)}, on {line_name(line)}, where {opponent} has "
                f"{discs} discs."
            )
            if column == answer:
                _show_refutation(talk, drop, within)
                talk.say_one(f"So column {column} loses.", f"{mover} cannot afford this.")
            else:
                talk.show_defence(drop, [drop << 1], within)
                talk.say_one(f"So column {column} is not the blunder.", "This drop holds.")
        talk.say(f"The other columns open nothing that {opponent} can use in time.")
        talk.say_one(f"The blunder is column {answer}.", f"{mover} must avoid column {answer}.")


def _line_above(position: Position, drop: int) -> tuple[int, int]:
    """The opponent's best line through the cell above `drop`, and how many discs it holds."""
    line = position.after(drop).best_line(drop << 1)
    return line, (line & position.other).bit_count()


def _show_refutation(talk: Commentary, drop: int, within: int) -> None:
    opponent = talk.position.opponent
    first, *rest = forcing_line(talk.position.after(drop), within)
    talk.say(f"Suppose {opponent} replies at {cell_name(first)}.")
    talk.draw([drop, first], f"{opponent} plays {cell_name(first)}")
    talk.win_step_by_step([drop, first], rest)
