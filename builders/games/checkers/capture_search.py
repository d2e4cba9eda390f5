"""Narrates the search of `longest_capture`: depth first, in order of square number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from zebra_cot.builders import StepRecorder, Style
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.checkers.board import (
    CROWNING_ROWS,
    DOWN,
    NUMBERS,
    RAYS,
    UP,
    Move,
    Position,
    between,
)
from zebra_cot.builders.games.checkers.commentary import effects, numbers
from zebra_cot.builders.games.checkers.picture import BoardPainter
from zebra_cot.builders.task import StepState
from zebra_cot.builders.wording import counted, listed, sentences


@dataclass(frozen=True)
class Jumps(StepState):
    """A run of jumps, which ends or forks. `finished` has the whole runs drawn, up to this one."""

    start: Position
    run: Move
    next_landings: int
    finished: tuple[Move, ...]

    @property
    def targets(self) -> int:
        """The pieces that the run can take next."""
        return sum(between(self.run.path[-1], at) for at in bits(self.next_landings))

    def words(self) -> str:
        kind = self.start.kind(self.run.path[0])
        return sentences(
            f"The {kind} jumps {self.run}{effects(self.start, self.run)}.",
            f"Next it can take {numbers(self.targets, 'or')}." if self.targets else "",
        )

    def rules_out(self) -> Iterable[str]:
        """A whole run is out unless it is the first of the longest so far."""
        return [str(run) for run in self.finished if run != longest(self.finished)]

    def answer(self) -> str | None:
        return str(self.run) if self.run == longest(self.start.captures()) else None


class CaptureSearch(StepRecorder):
    """Draws a picture at each fork and at the end of each run."""

    def __init__(self, position: Position, rng: Random, style: Style) -> None:
        super().__init__(rng)
        self._position = position
        self._finished: tuple[Move, ...] = ()
        self.painter = BoardPainter(style)

    def explore(self) -> None:
        routes, mover = sorted(self._position.captures()), self._position.mover
        starts = _branches(routes, 0)
        self.say(f"{mover} has captures that start from {numbers(sum(starts))}, and no others.")
        self.say_one(
            "The first jump does not show how far a run goes, so I follow every branch.",
            "I follow each run to its end, and go back to the last fork when it stops.",
        )
        for start, own_routes in starts.items():
            piece = f"{self._position.kind(start)} on {NUMBERS[start]}"
            if len(first_jumps := _branches(own_routes, 1)) > 1:
                self.say(f"The {piece} can jump to {numbers(sum(first_jumps), 'or')}.")
                self._fork(own_routes, 1)
            else:
                self.say_one(f"I follow the {piece}.", f"I jump with the {piece}.")
                self._follow(own_routes, 1)
        best = longest(routes)
        self.say(
            f"No other capture exists. Of these {len(routes)}, the longest is {best}, which takes "
            f"{best.n_taken} pieces."
        )

    def _fork(self, routes: list[Move], depth: int) -> None:
        at = NUMBERS[routes[0].path[depth - 1]]
        for number, (landing, branch) in enumerate(_branches(routes, depth).items()):
            opening = f"Back on {at}, I" if number else "First I"
            self.say(f"{opening} follow the jump to {NUMBERS[landing]}.")
            self._follow(branch, depth)

    def _follow(self, routes: list[Move], depth: int) -> None:
        """Follow the jumps from `path[depth - 1]` until `routes` diverge."""
        end = depth + 1
        while end < len(routes[0].path) and len(_branches(routes, end)) == 1:
            end += 1
        path = routes[0].path[:end]
        run = Move(path, sum(between(a, b) for a, b in pairwise(path)))
        if len(routes) == 1:
            self._finish(run)
            return
        landings = sum(_branches(routes, end))
        self._draw(run, landings)
        self.say(f"The run forks on {NUMBERS[path[-1]]}, to {numbers(landings, 'or')}.")
        self._fork(routes, end)

    def _finish(self, route: Move) -> None:
        record = max((earlier.n_taken for earlier in self._finished), default=0)
        self._finished += (route,)
        self._draw(route)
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

    def _draw(self, run: Move, next_landings: int = 0) -> None:
        state = Jumps(self._position, run, next_landings, self._finished)
        self.show(self.painter.draw(str(run), self._position.after(run), run, state.targets), state)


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


def longest(routes: Iterable[Move]) -> Move:
    return max(routes, key=lambda route: route.n_taken)
