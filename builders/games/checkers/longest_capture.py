"""Find the capture that takes the most pieces, by DFS over all jump sequences."""

from dataclasses import dataclass
from random import Random

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.checkers.base import RULES, CheckersTask, position_of
from zebra_cot.builders.games.checkers.board import cell_of
from zebra_cot.builders.games.checkers.capture_search import CaptureSearch, longest
from zebra_cot.builders.games.checkers.synthetic_positions import sample_position
from zebra_cot.builders.levels import Range, by_level, require
from zebra_cot.builders.symmetry import canonical_form
from zebra_cot.builders.wording import pick
from zebra_cot.scoring.answer_types.draughts import squares_in


@dataclass(frozen=True)
class CaptureParameters:
    """`jumps` is the length of the longest capture, and `captures` counts all the legal ones."""

    jumps: Range
    captures: Range

    def __post_init__(self) -> None:
        require(self.jumps.low >= 2 and self.jumps.high <= 6, "jumps must lie within 2-6.")
        low, high = self.captures
        require(low <= 7 and high >= 4, "captures must include a number from 4 to 7.")


@register_task
class LongestCapture(CheckersTask):
    """Find the one capture that takes the most pieces in a single move."""

    name = "longest_capture"
    answer_type = "draughts_move"

    def parameters(self, level: int) -> CaptureParameters:
        return CaptureParameters(
            jumps=by_level(level, Range(2, 3), Range(3, 4), Range(5, 6)),
            captures=by_level(level, Range(3, 4), Range(4, 6), Range(6, 9)),
        )

    def sample(self, rng: Random, parameters: CaptureParameters, split: str) -> State:
        def attempt() -> State | None:
            # Resampled on each attempt, so the longest sequences, which have few shapes, stay rare.
            jumps = parameters.jumps.sample(rng)
            position = sample_position(rng, jumps)
            routes = position.captures() if position else []
            low, high = parameters.captures
            if position is None or not max(2, low) <= len(routes) <= high:
                return None
            *_, second, most = sorted(route.n_taken for route in routes)
            # A circular capture can be played in both directions, with the same result.
            has_cycle = len({position.after(route) for route in routes}) < len(routes)
            if (second, most) != (jumps - 1, jumps) or has_cycle:
                return None
            return {"fen": position.fen()}

        return retry(attempt, limit=200_000)

    def identity(self, state: State) -> list[str]:
        """The captures' start, jumped and landing squares, up to translation and symmetry."""
        routes = position_of(state).captures()
        symbols: dict[Cell, str] = {}
        for route in routes:
            symbols |= dict.fromkeys(map(cell_of, route.path), "o")
            symbols |= dict.fromkeys(map(cell_of, bits(route.taken)), "x")
        starts = (cell_of(route.path[0]) for route in routes)
        return canonical_form(symbols | dict.fromkeys(starts, "S"))

    def answer(self, state: State) -> str:
        return str(longest(position_of(state).captures()))

    def accepts(self, state: State, answer: str) -> bool:
        """Also accepts just the first and last squares, if no other capture shares them."""
        position, given = position_of(state), squares_in(answer)
        paths = {route: squares_in(str(route)) for route in position.captures()}
        meant = [route for route, path in paths.items() if given in (path, [path[0], path[-1]])]
        return meant == [longest(paths)]

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, len(position_of(state).captures())

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        position = position_of(state)
        dfs, mover = CaptureSearch(position, rng, style), position.mover
        dfs.explore()
        ask = pick(
            rng,
            f"{mover} is to move. Which capture takes the most pieces in this one move?",
            f"What is the longest run of jumps that {mover}, who is to play, can make in one move?",
        )
        form = "Answer with the starting square and every landing square in order, joined by x."
        board = dfs.painter.draw(f"{mover} to move", position)
        return dfs.explanation(board, f"{RULES} {ask} {form}")
