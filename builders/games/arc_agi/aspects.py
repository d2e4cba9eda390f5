"""The parts of the search for a rule: an example as it stands, and aspects to put right."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import BLACK, Board, differences, size
from zebra_cot.builders.games.arc_agi.facts import colour_at, dimensions
from zebra_cot.builders.games.arc_agi.rules import RuleStep
from zebra_cot.builders.wording import cell_name


@dataclass(frozen=True)
class Attempt:
    """An example with `steps` applied. `boards` starts with its input. It should become `goal`."""

    boards: tuple[Board, ...]
    goal: Board
    steps: tuple[RuleStep, ...] = ()
    goal_noun: str = "output"

    @property
    def board(self) -> Board:
        return self.boards[-1]

    @property
    def unpainted(self) -> set[str]:
        """The colours that the goal brings in, and that no step has painted yet."""
        known = {BLACK, *"".join(self.boards[0]), *(step.colour for step in self.steps)}
        return set("".join(self.goal)) - known

    def after(self, step: RuleStep) -> Self:
        return replace(self, boards=(*self.boards, step(self.board)), steps=(*self.steps, step))

    def should_be(self, cell: Cell) -> str:
        wanted, mine = colour_at(self.goal, cell), colour_at(self.board, cell)
        return f"{cell_name(cell)} should be {wanted}, not {mine}"


# A step, and a clause about one example that suggests it.
Clue = tuple[RuleStep, str]


class Aspect(NamedTuple):
    """One thing that a single step can put right, such as which objects there are.

    `clues` looks at one example. `flaw` is a clause on what is wrong with this aspect, or empty.
    `settled` says that no example has such a flaw.
    """

    clues: Callable[[Attempt], Iterable[Clue]]
    flaw: Callable[[Attempt], str]
    settled: str = ""
    # It is judged against the block from which the output is built, where there is one.
    aims_at_block: bool = False


def any_difference(attempt: Attempt) -> str:
    board, goal = attempt.board, attempt.goal
    if size(board) != size(goal):
        return f"my grid is {dimensions(board)}, but the {attempt.goal_noun} is {dimensions(goal)}"
    return attempt.should_be(differences(board, goal)[0]) if board != goal else ""


def mending(
    attempt: Attempt, steps: Sequence[RuleStep], flaw: Callable[[Attempt], str]
) -> Iterable[RuleStep]:
    """The steps that change this one example, and leave it without the flaw."""
    for step in steps:
        after = attempt.after(step)
        if after.board != attempt.board and not flaw(after) and step.applies(attempt.board):
            yield step
