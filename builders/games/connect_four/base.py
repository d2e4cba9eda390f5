"""What the Connect Four tasks share: each asks for the one column that meets its criterion."""

from abc import abstractmethod
from collections.abc import Iterator
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, Style, Task, retry
from zebra_cot.builders.candidate_search import Search
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.board import COLUMNS, LINES, Position, column_name, place
from zebra_cot.builders.games.connect_four.commentary import Commentary
from zebra_cot.builders.games.connect_four.play import calm_positions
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
        drops = bits(position.drops)
        return next(column_name(d) for d in drops if self.solves(position, d, state["within"]))

    def identity(self, state: State) -> Any:
        """The half-built lines, for either colour and in a mirror. Other discs only fill space."""
        position = _position(state)
        lines = list(_half_built(position))
        return min(
            sorted(
                {(is_own, *sorted((abs(edge - c), n) for c, n in gaps)) for is_own, gaps in lines}
            )
            for edge in (0, COLUMNS - 1)
        )

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        position, within = _position(state), state["within"]
        candidates = {column_name(drop): drop for drop in self.candidates(position, within)}
        rest = [name for name in map(column_name, bits(position.drops)) if name not in candidates]
        talk = Commentary(position, style, Search(rng, self.answer(state), rest))
        self.reason(talk, candidates, within)
        question = sentences(
            f"{position.mover} is to move in this game of Connect Four.",
            self.ask(rng, position, within),
            RULES,
        )
        return talk.search.explanation([talk.painter.draw(f"{position.mover} to move"), question])

    def _is_only(self, position: Position, answer: int, within: int) -> bool:
        drops = bits(position.drops)
        return all(self.solves(position, drop, within) == (drop == answer) for drop in drops)


def _half_built(position: Position) -> Iterator[tuple[bool, list[tuple[int, int]]]]:
    """The lines with two or more discs, all of one side, whose gaps are playable or one drop away.

    Each says whether it is the mover's, and gives each gap's column and how many drops away it is.
    """
    drops = position.drops
    near = drops | drops << 1
    for is_own, discs in ((True, position.own), (False, position.other)):
        for line in LINES:
            if (line & discs).bit_count() >= 2 and not line & ~(discs | near):
                gaps = bits(line & near)
                yield is_own, [(place(gap)[0], int(not gap & drops)) for gap in gaps]


def _state(position: Position, history: list[int], within: int) -> State:
    return {
        "grid": position.grid(),
        "to_move": position.mover.lower(),
        "within": within,
        "game": "".join(str(column + 1) for column in history),
    }


def _position(state: State) -> Position:
    return Position.from_grid(state["grid"], state["to_move"])
