"""The task interface. A task samples problems, solves them and explains the solution."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, TypeVar

from zebra_cot.builders.drawing import TINY_BELOW, Style
from zebra_cot.builders.levels import HARD, difficulty_of
from zebra_cot.errors import ZebraError
from zebra_cot.hashing import digest
from zebra_cot.rows import StoredPart
from zebra_cot.splits import generated_rule, split_of, with_rule

# A problem as JSON values: enough to solve it again, and stored in the row's `state`.
State = dict[str, Any]
T = TypeVar("T")

MAX_ATTEMPTS = 20_000
OPTION_LETTERS = "ABCDEFGH"
FOUR_LETTERS = OPTION_LETTERS[:4]


class StepState(ABC):
    """What one reasoning picture shows. A task draws the picture from it, so the two agree."""

    @abstractmethod
    def words(self) -> str:
        """What the picture adds to the one before, in sentences that can stand in its place."""

    def rules_out(self) -> Iterable[str]:
        """The options that this picture excludes."""
        return ()

    def answer(self) -> str | None:
        """The problem's answer, if it can be read off this picture and the text before it."""
        return None


@dataclass(frozen=True)
class Explanation:
    """A problem in words and pictures, and the reasoning that solves it.

    `reveal_step` is the number of reasoning images after which, with the text before them, the
    answer can be read off: one more than their count if only the closing thought gives it.
    Only a source whose reasoning is not its own may leave it None, for unknown.
    `ruled_out` lists, for each reasoning image, all the options excluded by then.
    `shortlist` holds the candidates that the first step leaves, from which chance is computed.
    `states` has one for each reasoning image. Without them, a row has no `words` view.
    """

    question: Sequence[StoredPart]
    steps: Sequence[StoredPart]
    reveal_step: int | None
    ruled_out: Sequence[Sequence[str]] | None = None
    shortlist: Sequence[str] = ()
    states: Sequence[StepState] | None = None


class Task(ABC):
    """One kind of problem. The first line of a subclass's docstring describes it in the gallery.

    Instances hold no state, and take all their randomness from the `rng` they are given.
    """

    config: ClassVar[str]
    name: ClassVar[str]
    answer_type: ClassVar[str]
    # None: no limit but the picture's size.
    max_level: ClassVar[int | None] = HARD
    # The trace tries the options in turn. It may try the right one first, so it records
    # `ruled_out` and need not have a late `reveal_step`.
    examines_options: ClassVar[bool] = False
    # The question can be answered without a picture, as a cipher can.
    textual: ClassVar[bool] = False
    # Drawn with flat cells and no labels below `TINY_BELOW` pixels, for the nano models.
    draws_tiny: ClassVar[bool] = False
    # The `source` column, which should say so where the material stands in for photographs.
    source: ClassVar[str] = "generated"

    @property
    def description(self) -> str:
        return (self.__doc__ or "").partition("\n")[0]

    def parameters(self, level: int) -> Any:
        """What `sample` is given: a frozen dataclass, or by default "easy", "medium" or "hard".

        From level 2 upward, only the problem's size and the number of steps grow.
        """
        return difficulty_of(level)

    def min_image_size(self, parameters: Any) -> int:
        """The pixels that labelled pictures need to be legible. See `drawing.size_for_text`."""
        return TINY_BELOW

    def min_tiny_size(self, parameters: Any) -> int:
        """For a task that `draws_tiny`: the pixels that give each cell at least one."""
        return 1

    @abstractmethod
    def sample(self, rng: Random, parameters: Any, split: str) -> State:
        """Sample a problem. For balanced answers, pick the answer first and `retry` until it fits.

        Problems of another split are rejected and sampled again, which happens 19 times in 20
        for the held-out splits. A costly task can save that work by asking `belongs` early.
        """

    @abstractmethod
    def answer(self, state: State) -> str:
        """One right answer, with no words around it."""

    @abstractmethod
    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        """Pose the problem and reason through it. `rng` varies wording and order, never facts."""

    def choices(self, state: State) -> Sequence[str]:
        """The options' texts in order, or their letters where the options are pictures."""
        return ()

    def accepts(self, state: State, answer: str) -> bool:
        """Whether a model's answer solves the problem. Override where several answers do."""
        return answer == self.answer(state)

    def count_answers(self, state: State) -> tuple[int, int] | None:
        """How many answers are right, and how many are possible, as (1, 7) for a day of the week.

        An evaluation's `chance` is their ratio. `choices` and yes or no are counted without this.
        """
        return None

    def identity(self, state: State) -> Any:
        """What makes two problems the same. Those that share it share a split, across tasks.

        Leave out distractors, names and colours, and give symmetric problems the same value.
        """
        return state

    def has_level(self, level: int) -> bool:
        return self.max_level is None or level <= self.max_level

    def group(self, state: State) -> str:
        return with_rule(generated_rule(self.config), digest(self.config, self.identity(state)))

    def belongs(self, state: State, split: str) -> bool:
        return split_of(self.group(state)) == split


class SamplingError(ZebraError):
    """A task could not find a problem that meets its own conditions."""


def retry(attempt: Callable[[], T | None], limit: int = MAX_ATTEMPTS) -> T:
    """Rejection sampling: call `attempt` until it returns something other than None."""
    for _ in range(limit):
        if (result := attempt()) is not None:
            return result
    raise SamplingError(f"No suitable problem was sampled in {limit:,} attempts.")
