"""Find the capture that takes the most pieces, by DFS over all jump sequences."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.checkers.base import RULES, CheckersTask, position_of
from zebra_cot.builders.games.checkers.board import (
    CROWNING_ROWS,
    DOWN,
    NUMBERS,
    RAYS,
    UP,
    Move,
    Position,
    between,
    cell_of,
)
from zebra_cot.builders.games.checkers.commentary import numbers
from zebra_cot.builders.games.checkers.picture import BoardPainter
from zebra_cot.builders.games.checkers.synthetic_positions import sample_position
from zebra_cot.builders.games.symmetry import canonical_form
from zebra_cot.builders.wording import counted, listed, pick
from zebra_cot.scoring.answer_types.draughts import squares_in

JUMPS = {"easy": (2, 3), "medium": (3, 4), "hard": (5, 6)}
ROUTES = {"easy": range(3, 5), "medium": range(4, 7), "hard": range(6, 10)}


@register_task
class LongestCapture(CheckersTask):
    """Find the one capture that takes the most pieces in a single move."""

    name = "longest_capture"
    answer_type = "draughts_move"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def attempt() -> State | None:
            # Resampled on each attempt, so the longest sequences, which have few shapes, stay rare.
            jumps = rng.choice(JUMPS[difficulty])
            position = sample_position(rng, jumps)
            routes = position.captures() if position else []
            if position is None or len(routes) not in ROUTES[difficulty]:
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
        return str(_longest(position_of(state)))

    def accepts(self, state: State, answer: str) -> bool:
        """Also accepts just the first and last squares, if no other capture shares them."""
        position, given = position_of(state), squares_in(answer)
        paths = {route: squares_in(str(route)) for route in position.captures()}
        meant = [route for route, path in paths.items() if given in (path, [path[0], path[-1]])]
        return meant == [_longest(position)]

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, len(position_of(state).captures())

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        position = position_of(state)
        dfs, mover = _CaptureDfs(position, rng, style), position.mover
        dfs.explore()
        ask = pick(
            rng,
            f"{mover} is to move. Which capture takes the most pieces in this one move?",
            f"What is the longest run of jumps that {mover}, who is to play, can make in one move?",
        )
        form = "Answer with the starting square and every landing square in order, joined by x."
        board = dfs.painter.draw(f"{mover} to move", position)
        return dfs.explanation(board, f"{ask} {form}\n\n{RULES}")


class _CaptureDfs(StepRecorder):
    """Records the DFS, with a picture at each fork and each leaf.

    A finished route counts as ruled out unless it is the first of the longest so far.
    """

    def __init__(self, position: Position, rng: Random, style: Style) -> None:
        super().__init__(rng)
        self._position = position
        self._finished: list[Move] = []
        self.painter = BoardPainter(style)

    def explore(self) -> None:
        routes, mover = self._position.captures(), self._position.mover
        starts = _branches(routes, 0)
        self.say(f"{mover} has captures that start from {numbers(sum(starts))}, and no others.")
        self.say_one(
            "The first jump does not show how far a run goes, so I follow every branch.",
            "I follow each run to its end, and go back to the last fork when it stops.",
        )
        for start, own_routes in self._shuffled(starts):
            piece = f"{self._position.kind(start)} on {NUMBERS[start]}"
            if len(first_jumps := _branches(own_routes, 1)) > 1:
                self.say(f"The {piece} can jump to {numbers(sum(first_jumps), 'or')}.")
                self._fork(own_routes, 1)
            else:
                self._follow(own_routes, 1, f"The {piece} jumps")
        best = _longest(self._position)
        self.say(
            f"No other capture exists. Of these {len(routes)}, the longest is {best}, which takes "
            f"{best.n_taken} pieces."
        )

    def _fork(self, routes: list[Move], depth: int) -> None:
        at = NUMBERS[routes[0].path[depth - 1]]
        for number, (_, branch) in enumerate(self._shuffled(_branches(routes, depth))):
            self._follow(branch, depth, f"Back on {at}, it jumps" if number else "First it jumps")

    def _follow(self, routes: list[Move], depth: int, opening: str) -> None:
        """Follow the jumps from `path[depth - 1]` until `routes` diverge."""
        end = depth + 1
        while end < len(routes[0].path) and len(_branches(routes, end)) == 1:
            end += 1
        path = routes[0].path[:end]
        legs = [f"over {NUMBERS[between(a, b)]} to {NUMBERS[b]}" for a, b in pairwise(path)]
        self.say(f"{opening} {', then '.join(legs[depth - 1 :])}.")
        so_far = Move(path, sum(between(a, b) for a, b in pairwise(path)))
        if len(routes) == 1:
            self._finish(so_far)
            return
        targets = sum(between(path[-1], landing) for landing in _branches(routes, end))
        self._draw(so_far, f"{so_far}: a fork", targets)
        self.say(
            f"The run forks on {NUMBERS[path[-1]]}: it can take {numbers(targets, 'or')} next."
        )
        self._fork(routes, end)

    def _finish(self, route: Move) -> None:
        record = max((earlier.n_taken for earlier in self._finished), default=0)
        self._finished.append(route)
        self._draw(route, f"{route} takes {route.n_taken}")
        if route.n_taken > record:
            verdict = ", the most so far" if record else ""
        else:
            verdict = (
                f", {'fewer than' if route.n_taken < record else 'level with'} the best so far"
            )
        self.say(
            _why_it_stops(self._position, route),
            f"So {route} takes {counted(route.n_taken, 'piece')}{verdict}.",
        )

    def _draw(self, move: Move, caption: str, targets: int = 0) -> None:
        picture = self.painter.draw(caption, self._position.after(move), move, targets)
        self.show(picture, reveals=move == _longest(self._position))
        leader = max(self._finished, key=lambda route: route.n_taken, default=None)
        self.rule_out(str(route) for route in self._finished if route != leader)

    def _shuffled(self, branches: dict[int, list[Move]]) -> list[tuple[int, list[Move]]]:
        return self.rng.sample(list(branches.items()), len(branches))


def _why_it_stops(position: Position, route: Move) -> str:
    start, end = route.path[0], route.path[-1]
    if end & CROWNING_ROWS and not start & position.kings:
        return f"On {NUMBERS[end]} the man is crowned, which ends the move."
    reasons, on_edge = [], 0
    for step in DOWN + UP:
        over, landing = RAYS[end, step]
        if not over & position.other & ~route.taken:
            continue
        if step not in position.directions(start):
            reasons.append(f"a man cannot jump backwards over {NUMBERS[over]}")
        elif landing:
            reasons.append(f"{NUMBERS[over]} is backed up by the piece on {NUMBERS[landing]}")
        else:
            on_edge |= over
    if on_edge:
        verb = "stand" if on_edge.bit_count() > 1 else "stands"
        reasons.append(f"{numbers(on_edge)} {verb} on the edge")
    if not reasons:
        return f"No {position.opponent.lower()} piece is left next to {NUMBERS[end]}."
    return f"It stops on {NUMBERS[end]}, because {listed(reasons)}."


def _branches(routes: Sequence[Move], depth: int) -> dict[int, list[Move]]:
    """Group the routes by their square after `depth` jumps."""
    landings = dict.fromkeys(route.path[depth] for route in routes)
    return {at: [route for route in routes if route.path[depth] == at] for at in landings}


def _longest(position: Position) -> Move:
    return max(position.captures(), key=lambda route: route.n_taken)
