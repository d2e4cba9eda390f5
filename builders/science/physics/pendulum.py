"""A pendulum let go from rest: energy gives its speed, and circular motion the tension.

It starts `release` degrees to the left of the vertical, and P is `angle` degrees to the right. A
peg `peg` metres below the pivot, if there is one, catches the string on the way.
"""

import math
from random import Random
from typing import Any

from zebra_cot.builders import State, register_task
from zebra_cot.builders.drawing.plane import arc, cos, polar
from zebra_cot.builders.science.physics.base import GRAVITIES, PhysicsTask, ratio, sample_tenths
from zebra_cot.builders.science.physics.formatting import gives, num, short
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences


def _positions(state: State) -> tuple[complex, complex, complex]:
    """The start, the centre of the last part of the swing, and P."""
    centre, radius = -1j * state["peg"], state["length"] - state["peg"]
    start = polar(-90 - state["release"], state["length"])
    return start, centre, centre + polar(state["angle"] - 90, radius)


def _speed_squared(state: State) -> float:
    start, _, end = _positions(state)
    return 2 * state["g"] * (start - end).imag


def _tension(state: State) -> float:
    radius = state["length"] - state["peg"]
    return state["mass"] * (state["g"] * cos(state["angle"]) + _speed_squared(state) / radius)


@register_task
class Pendulum(PhysicsTask):
    """Find a swinging bob's speed, or the tension in its string."""

    name = "pendulum"

    def try_sample(self, rng: Random, difficulty: str) -> State | None:
        length, has_peg = rng.randint(60, 300) / 100, difficulty == "hard"
        state: State = {
            "length": length,
            "mass": sample_tenths(rng, 0.5, 6),
            "release": rng.randint(45, 76),
            "angle": rng.randint(35, 70) if has_peg else rng.randint(24, 50),
            "peg": round(length * rng.uniform(0.35, 0.55), 2) if has_peg else 0,
            "asked": "speed" if difficulty == "easy" else "tension",
            "g": rng.choice(GRAVITIES),
        }
        start, _, end = _positions(state)
        return state if (start - end).imag > 0.17 * length else None

    def invariants(self, state: State) -> Any:
        """The mass cancels from a speed, and the length from a tension."""
        return [state["release"], state["angle"], ratio(state["peg"], state["length"])]

    def solve(self, state: State) -> float:
        return math.sqrt(_speed_squared(state)) if state["asked"] == "speed" else _tension(state)

    def build_solution(self, work: Solution, state: State) -> None:
        length, peg, angle, g = state["length"], state["peg"], state["angle"], state["g"]
        (start, _, end), radius = _positions(state), length - peg
        _draw_problem(work, state)
        work.think(
            work.pick(
                "The string does no work, so the speed at P depends only on how far the bob drops.",
                "Energy is conserved, so I need the difference in height between the start and P.",
            ),
            f"The bob starts {length} × cos {state['release']}° {gives(-start.imag, 'm')} below "
            "the pivot.",
        )
        rule = start.real - 0.22 * length
        with work.layer() as depths:
            work.dashes(rule, 0)
            work.dashes(complex(rule, start.imag), start, colour="blue")
            work.dimension(rule, complex(rule, start.imag), short(-start.imag, "m"), -1, "blue")
        work.think(
            f"Past the peg it swings on a radius of {length} − {peg} {gives(radius, 'm')}."
            * bool(peg),
            f"P is {f'{peg} + ' * bool(peg)}{num(radius)} × cos {angle}° {gives(-end.imag, 'm')} "
            f"below the pivot, so the drop from the blue level is {num(-end.imag)} − "
            f"{num(-start.imag)} {gives((start - end).imag, 'm')}.",
        )
        with work.layer() as drop:
            levels = complex(rule, start.imag), complex(rule, end.imag)
            work.dashes(levels[1], end, colour="green")
            work.dimension(*levels, short((start - end).imag, "m"), -1, "green")
        squared, inwards = _speed_squared(state), polar(angle + 90)
        work.think(
            "The potential energy lost over the green drop becomes kinetic, and the mass cancels: "
            f"v² = 2 × {g} × {num((start - end).imag)} {gives(squared, 'm²/s²')}."
        )
        work.arrow(end, end + polar(angle, 0.25 * length), "v", "red")
        if state["asked"] == "speed":
            work.conclude(
                f"The bob passes P along the red arrow, at √{num(squared)} "
                f"{gives(math.sqrt(squared), 'm/s')}."
            )
            return
        weight, tension = state["mass"] * g, _tension(state)
        outwards = weight * cos(angle)
        work.think(
            "Moving along the red arrow on a circle takes a net force towards its centre. The "
            f"tension pulls that way, against the part {num(state['mass'])} × {g} × cos {angle}° "
            f"{gives(outwards, 'N')} of the weight."
        )
        work.erase(depths + drop)
        scale = min(0.7 * radius / tension, 0.3 * length / weight)
        rim = inwards * 0.035 * length
        work.arrow(end + rim, end + rim + inwards * tension * scale, "T", "orange")
        work.arrow(
            end - rim, end - rim - inwards * outwards * scale, short(outwards, "N"), "purple"
        )
        work.conclude(
            f"The orange arrow exceeds the purple one by mv²/r, so T = {num(outwards)} + "
            f"{num(state['mass'])} × {num(squared)} / {num(radius)} {gives(tension, 'N')}."
        )


def _draw_problem(work: Solution, state: State) -> None:
    (start, centre, end), length, peg = _positions(state), state["length"], state["peg"]
    bottom = -1j * length
    work.ground(0.2 * length, -0.12 * length)
    work.line(0, start)
    work.length(0, start, f"{length} m", start * -1j)
    work.dashes(0, bottom)
    work.dashes(*arc(0, start, state["release"]), *arc(centre, bottom, state["angle"]))
    work.line(*([0] if peg else []), centre, end, colour="grey")
    work.angle(start, 0, bottom, f"{state['release']}°")
    work.angle(bottom, centre, end, f"{state['angle']}°")
    work.dot(start, "brown", 10)
    work.dot(end, "grey", 10)
    work.label(start + 0.03j * length, f"{num(state['mass'])} kg", 1j - 0.4)
    work.label(end + 0.03 * length, "P", 1 - 0.3j)
    if peg:
        work.dot(centre, radius=5)
        work.length(0, centre, f"{peg} m", 1)
    asked = {"speed": "its speed at P, in m/s", "tension": "the string's tension at P, in newtons"}
    work.question = sentences(
        "The small brown bob hangs on a light string and is let go from rest. Ignore the air.",
        "The string catches on a thin peg, at the marked distance below the pivot." * bool(peg),
        work.pick(f"Find {asked[state['asked']]}.", f"What is {asked[state['asked']]}?"),
    )
