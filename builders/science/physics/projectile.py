"""A ball thrown from a tower, onto level ground or a hillside that rises from the tower's foot."""

import math
from random import Random
from typing import Any

from zebra_cot.builders import State, register_task
from zebra_cot.builders.drawing.plane import polar, rectangle
from zebra_cot.builders.science.physics.base import GRAVITIES, PhysicsTask, sample_tenths
from zebra_cot.builders.science.physics.formatting import gives, num, short
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences


class Flight:
    def __init__(self, state: State) -> None:
        self.g, self.start = state["g"], 1j * state["height"]
        self.velocity = polar(state["angle"], state["speed"])
        # How fast the ball at first gains height over the ground below it.
        self.climb = self.velocity.imag - self.velocity.real * math.tan(
            math.radians(state["slope"])
        )
        self.time = (self.climb + math.sqrt(self.climb**2 + 2 * self.g * state["height"])) / self.g
        self.landing = self.at(self.time)

    def at(self, time: float) -> complex:
        return self.start + self.velocity * time - 0.5j * self.g * time**2

    def path(self, start: float, end: float) -> list[complex]:
        return [self.at(start + (end - start) * n / 24) for n in range(25)]


@register_task
class Projectile(PhysicsTask):
    """Find how far from a tower a thrown ball lands."""

    name = "projectile"

    def try_sample(self, rng: Random, difficulty: str) -> State | None:
        state: State = {
            "speed": sample_tenths(rng, 6, 32),
            "height": sample_tenths(rng, 5, 60),
            "angle": 0 if difficulty == "easy" else rng.randint(28, 62),
            "slope": rng.randint(14, 26) if difficulty == "hard" else 0,
            "g": rng.choice(GRAVITIES),
        }
        flight = Flight(state)
        if state["slope"] and flight.climb < 0.2 * state["speed"]:
            return None
        return state if 0.3 < state["height"] / flight.landing.real < 1.1 else None

    def invariants(self, state: State) -> Any:
        return [state["speed"], state["height"], state["angle"], state["slope"]]

    def solve(self, state: State) -> float:
        return abs(Flight(state).landing)

    def build_solution(self, work: Solution, state: State) -> None:
        flight, speed, angle = Flight(state), state["speed"], state["angle"]
        start, velocity, landing = flight.start, flight.velocity, flight.landing
        work.zooms_out = True
        with work.layer() as first_view:
            # Sized by the tower alone, so that the ground's length does not leak the answer.
            _draw_ground(work, state, 1.5 * state["height"])
            _draw_launch(work, state, 0.45 * state["height"])
        _draw_problem(work, state)
        lead = work.pick(
            "Gravity changes only the vertical motion, so I treat the two directions apart.",
            "The time in the air links the steady motion across to the fall.",
        )
        reach = 0.3 * max(landing.real, state["height"])
        if angle:
            work.think(
                lead,
                f"The velocity splits into {num(speed)} × cos {angle}° "
                f"{gives(velocity.real, 'm/s')} across and {num(speed)} × sin {angle}° "
                f"{gives(velocity.imag, 'm/s')} upwards.",
            )
            tip = polar(angle, reach)
            work.arrow(start, start + tip.real, colour="blue")
            work.length(start, start + tip.real, short(velocity.real, "m/s"), -1j, "blue")
            work.arrow(start, start + 1j * tip.imag, short(velocity.imag, "m/s"), "blue")
            with work.this_frame_only():
                work.arrow(start, start + tip, f"{num(speed)} m/s")
                work.dashes(start + tip.real, start + tip, start + 1j * tip.imag)
        else:
            work.think(
                lead,
                f"With no vertical speed at first, it falls the tower's height in √(2 × "
                f"{num(state['height'])} / {flight.g}) {gives(flight.time, 's')}.",
            )
            _draw_launch(work, state, reach)
        work.erase(first_view)
        _draw_ground(work, state, 1.12 * abs(landing))
        if angle:
            (_onto_hill if state["slope"] else _over_the_top)(work, state, flight)
        work.line(*flight.path(0, flight.time), colour="purple")
        work.dot(landing, "purple", 5)
        work.label(landing, f"t = {short(flight.time, 's')}", 1 + 1j, "purple")
        work.think(
            f"All along the purple path it moves across at {num(velocity.real)} m/s, so it covers "
            f"{num(velocity.real)} × {num(flight.time)} {gives(landing.real, 'm')}."
        )
        below = -0.3j * reach
        work.dashes(landing, landing.real + below, colour="red")
        work.dimension(below, landing.real + below, short(landing.real, "m"), -1j, "red")
        work.shows_answer = not state["slope"]
        work.conclude(
            f"The red distance is horizontal. Along the hillside it makes {num(landing.real)} / "
            f"cos {state['slope']}° {gives(abs(landing), 'm')}."
            if state["slope"]
            else f"The red line runs from the tower's foot to the landing: {num(landing.real)} m."
        )


def _draw_ground(work: Solution, state: State, length: float) -> None:
    end = polar(state["slope"], length)
    if state["slope"]:
        work.line(0, end)
        work.shade([0, end, end.real], "green")
        work.dashes(0, end.real)
        work.angle(1, 0, end, f"{state['slope']}°")
    else:
        work.ground(0, end)


def _draw_launch(work: Solution, state: State, length: float) -> None:
    start, way = 1j * state["height"], polar(state["angle"], length)
    work.arrow(start, start + way, f"{num(state['speed'])} m/s")
    if state["angle"]:
        work.dashes(start, start + length)
        work.angle(start + 1, start, start + way, f"{state['angle']}°")


def _draw_problem(work: Solution, state: State) -> None:
    height = state["height"]
    width = 0.14 * height
    work.body(rectangle(-width / 2, width, height))
    work.length(0, 1j * height, f"{num(height)} m", 1)
    work.dot(1j * height, "brown", 6)
    work.question = sentences(
        f"A ball is thrown {'as shown' if state['angle'] else 'horizontally'} from the edge of a "
        "tower of the marked height.",
        "A long, straight hillside rises from its foot."
        if state["slope"]
        else "The ground is level.",
        "Ignore the air.",
        work.pick("How many metres", "At what distance in metres"),
        f"from the tower's foot does it land{', measured along the hill' * bool(state['slope'])}?",
    )


def _over_the_top(work: Solution, state: State, flight: Flight) -> None:
    rising = flight.velocity.imag / flight.g
    top = flight.at(rising)
    work.think(
        f"Gravity uses up the upward arrow in {num(flight.velocity.imag)} / {flight.g} "
        f"{gives(rising, 's')}. The ball is then at its highest, {num(state['height'])} + "
        f"{flight.g} × {num(rising)}² / 2 {gives(top.imag, 'm')} above the ground."
    )
    work.line(*flight.path(0, rising), colour="purple")
    work.dimension(top.real, top, short(top.imag, "m"), 1, "green")
    work.label(top, f"t = {short(rising, 's')}", 1 + 1j, "purple")
    falling = flight.time - rising
    work.think(
        f"Falling the green height takes √(2 × {num(top.imag)} / {flight.g}) "
        f"{gives(falling, 's')}, so the flight lasts {num(rising)} + {num(falling)} "
        f"{gives(flight.time, 's')}."
    )


def _onto_hill(work: Solution, state: State, flight: Flight) -> None:
    velocity, climb, height = flight.velocity, num(flight.climb), num(state["height"])
    work.think(
        "The ground below the ball rises as it moves across, so at first it gains on the hill at "
        f"only {num(velocity.imag)} − {num(velocity.real)} × tan {state['slope']}° "
        f"{gives(flight.climb, 'm/s')}. I mark its height h above the hill at a time t."
    )
    midway = flight.at(flight.time * 0.65)
    ground = flight.landing * midway.real / flight.landing.real
    work.line(*flight.path(0, flight.time * 0.65), colour="purple")
    work.dimension(ground, midway, "h", 1, "green")
    work.think(
        f"The green gap is h = {height} + {climb}t − {num(flight.g / 2)}t², and the ball lands "
        f"when it closes. The positive root is t = ({climb} + √({climb}² + 2 × {flight.g} × "
        f"{height})) / {flight.g} {gives(flight.time, 's')}."
    )
