"""What the Connect Four tasks share: each asks for the one column that meets its criterion."""

from abc import abstractmethod
from random import Random
from typing import ClassVar

from zebra_cot.builders import Explanation, State, Style, Task, retry
from zebra_cot.builders.games.connect_four.board import Position, cells, column_name, place
from zebra_cot.builders.games.connect_four.commentary import Commentary
from zebra_cot.builders.games.connect_four.play import calm_positions
from zebra_cot.builders.games.trials import Search
from zebra_cot.builders.wording import sentences

RULES = (
    "Players take turns to drop a disc, which falls to the lowest empty cell of its column, and "
    "the first to get four in a line, straight or diagonal, wins. Columns run from 1 on the left "
    "to 7, and rows from A at the bottom to F. Answer with the column's number."
)


class ColumnTask(Task):
    config = "connect_four"
    answer_type = "integer"
    examines_options = True
    draws_tiny = True
    # How many of the attacker's moves the criterion looks ahead, by difficulty.
    horizons: ClassVar[dict[str, int]]
    # The share of problems kept, by the answer's column. Tactics favour some columns, and
    # thinning those evens the answers at less cost than picking a column first.
    kept: ClassVar[tuple[float, ...]]

    @abstractmethod
    def solves(self, position: Position, drop: int, within: int) -> bool:
        """The question's criterion, by full search."""

    @abstractmethod
    def likely_answer(self, position: Position, within: int) -> int:
        """The drop that quick tests point to, or 0 if there is none or no story to tell."""

    @abstractmethod
    def candidates(self, position: Position, within: int) -> list[int]:
        """The drops that the trace plays out."""

    @abstractmethod
    def ask(self, rng: Random, position: Position, within: int) -> str: ...

    @abstractmethod
    def reason(self, talk: Commentary, candidates: dict[str, int], within: int) -> None:
        """Tell the search. `candidates` are drops by the name of their column."""

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        within = self.horizons[difficulty]

        def from_one_game() -> State | None:
            for history, position in calm_positions(rng):
                drop = self.likely_answer(position, within)
                if drop and rng.random() < self.kept[place(drop)[0]]:
                    state = _state(position, history, within)
                    if self.belongs(state, split) and self._is_only(position, drop, within):
                        return state
            return None

        return retry(from_one_game, limit=200_000)

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, _position(state).drops.bit_count()

    def answer(self, state: State) -> str:
        position = _position(state)
        drops = cells(position.drops)
        return next(column_name(d) for d in drops if self.solves(position, d, state["within"]))

    def identity(self, state: State) -> list[str]:
        """The board alone, and the same for its mirror image."""
        return min(list(state["grid"]), [row[::-1] for row in state["grid"]])

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        position, within = _position(state), state["within"]
        candidates = {column_name(drop): drop for drop in self.candidates(position, within)}
        rest = [name for name in map(column_name, cells(position.drops)) if name not in candidates]
        talk = Commentary(position, style, Search(rng, self.answer(state), rest))
        self.reason(talk, candidates, within)
        question = sentences(
            f"{position.mover} is to move in this game of Connect Four.",
            self.ask(rng, position, within),
            RULES,
        )
        return talk.search.explanation([talk.painter.draw(f"{position.mover} to move"), question])

    def _is_only(self, position: Position, answer: int, within: int) -> bool:
        drops = cells(position.drops)
        return all(self.solves(position, drop, within) == (drop == answer) for drop in drops)


def _state(position: Position, history: list[int], within: int) -> State:
    return {
        "grid": position.grid(),
        "to_move": position.mover.lower(),
        "within": within,
        "game": "".join(str(column + 1) for column in history),
    }


def _position(state: State) -> Position:
    return Position.from_grid(state["grid"], state["to_move"])
