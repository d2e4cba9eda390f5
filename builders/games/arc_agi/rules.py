"""A rule is a program of up to three steps: at most one from each stage of a family, in order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Self

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import BLACK, COLOUR_NAMES, Board, Pair, painted, size

# Placeholder colours, one for each stage. The search unifies them with the outputs' colours.
PLACEHOLDERS = "xyz"


@dataclass(frozen=True)
class RuleStep:
    """One step of a rule. It either `rewrites` the board or `paints` cells in `colour`.

    `location` says in words where the changed cells are, and `survey` describes the board for the
    thought. `selects` gives the cells of the objects that the step acts on. `applies` is false for
    a board on which the wording would be untrue or ambiguous, and no trace may use the step there.
    """

    name: str
    wording: str = field(compare=False)
    rewrites: Callable[[Board], Board] | None = field(default=None, compare=False)
    paints: Callable[[Board], Sequence[Cell]] | None = field(default=None, compare=False)
    location: str = field(default="", compare=False)
    survey: Callable[[Board], str] | None = field(default=None, compare=False)
    selects: Callable[[Board], Sequence[Cell]] | None = field(default=None, compare=False)
    applies: Callable[[Board], bool] = field(default=lambda board: True, compare=False)
    colour: str = ""

    def __call__(self, board: Board) -> Board:
        if self.paints:
            return painted(board, dict.fromkeys(self.paints(board), self.colour))
        return self.rewrites(board) if self.rewrites else board

    def __str__(self) -> str:
        return self.wording.format(colour=COLOUR_NAMES.get(self.colour))

    @property
    def code(self) -> str:
        """The step's name in `state["rule"]`."""
        return f"{self.name}:{self.colour}" if self.paints else self.name

    def in_colour(self, colour: str) -> Self:
        return replace(self, colour=colour) if self.paints else self


Rule = tuple[RuleStep, ...]


@dataclass(frozen=True)
class Stage:
    """`can_reach` prunes the search. It is false only if no remaining steps give the target."""

    steps: Sequence[RuleStep]
    can_reach: Callable[[Board, Board], bool]


Family = Sequence[Stage]


def run(rule: Rule, board: Board) -> list[Board]:
    """The input board, then the board after each step."""
    return list(accumulate(rule, lambda board, step: step(board), initial=board))


def result(rule: Rule, board: Board) -> Board:
    return run(rule, board)[-1]


def applies(rule: Rule, board: Board) -> bool:
    return all(step.applies(given) for step, given in zip(rule, run(rule, board), strict=False))


def fitting_rules(family: Family, examples: Sequence[Pair]) -> Iterator[Rule]:
    """Every rule of the family that fits. A colour that no example fixes stays a placeholder."""
    for rule in _candidates(family, 0, *examples[0]):
        colours: dict[str, str] = {}
        if all(_matches(result(rule, given), wanted, colours) for given, wanted in examples):
            yield tuple(step.in_colour(colours.get(step.colour, step.colour)) for step in rule)


def _candidates(family: Family, depth: int, board: Board, target: Board) -> Iterator[Rule]:
    """DFS over the stages from `depth` on, memoised on the board that each step gives."""
    if depth == len(family):
        if _matches(board, target, {}):
            yield ()
        return
    stage = family[depth]
    if not stage.can_reach(board, target):
        return
    endings = {board: list(_candidates(family, depth + 1, board, target))}
    yield from endings[board]
    for step in stage.steps:
        step = step.in_colour(PLACEHOLDERS[depth])
        if (after := step(board)) not in endings:
            endings[after] = list(_candidates(family, depth + 1, after, target))
        yield from ((step, *ending) for ending in endings[after])


def _matches(board: Board, target: Board, colours: dict[str, str]) -> bool:
    """Whether the boards match, recording in `colours` what each placeholder must be."""
    if size(board) != size(target):
        return False
    for ours, theirs in zip("".join(board), "".join(target), strict=True):
        if ours != theirs and (
            ours not in PLACEHOLDERS
            or theirs == BLACK
            or colours.setdefault(ours, theirs) != theirs
        ):
            return False
    return True
