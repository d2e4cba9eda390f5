"""Angle chasing across a fan of triangles or a zigzag between parallels, one theorem a step."""

from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.science.geometry import fans, zigzags
from zebra_cot.builders.science.geometry.base import Construction, GeometryTask

KINDS = {"fan": fans, "zigzag": zigzags}


@register_task
class AngleChasing(GeometryTask):
    """Find an angle from parallels, isosceles triangles and bisectors."""

    name = "angle_chasing"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        kind = rng.choice([*KINDS.values()])
        return retry(lambda: kind.sample(rng, difficulty))

    def invariants(self, state: State) -> Any:
        return KINDS[state["problem"]["kind"]].invariants(state)

    def answer(self, state: State) -> str:
        return str(KINDS[state["problem"]["kind"]].solve(state))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        work = Construction(style, rng=rng, state=state)
        KINDS[state["problem"]["kind"]].explain(work)
        return work.explanation()
