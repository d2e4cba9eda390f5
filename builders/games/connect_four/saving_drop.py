"""Find the one drop that defends: work out the threat, then try each drop that interferes."""

from random import Random

from zebra_cot.builders import register_task
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.base import ColumnTask
from zebra_cot.builders.games.connect_four.board import Position, cell_name
from zebra_cot.builders.games.connect_four.commentary import Commentary, columns_named, next_moves
from zebra_cot.builders.games.connect_four.search import can_force_four, forcing_line, still_wins
from zebra_cot.builders.wording import pick

CANDIDATES = range(2, 5)
# A defence must not merely delay a forcing line, so it is checked to this depth.
VERIFY_DEPTH = 16


@register_task
class SavingDrop(ColumnTask):
    """Find the only column that stops the opponent from forcing four in a line."""

    name = "saving_drop"
    horizons = {"easy": 2, "medium": 3, "hard": 4}  # noqa: RUF012
    keep_rates = (1, 0.5, 0.36, 0.27, 0.36, 0.5, 1)

    def solves(self, position: Position, drop: int, within: int) -> bool:
        return not can_force_four(position.after(drop), within)

    def likely_answer(self, position: Position, within: int) -> int:
        plan = _plan(position, within)
        candidates = [drop for drop in bits(position.drops) if drop in plan]
        if len(candidates) not in CANDIDATES:
            return 0
        lines = {drop: forcing_line(position.after(drop), within) for drop in candidates}
        defences = [drop for drop, line in lines.items() if not line]
        if len(defences) != 1 or max(map(len, [plan, *lines.values()])) != 2 * within - 1:
            return 0
        others = (drop for drop in bits(position.drops) if drop not in candidates)
        is_instructive = all(
            still_wins(position.after(drop), plan) for drop in others
        ) and not forcing_line(position.after(defences[0]), VERIFY_DEPTH)
        return defences[0] if is_instructive else 0

    def candidates(self, position: Position, within: int) -> list[int]:
        plan = _plan(position, within)
        return [drop for drop in bits(position.drops) if drop in plan]

    def ask(self, rng: Random, position: Position, within: int) -> str:
        mover, opponent = position.mover, position.opponent
        return pick(
            rng,
            f"Every column but one lets {opponent} force a win {next_moves(within)}. "
            f"Which column saves {mover}?",
            f"Which is the only column after which {opponent} cannot force a win "
            f"{next_moves(within)}?",
        )

    def reason(
        self, talk: Commentary, candidates: dict[str, int], answer: str, within: int
    ) -> None:
        position = talk.position
        mover, opponent, plan = position.mover, position.opponent, _plan(position, within)
        talk.say_one(
            f"To see what must be stopped, I let {mover} pass.",
            f"{opponent} cannot make four at once, so what would happen if {mover} passed?",
            f"First I need {opponent}'s plan, so I imagine that {mover} skips this turn.",
        )
        talk.win_in_one_picture(0, plan)
        talk.say(f"The drops of this plan are in {columns_named(list(candidates.values()))}.")
        talk.say_one(
            "A drop anywhere else leaves it intact, so the defence must be one of these.",
            f"It works just the same if {mover} drops elsewhere, so only these can help.",
        )
        for column in talk.examine(list(candidates), answer, shuffle=True):
            drop = candidates[column]
            talk.try_drop(drop)
            talk.say(_effect(position, drop, plan))
            if column == answer:
                talk.show_defence(drop, [*plan[::2], drop << 1], within)
                talk.say_one(f"Column {column} holds.", f"So {mover} survives this way.")
            else:
                line = forcing_line(position.after(drop), within)
                talk.say(_introduce_refutation(talk, drop, line))
                talk.win_in_one_picture(drop, line)
                talk.say_one(f"So column {column} loses.", f"Column {column} is no defence.")
        talk.say_one(
            f"Every drop loses except the one in column {answer}.",
            f"That leaves column {answer} as {mover}'s only defence.",
        )


def _plan(position: Position, within: int) -> list[int]:
    """The opponent's forcing line after a null move."""
    return forcing_line(position.after(0), within)


def _introduce_refutation(talk: Commentary, drop: int, line: list[int]) -> str:
    """The sentence that introduces the `line` that refutes `drop`."""
    opponent, reply = talk.position.opponent, cell_name(line[0])
    if len(line) == 1:
        return f"But it makes {reply} playable."
    if talk.position.after(drop).threats:
        return f"It even threatens {reply}, but the block there suits {opponent}."
    return pick(talk.rng, f"But {opponent} has another way.", "It is not enough.")


def _effect(position: Position, drop: int, plan: list[int]) -> str:
    cell, opponent = cell_name(drop), position.opponent
    if drop == plan[0]:
        return f"That takes {cell}, where {opponent} wanted to start."
    if drop in plan[::2]:
        return f"That takes {cell}, which {opponent} needed later in the line."
    return f"That blocks {cell} before {opponent} can threaten it."
