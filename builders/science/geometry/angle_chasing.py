"""Angle chasing along a chain of triangles or a zigzag between parallels, one link a picture."""

from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.levels import by_level, require
from zebra_cot.builders.science.diagram import sheet_side
from zebra_cot.builders.science.geometry import triangle_chains, zigzags
from zebra_cot.builders.science.geometry.base import Figure, GeometryTask, ask_for_angle, points_of
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences

KINDS = {"chain": triangle_chains, "zigzag": zigzags}


@dataclass(frozen=True)
class AngleParameters:
    """`links` counts the triangles of a chain, or the bends of a zigzag."""

    links: int
    zigzag_percent: int = 20

    def __post_init__(self) -> None:
        require(self.links >= 1, "links must be at least 1.")
        require(self.zigzag_percent <= 100, "zigzag_percent must be at most 100.")


def _side(links: int) -> int:
    return sheet_side(64 * (links + 4))


@register_task
class AngleChasing(GeometryTask):
    """Find an angle from parallels, isosceles triangles and bisectors."""

    name = "angle_chasing"
    answer_type = "integer"

    def parameters(self, level: int) -> AngleParameters:
        return AngleParameters(by_level(level, 2, 3, 4, step=1))

    def min_image_size(self, parameters: AngleParameters) -> int:
        return _side(parameters.links)

    def sample(self, rng: Random, parameters: AngleParameters, split: str) -> State:
        links = parameters.links
        if rng.randrange(100) < parameters.zigzag_percent:
            return retry(lambda: zigzags.sample(rng, links))
        return retry(lambda: triangle_chains.sample(rng, links, _side(links)))

    def invariants(self, state: State) -> Any:
        if (problem := state["problem"])["kind"] == "zigzag":
            return min(slopes := zigzags.slopes_of(problem), slopes[::-1])
        # A chain is listed from its given end, so its mirror image has the same numbers.
        return problem

    def answer(self, state: State) -> str:
        return str(KINDS[state["problem"]["kind"]].solve(state["problem"]))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        kind, work = KINDS[state["problem"]["kind"]], Solution(rng)
        kind.work_out(work, state)
        figure = Figure(style, _side(len(work.states)), points_of(state))
        facts = kind.draw(figure, state)
        figure.mark_given_angles(state)
        figure.letter(figure.points)
        return work.explanation(figure, sentences(*facts, ask_for_angle(rng, state["asked"])))
