"""A pushed block on a slope, by resolving forces along it and across it."""

import math
from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import State, register_task
from zebra_cot.builders.drawing.plane import cos, polar, rectangle, sin
from zebra_cot.builders.science.physics.base import GRAVITIES, PhysicsTask, ratio, sample_tenths
from zebra_cot.builders.science.physics.formatting import gives, num, short
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences

BLOCK = 0.16
LONGEST_ARROW = 0.36


@dataclass(frozen=True)
class Forces:
    """`down` and `into` are the weight's components, and `up` and `press` those of the push."""

    weight: float
    down: float
    into: float
    up: float
    press: float
    mu: float

    @property
    def normal(self) -> float:
        return self.into + self.press

    @property
    def friction(self) -> float:
        return self.mu * self.normal

    @property
    def net(self) -> float:
        return abs(self.up - self.down) - self.friction


def _forces(state: State) -> Forces:
    weight, angle, push = state["mass"] * state["g"], state["angle"], state["push"]
    tilt = angle if state["horizontal"] else 0
    parts = weight * sin(angle), weight * cos(angle), push * cos(tilt), push * sin(tilt)
    return Forces(weight, *parts, state["mu"])


@register_task
class Incline(PhysicsTask):
    """Find the acceleration of a block that is pushed on a slope."""

    name = "incline"

    def try_sample(self, rng: Random, difficulty: str) -> State | None:
        mass = sample_tenths(rng, 1.5, 12)
        state = {
            "mass": mass,
            "angle": rng.randint(27, 50),
            "push": round(mass * rng.uniform(2.5, 13)),
            "horizontal": difficulty == "hard",
            "mu": 0 if difficulty == "easy" else rng.randint(18, 55) / 100,
            "g": rng.choice(GRAVITIES),
        }
        forces = _forces(state)
        return state if forces.net > 0.04 * forces.weight else None

    def invariants(self, state: State) -> Any:
        return [state["angle"], state["mu"], ratio(state["push"], state["mass"])]

    def solve(self, state: State) -> float:
        forces = _forces(state)
        return math.copysign(forces.net / state["mass"], forces.up - forces.down)

    def build_solution(self, work: Solution, state: State) -> None:
        forces, angle, mass, push = _forces(state), state["angle"], state["mass"], state["push"]
        along = polar(angle)
        foot, out = 0.66 * along, along * 1j
        centre = foot + out * BLOCK / 2
        scale = LONGEST_ARROW / max(forces.weight, forces.normal, push)
        work.line(0, along, along.real)
        work.ground(-0.12, along.real + 0.12)
        work.angle(1, 0, along, f"{angle}°")
        work.body(rectangle(foot, BLOCK * 1.15, BLOCK, along), "brown")
        with work.layer() as mass_label:
            work.label(centre, f"{num(mass)} kg", 0)
        back = centre - along * BLOCK * 0.575
        tail = back - (1 if state["horizontal"] else along) * push * scale
        with work.layer() as pushing:
            work.arrow(tail, back, colour="red")
            work.label(tail, f"{push} N", out - along, "red")
        if state["mu"]:
            work.label(along * 0.97, f"μ = {state['mu']}", out)
        work.question = sentences(
            "The block starts at rest on a fixed slope, and the red force pushes it",
            "horizontally." if state["horizontal"] else "parallel to the slope.",
            "Static and kinetic friction both have the coefficient μ."
            if state["mu"]
            else "There is no friction.",
            "Up the slope counts as positive.",
            work.pick("What is its acceleration, in m/s²?", "Find its acceleration in m/s²."),
        )

        work.think(
            work.pick("The push is not the only force.", "I need every force on the block."),
            f"The weight acts straight down, and is {num(mass)} × {state['g']} "
            f"{gives(forces.weight, 'N')}.",
        )
        work.erase(mass_label)
        work.dot(centre)
        tip = centre - 1j * forces.weight * scale
        with work.this_frame_only():
            work.arrow(centre, tip, short(forces.weight, "N"), "blue")
        work.think(
            "The block can only move along the slope, so I split the blue arrow into "
            f"{num(forces.weight)} × sin {angle}° {gives(forces.down, 'N')} down the slope and "
            f"{num(forces.weight)} × cos {angle}° {gives(forces.into, 'N')} into it."
        )
        pressed = centre - out * forces.into * scale
        work.dashes(centre, tip)
        work.arrow(centre, pressed, colour="blue")
        work.arrow(pressed, tip, colour="blue")
        work.length(centre - out * BLOCK / 2, pressed, short(forces.into, "N"), along, "blue")
        work.length(pressed, tip, short(forces.down, "N"), -out, "blue")
        if state["horizontal"]:
            work.think(
                f"The push is at {angle}° to the slope, so I replace it by its parts too: "
                f"{push} × cos {angle}° {gives(forces.up, 'N')} up the slope and "
                f"{push} × sin {angle}° {gives(forces.press, 'N')} into it."
            )
            work.erase(pushing)
            top = centre + (out - along * 0.8) * BLOCK / 2
            for end, way, force in ((back, along, forces.up), (top, -out, forces.press)):
                start = end - way * force * scale
                work.arrow(start, end, colour="red")
                work.label(start, short(force, "N"), out - along, "red")
        total = f"{num(forces.into)} + {num(forces.press)} " if state["horizontal"] else ""
        work.think(
            "The block does not sink in, so the normal force balances all that points into the "
            f"slope: N {'= ' * bool(total)}{total}{gives(forces.normal, 'N')}."
        )
        work.arrow(centre, centre + out * forces.normal * scale, short(forces.normal, "N"), "green")
        sign = 1 if forces.up > forces.down else -1
        lead, friction = "Across the slope the arrows cancel, which leaves those along it.", ""
        if state["mu"]:
            heading, against = ("up", "down")[::sign]
            work.think(
                f"The green force limits friction to {state['mu']} × {num(forces.normal)} "
                f"{gives(forces.friction, 'N')}. The other forces leave "
                f"{num(abs(forces.up - forces.down))} N {heading} the slope, which is more, so the "
                f"block slides {heading} and friction acts {against} the slope."
            )
            edge = foot + out * 0.018 - sign * along * BLOCK * 0.575
            end = edge - sign * along * forces.friction * scale
            work.arrow(edge, end, colour="purple")
            work.label(end - out * 0.018, short(forces.friction, "N"), -out, "purple")
            lead = "With the purple arrow, every force along the slope is known."
            friction = f" {'−' if sign > 0 else '+'} {num(forces.friction)}"
        work.conclude(
            lead,
            f"By Newton's second law, a = ({num(forces.up)} − {num(forces.down)}{friction}) / "
            f"{num(mass)} {gives(self.solve(state), 'm/s²')}.",
        )
