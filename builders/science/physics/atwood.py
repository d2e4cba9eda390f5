"""Two blocks on one string: B hangs, and A hangs too or lies on a table or a slope.

`angle` is that of A's path above the horizontal: 90 if it hangs, and 0 on a table.
"""

from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import State, register_task
from zebra_cot.builders.drawing.plane import arc, cos, polar, rectangle, sin
from zebra_cot.builders.science.physics.base import GRAVITIES, PhysicsTask, ratio, sample_tenths
from zebra_cot.builders.science.physics.formatting import gives, num, short
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences

SIDE = 0.17
LONGEST_ARROW = 0.34


@dataclass(frozen=True)
class Motion:
    """`pull` is the component of A's weight along its path. `sign` is 1 if B falls."""

    hanging: float
    pull: float
    normal: float
    friction: float
    sign: int
    acceleration: float
    tension: float


def _motion(state: State) -> Motion:
    (first, second), g, angle = state["masses"], state["g"], state["angle"]
    hanging, pull, normal = second * g, first * g * sin(angle), first * g * cos(angle)
    friction, sign = state["mu"] * normal, 1 if hanging > pull else -1
    acceleration = (abs(hanging - pull) - friction) / (first + second)
    tension = second * (g - sign * acceleration)
    return Motion(hanging, pull, normal, friction, sign, acceleration, tension)


@register_task
class AtwoodMachine(PhysicsTask):
    """Find the acceleration or the tension of two blocks joined over a pulley."""

    name = "atwood_machine"

    def try_sample(self, rng: Random, difficulty: str) -> State | None:
        state: State = {
            "masses": [sample_tenths(rng, 1, 18), sample_tenths(rng, 1, 18)],
            "angle": {"easy": 90, "medium": 0, "hard": rng.randint(25, 48)}[difficulty],
            "mu": 0 if difficulty == "easy" else rng.randint(15, 55) / 100,
            "asked": rng.choice(("acceleration", "tension")),
            "g": rng.choice(GRAVITIES),
        }
        is_balanced = max(state["masses"]) < 4 * min(state["masses"])
        return state if is_balanced and _motion(state).acceleration > 0.2 else None

    def invariants(self, state: State) -> Any:
        first, second = state["masses"]
        if state["angle"] == 90 and first > second:
            first, second = second, first
        return [state["angle"], state["mu"], ratio(first, second)]

    def solve(self, state: State) -> float:
        motion = _motion(state)
        return motion.tension if state["asked"] == "tension" else motion.acceleration

    def build_solution(self, work: Solution, state: State) -> None:
        motion, (first, second), g = _motion(state), state["masses"], state["g"]
        along, scale = polar(state["angle"]), LONGEST_ARROW / (max(first, second) * g)
        a, b = _draw_problem(work, state)
        work.think(
            work.pick(
                "The string makes both blocks move at one rate, so I treat them as one system.",
                "The string pulls equally on both blocks, so only outside forces drive them.",
            ),
            f"The weight of B is {num(second)} × {g} {gives(motion.hanging, 'N')}.",
        )
        below = b - 0.5j * SIDE
        work.arrow(below, below - 1j * motion.hanging * scale, short(motion.hanging, "N"), "blue")
        _forces_on_a(work, state, a, scale)

        drive = [*sorted((motion.hanging, motion.pull), reverse=True), motion.friction]
        work.think(
            f"The {'blue' if motion.sign > 0 else 'green'} arrow is longer, so that block falls."
            if not state["mu"]
            else "Now every outside force along the string is drawn.",
            "Together they move both masses:"
            if state["mu"]
            else "The difference moves both masses:",
            f"a = ({' − '.join(num(force) for force in drive if force)}) / ({num(first)} + "
            f"{num(second)}) {gives(motion.acceleration, 'm/s²')}.",
        )
        start = b + SIDE * 0.8 + 0.08j * motion.sign
        work.arrow(start, start - 0.16j * motion.sign, short(motion.acceleration, "m/s²"), "red")
        way = "downwards" if motion.sign > 0 else "upwards"
        if state["asked"] == "acceleration":
            work.shows_answer = True
            work.conclude(
                f"The red arrow shows B gaining speed {way} at {num(motion.acceleration)} m/s², "
                "and A keeps pace with it."
            )
            return
        work.think(
            f"The tension cancelled in that sum, so I take B alone. It accelerates {way}, so the "
            f"string pulls it with {'less' if motion.sign > 0 else 'more'} than its weight."
        )
        for end, direction in ((b + 0.5j * SIDE, 1j), (a + along * SIDE / 2, along)):
            work.arrow(end, end + direction * motion.tension * scale, "T", "orange")
        work.conclude(
            f"The orange and blue arrows on B differ by its mass times a, so T = "
            f"{num(motion.hanging)} {'−' if motion.sign > 0 else '+'} {num(second)} × "
            f"{num(motion.acceleration)} {gives(motion.tension, 'N')}."
        )


def _draw_problem(work: Solution, state: State) -> tuple[complex, complex]:
    """Draw the machine round a pulley at 0, and return the centres of the blocks."""
    angle, along = state["angle"], polar(state["angle"])
    radius = 0.17 if angle == 90 else SIDE / 2
    leaves = radius * along * 1j
    a, b = leaves - along * (0.5 if angle == 90 else 0.6), radius - 0.52j
    work.body(arc(0, radius, 360))
    work.dot(0)
    work.line(a + along * SIDE / 2, leaves, width=1.5)
    work.line(radius, b + 0.5j * SIDE, width=1.5)
    if angle == 90:
        work.line(0, 0.27j)
        work.ground(0.25 + 0.27j, -0.25 + 0.27j)
    else:
        corner, low = -along * 0.12, -along * 1.15
        floor = low.imag if angle else -0.6
        work.line(corner, 0, width=3)
        work.line(low, corner, complex(corner.real, floor), complex(low.real, floor), low)
        if angle:
            work.angle(low + 1, low, corner, f"{angle}°")
        work.label(-along * 1.05, f"μ = {state['mu']}", along * 1j + (-1 if angle else 0))
    for name, centre, way, mass in zip("AB", (a, b), (along, 1), state["masses"], strict=True):
        work.body(rectangle(centre - way * 0.5j * SIDE, SIDE, SIDE, way), "brown")
        work.label(centre, name, 0)
        corner = way * (1 + 1j) if name == "B" or angle < 90 else -1 + 1j
        work.label(centre + corner * SIDE / 2, f"{num(mass)} kg", corner)
    asked = {
        "acceleration": "the size of their acceleration, in m/s²",
        "tension": "the tension in the string as they move, in newtons",
    }[state["asked"]]
    work.question = sentences(
        "The blocks are joined by a light string that does not stretch, over a light, frictionless "
        "pulley, and are let go from rest.",
        "Static and kinetic friction under A both have the coefficient μ." * bool(state["mu"]),
        work.pick(f"Find {asked}.", f"What is {asked}?"),
    )
    return a, b


def _forces_on_a(work: Solution, state: State, a: complex, scale: float) -> None:
    motion, angle, along = _motion(state), state["angle"], polar(state["angle"])
    weight, out = state["masses"][0] * state["g"], along * 1j
    found = f"{num(state['masses'][0])} × {state['g']} {gives(weight, 'N')}"
    if angle == 90:
        work.think(f"The weight of A, {found}, opposes the blue arrow through the string.")
    elif angle == 0:
        work.think(
            f"Only friction resists the blue arrow, and it depends on the normal force. On a level "
            f"table that equals the weight of A, {found}."
        )
    else:
        work.think(
            f"The weight of A is {found}. Of that, {num(weight)} × sin {angle}° "
            f"{gives(motion.pull, 'N')} pulls down the slope, against the blue arrow. The normal "
            f"force balances the other part, {num(weight)} × cos {angle}° "
            f"{gives(motion.normal, 'N')}."
        )
    parts = [(-along, motion.pull), (out, motion.normal), (-out, motion.normal)]
    for way, force in parts:
        if force > 1e-9:
            start = a + way * SIDE / 2
            work.arrow(start, start + way * force * scale, short(force, "N"), "green")
    if state["mu"]:
        heading = "towards" if motion.sign > 0 else "away from"
        work.think(
            f"The normal force limits friction to {state['mu']} × {num(motion.normal)} "
            f"{gives(motion.friction, 'N')}. Gravity gives a net "
            f"{num(abs(motion.hanging - motion.pull))} N along the string, which is more, so A "
            f"slides {heading} the pulley with friction against it."
        )
        edge = a - motion.sign * along * SIDE / 2 - out * SIDE * 0.36
        end = edge - motion.sign * along * motion.friction * scale
        work.arrow(edge, end, colour="purple")
        work.label(end - out * SIDE * 0.14, short(motion.friction, "N"), -out, "purple")
