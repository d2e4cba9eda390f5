"""Find the one drop that forces a win, among the drops that make a threat."""

from random import Random

from zebra_cot.builders import register_task
from zebra_cot.builders.games.connect_four.base import ColumnTask
from zebra_cot.builders.games.connect_four.board import Position
from zebra_cot.builders.games.connect_four.commentary import Commentary, columns_named
from zebra_cot.builders.games.connect_four.search import drop_forces_four, forcing_line_from
from zebra_cot.builders.wording import pick

CANDIDATES = range(2, 5)


@register_task
class ForcedFour(ColumnTask):
    """Find the only column that forces four in a line within two to four moves."""

    name = "forced_four"
    horizons = {"easy": 2, "medium": 3, "hard": 4}  # noqa: RUF012
    keep_rates = (1, 0.4, 0.28, 0.18, 0.28, 0.4, 1)

    def solves(self, position: Position, drop: int, within: int) -> bool:
        return drop_forces_four(position, drop, within)

    def likely_answer(self, position: Position, within: int) -> int:
        candidates = self.candidates(position, within)
        if len(candidates) not in CANDIDATES:
            return 0
        lines = [line for drop in candidates if (line := forcing_line_from(position, drop, within))]
        if len(lines) != 1 or len(lines[0]) != 2 * within - 1:
            return 0
        return 0 if self.solves(position, lines[0][0], within - 1) else lines[0][0]

    def candidates(self, position: Position, within: int) -> list[int]:
        return position.threatening_drops()

    def ask(self, rng: Random, position: Position, within: int) -> str:
        mover, opponent = position.mover, position.opponent
        return pick(
            rng,
            f"Exactly one column lets {mover} win within {within} of its own moves, this one "
            f"included, whatever {opponent} does. Which is it?",
            f"In which column must {mover} drop to be sure of winning within {within} of its own "
            "moves, counting this one, against any defence?",
        )

    def reason(
        self, talk: Commentary, candidates: dict[str, int], answer: str, within: int
    ) -> None:
        position = talk.position
        mover, columns = position.mover, columns_named(list(candidates.values()))
        talk.say_one(
            f"A threat to make four leaves {position.opponent} almost no choice, so I look "
            f"at those first. {mover} has them in {columns}.",
            f"{mover} cannot make four yet, but {columns} each threaten to. "
            "A threat dictates the reply, so each can be followed exactly.",
            f"With only {within} moves, {mover} should keep {position.opponent} busy "
            f"blocking. The drops that threaten four are in {columns}.",
        )
        for column in talk.examine(list(candidates), answer, shuffle=True):
            drop = candidates[column]
            talk.try_drop(drop)
            if column == answer:
                talk.win_step_by_step([drop], forcing_line_from(position, drop, within)[1:])
                talk.say(f"That took {within} moves, and {position.opponent} had no way out.")
            else:
                talk.refute_threat([drop], within - 1)
                talk.say_one(f"So column {column} fails.", f"I discard column {column}.")
        if len(candidates) < position.drops.bit_count():
            talk.say("The other columns threaten nothing and are too slow.")
        talk.say_one(
            f"Only column {answer} wins within {within} moves.",
            f"{mover} wins in time by starting in column {answer}.",
        )
