"""Collisions, by adding momenta tip to tail: carts on a track, or pucks that meet at an angle."""

from random import Random
from typing import Any

from zebra_cot.builders import State, register_task
from zebra_cot.builders.drawing.plane import arc, polar, rectangle, unit
from zebra_cot.builders.science.physics.base import PhysicsTask, ratio, sample_tenths
from zebra_cot.builders.science.physics.formatting import gives, num, short, term
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences

MOMENTUM = "kg·m/s"
COLOURS = ("blue", "green")


def _momenta(state: State) -> list[complex]:
    first, second = (m * v for m, v in zip(state["masses"], state["velocities"], strict=True))
    return [complex(first), second * polar(state["angle"])]


def _after(state: State) -> list[float]:
    """The carts' velocities after the collision."""
    (first, second), (one, other) = state["masses"], state["velocities"]
    total, parting = sum(_momenta(state)).real, state["restitution"] * (one - other)
    velocity = (total - second * parting) / (first + second)
    return [velocity, velocity + parting]


@register_task
class Collision(PhysicsTask):
    """Find a velocity after two bodies collide, head on or at an angle."""

    name = "collision"

    def try_sample(self, rng: Random, difficulty: str) -> State | None:
        sign = 1 if difficulty == "hard" else rng.choice((1, -1))
        state: State = {
            "masses": [sample_tenths(rng, 1, 9), sample_tenths(rng, 1, 9)],
            "velocities": [sample_tenths(rng, 2, 9), sign * sample_tenths(rng, 2, 9)],
            "angle": rng.choice([*range(35, 71), *range(110, 141)]) if difficulty == "hard" else 0,
            "restitution": rng.randint(6, 20) / 20 if difficulty == "medium" else 0,
            "asked": rng.choice("AB") if difficulty == "medium" else "A",
        }
        first, second = _momenta(state)
        sizes = [abs(first), abs(second), abs((first + second).real)]
        one, other = state["velocities"]
        if min(sizes) < 0.25 * max(sizes):
            return None
        is_clear = one > other + 1 and min(map(abs, _after(state))) > 0.8
        is_balanced = min(one, other) > 0.65 * max(one, other)
        return state if (is_balanced if state["angle"] else is_clear) else None

    def invariants(self, state: State) -> Any:
        (first, second), (one, other) = state["masses"], state["velocities"]
        swapped = (other, one) if state["angle"] else (-other, -one)
        bodies = min((ratio(first, second), one, other), (ratio(second, first), *swapped))
        return [state["angle"], state["restitution"], bodies]

    def solve(self, state: State) -> float:
        if state["angle"]:
            return abs(sum(_momenta(state))) / sum(state["masses"])
        return _after(state)["AB".index(state["asked"])]

    def build_solution(self, work: Solution, state: State) -> None:
        work.zooms_out = True
        (_pucks if state["angle"] else _carts)(work, state)


def _principle(work: Solution) -> str:
    return work.pick(
        "No outside force acts along the motion, so the total momentum is kept.",
        "The two only push on each other, which leaves their total momentum as it was.",
    )


def _momentum_of(state: State, body: int) -> str:
    mass, velocity = state["masses"][body], state["velocities"][body]
    return f"{'AB'[body]} brings {num(mass)} × {term(velocity)} {gives(mass * velocity, MOMENTUM)}"


def _draw_track(work: Solution, level: float, positions: list[float], texts: list[str]) -> None:
    work.ground(complex(0, level), complex(1, level))
    for x, text, colour in zip(positions, texts, COLOURS, strict=True):
        work.body(rectangle(complex(x, level + 0.02), 0.22, 0.1), colour)
        work.label(complex(x, level + 0.07), text, 0)
        for wheel in (-0.07, 0.07):
            work.dot(complex(x + wheel, level + 0.014), radius=6)


def _draw_velocity(work: Solution, at: complex, length: float, text: str, colour: str) -> None:
    work.arrow(at - length / 2, at + length / 2, colour=colour)
    work.length(at - length / 2, at + length / 2, text, 1j, colour)


def _carts(work: Solution, state: State) -> None:
    (first, second), (one, other) = state["masses"], state["velocities"]
    restitution, after = state["restitution"], _after(state)
    per_speed = 0.26 / max(map(abs, [one, other, *after]))
    names = [f"A: {num(first)} kg", f"B: {num(second)} kg"]
    _draw_track(work, 0, [0.25, 0.75], names)
    for x, velocity in ((0.25, one), (0.75, other)):
        _draw_velocity(work, x + 0.16j, velocity * per_speed, f"{num(abs(velocity))} m/s", "ink")
    if restitution:
        work.label(0.5 + 0.2j, f"e = {num(restitution)}")
    asked = f"the velocity of {state['asked'] if restitution else 'the pair'} afterwards, in m/s"
    work.question = sentences(
        "Two carts on a level, frictionless track collide",
        "with the coefficient of restitution e." if restitution else "and stick together.",
        "Rightwards counts as positive.",
        work.pick(f"Find {asked}.", f"What is {asked}?"),
    )
    stops = [0, first * one, first * one + second * other]
    total, scale = stops[-1], 0.7 / (max(stops) - min(stops))
    xs = [0.15 + (stop - min(stops)) * scale for stop in stops]
    work.think(_principle(work), f"{_momentum_of(state, 0)}, and {_momentum_of(state, 1)}.")
    for n, colour in enumerate(COLOURS):
        start, end = (complex(x, -0.13 - 0.09 * n) for x in xs[n : n + 2])
        size = short(abs(stops[n + 1] - stops[n]), MOMENTUM)
        _draw_velocity(work, (start + end) / 2, (end - start).real, size, colour)
    work.dashes(xs[1] - 0.13j, xs[1] - 0.22j)
    work.think(
        f"Laid tip to tail, the arrows {'add up' if other > 0 else 'partly cancel'}: "
        f"{num(stops[1])} + {term(second * other)} {gives(total, MOMENTUM)}."
    )
    _draw_velocity(
        work, (xs[0] + xs[2]) / 2 - 0.32j, total * scale, short(abs(total), MOMENTUM), "red"
    )
    mass = f"({num(first)} + {num(second)})"
    if not restitution:
        work.think("Afterwards the carts move as one body, which carries all of the red arrow.")
        _draw_track(work, -0.65, [0.39, 0.61], names)
        _draw_velocity(work, 0.5 - 0.49j, after[0] * per_speed, "v", "red")
        work.conclude(
            f"The pair moves {'right' if total > 0 else 'left'}, with v = {num(total)} / {mass} "
            f"{gives(after[0], 'm/s')}."
        )
        return
    parting = after[1] - after[0]
    work.think(
        "The red arrow gives one equation for two velocities, and restitution gives the other: the "
        f"carts part at {num(restitution)} × ({num(one)} − {term(other)}) {gives(parting, 'm/s')}. "
        "Let v be the new velocity of A."
    )
    _draw_track(work, -0.65, [0.25, 0.75], names)
    with work.this_frame_only():
        work.label(0.25 - 0.52j, "v", colour="red")
    work.label(0.75 - 0.52j, f"v + {short(parting, 'm/s')}", colour="red")
    work.think(
        f"Their momenta must still make {num(total)}, so v = ({num(total)} − {num(second)} × "
        f"{num(parting)}) / {mass} {gives(after[0], 'm/s')}."
    )
    _draw_velocity(work, 0.25 - 0.49j, after[0] * per_speed, short(abs(after[0]), "m/s"), "red")
    work.shows_answer = state["asked"] == "A"
    way = "keeps moving right" if after[0] > 0 else "moves off to the left"
    work.conclude(
        f"So A {way}, with a velocity of {num(after[0])} m/s."
        if work.shows_answer
        else f"So A {way}, and B has {num(after[0])} + {num(parting)} {gives(after[1], 'm/s')}."
    )


def _pucks(work: Solution, state: State) -> None:
    angle, (first, second) = state["angle"], _momenta(state)
    total = first + second
    with work.layer() as scene:
        for n, way in enumerate((1 + 0j, polar(angle))):
            speed = state["velocities"][n]
            centre = -way * speed / max(state["velocities"])
            work.body(arc(centre, centre + 0.08, 360), COLOURS[n])
            work.label(centre, "AB"[n], 0)
            side = way * (1j if n == 0 else -1j)
            work.label(centre + side * 0.08, f"{num(state['masses'][n])} kg", side)
            tip = centre * 0.55 + way * 0.08
            work.arrow(centre + way * 0.08, tip)
            work.length(centre + way * 0.08, tip, f"{num(speed)} m/s", side)
            work.dashes(tip, 0)
        work.dot(0)
        work.angle(-1, 0, -polar(angle), f"{angle}°")
    asked = "their speed afterwards, in m/s"
    work.question = sentences(
        "Two small pucks, seen from above, slide on frictionless ice. They meet at the dot and "
        "stick together.",
        work.pick(f"Find {asked}.", f"What is {asked}?"),
    )
    work.think(
        _principle(work),
        f"{_momentum_of(state, 0)}, and {_momentum_of(state, 1)}. These point different ways, so "
        "I lay them tip to tail.",
    )
    work.erase(scene)
    work.arrow(0, first, colour="blue")
    work.length(0, first, short(first.real, MOMENTUM), -1j, "blue")
    work.arrow(first, total, colour="green")
    work.length(
        first, total, short(abs(second), MOMENTUM), second * 1j * unit(second.real), "green"
    )
    with work.this_frame_only():
        work.dashes(first, first * 1.35)
        work.angle(first * 2, first, total, f"{angle}°")
    work.think(
        f"The green arrow is turned {angle}° from the blue. It has {num(abs(second))} × cos "
        f"{angle}° {gives(second.real)} along the blue one, and {num(abs(second))} × sin {angle}° "
        f"{gives(second.imag)} across it."
    )
    work.dashes(first, total.real, total, colour="purple")
    work.right_angle(first, total.real, total, "purple")
    work.length(first, total.real, num(second.real, 2), 1j, "purple")
    work.length(total.real, total, num(second.imag, 2), second.real, "purple")
    work.think(
        f"So the total has {num(first.real)} + {term(second.real)} {gives(total.real)} along, and "
        f"its size is √({term(total.real)}² + {num(total.imag)}²) {gives(abs(total), MOMENTUM)}."
    )
    work.arrow(0, total, short(abs(total), MOMENTUM), "red")
    work.conclude(
        f"The joined pucks carry the red arrow between them, so v = {num(abs(total))} / "
        f"({' + '.join(map(num, state['masses']))}) "
        f"{gives(abs(total) / sum(state['masses']), 'm/s')}."
    )
