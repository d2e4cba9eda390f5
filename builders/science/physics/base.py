"""What the physics tasks share: how a result is asked for, rounded and stated."""

import re
from abc import abstractmethod
from fractions import Fraction
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, Task, retry
from zebra_cot.builders.science.solution import Solution
from zebra_cot.scoring.answer_types.numbers import as_fraction, round_alike

GRAVITIES = (9.8, 9.81)
# Below this, two decimals say too little about a result.
SMALLEST_ANSWER = 0.2
# An answer stays this many hundredths from a rounding tie, or rounded steps could change it.
TIE_MARGIN = 0.15
# The relative error of a value that is carried to four significant digits.
CARRIED_ERROR = 0.0005


class PhysicsTask(Task):
    config = "physics"
    answer_type = "number"

    @abstractmethod
    def try_sample(self, rng: Random, difficulty: str) -> State | None:
        """Random givens, or None if they make a poor problem or picture."""

    @abstractmethod
    def invariants(self, state: State) -> Any:
        """The givens that identify the problem, and are the same for its mirror image.

        It leaves out g, whose two values are roundings of one constant, and what is asked for.
        """

    @abstractmethod
    def solve(self, state: State) -> float: ...

    @abstractmethod
    def build_solution(self, work: Solution, state: State) -> None: ...

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def attempt() -> State | None:
            if (state := self.try_sample(rng, difficulty)) is None:
                return None
            size = abs(self.solve(state))
            is_clear = size >= SMALLEST_ANSWER and abs(size * 100 % 1 - 0.5) > TIE_MARGIN
            return state if is_clear else None

        return retry(attempt)

    def identity(self, state: State) -> Any:
        return [self.name, self.invariants(state)]

    def answer(self, state: State) -> str:
        return f"{self.solve(state):.2f}"

    def accepts(self, state: State, answer: str) -> bool:
        """Rounds to the answer, or has two decimals and is off only by intermediate rounding."""
        if answer.endswith("%") or (value := as_fraction(answer)) is None:
            return False
        if round_alike(answer, self.answer(state), 2):
            return True
        exact = self.solve(state)
        slack = 0.005 + CARRIED_ERROR * abs(exact)
        has_two_decimals = re.fullmatch(r"-?\d+\.\d{2,}", answer) is not None
        return has_two_decimals and exact - slack <= value <= exact + slack

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        work = Solution(style, rng=rng)
        self.build_solution(work, state)
        gravity = f" Take g = {state['g']} m/s²." if "g" in state else ""
        work.question += f"{gravity} Round to two decimal places."
        rounded = self.answer(state).replace("-", "−")
        work.thoughts[-1] += work.pick(
            f" To two decimal places that is {rounded}.",
            f" Rounded as asked, this is {rounded}.",
        )
        return work.explanation()


def sample_tenths(rng: Random, low: float, high: float) -> float:
    return rng.randint(round(low * 10), round(high * 10)) / 10


def ratio(a: float, b: float) -> str:
    """Exact, so that 0.3 to 0.9 is 1 to 3."""
    return str(Fraction(str(a)) / Fraction(str(b)))
