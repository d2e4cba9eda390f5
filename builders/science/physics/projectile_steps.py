"""The steps of `projectile`, one for each flight."""

import math
from dataclasses import dataclass
from itertools import pairwise

from zebra_cot.builders import State
from zebra_cot.builders.drawing.plane import polar, rectangle
from zebra_cot.builders.science.diagram import fit
from zebra_cot.builders.science.physics.arithmetic import Term, Working, term, total
from zebra_cot.builders.science.physics.bench import Bench, Focus, Found
from zebra_cot.builders.science.physics.panels import VectorSum
from zebra_cot.builders.science.solution import Annotation

# No flight rises by more than this many metres, so the sketch can leave room for all of them.
HEADROOM = 10


@dataclass(frozen=True)
class _Flight(Annotation[Bench]):
    """A flight that starts with the upward speed `climb`, and goes from one height to another.

    Over a hillside, heights are measured from the hillside, which makes it look level.
    """

    number: int
    climb: Term
    heights: tuple[Term, Term]
    g: float

    def curve(self) -> list[complex]:
        """Its x runs from 0 to 1, and its y is in metres from the start."""
        u, g = self.climb.value, self.g
        time = (u + math.sqrt(u**2 + 2 * g * (self.heights[0] - self.heights[1]).value)) / g
        return [complex(n / 16, (u - g * time * n / 32) * time * n / 16) for n in range(17)]

    def draw(self, diagram: Bench) -> None:
        curve = self.curve()
        rise = max(at.imag for at in curve) - min(at.imag for at in curve)
        curve = [complex(at.real * 1.3, at.imag / rise) for at in curve]
        room = diagram.reach * (2.4 + 1.5j)
        start, *_, end = path = [*map(fit(curve, diagram.middle, room), curve)]
        diagram.line(*path, colour="blue", width=3)
        diagram.body(rectangle(end - 8j, 90, 8))
        diagram.dot(start, "blue", 6)
        if self.climb.value:
            diagram.arrow(start, start + 1j * math.copysign(44, self.climb.value), colour="green")
        diagram.label(start - 4, f"u = {self.climb} m/s", -1, "green")
        diagram.arrow(end + 44j + 12, end + 12, colour="red")
        diagram.label(end + 44j + 12, "v", 1j, "red")
        corner = complex(end.real + 60, start.imag)
        diagram.dashes(start, corner)
        diagram.dimension(corner, end + 60, "d", -1)
        for at, height in zip((corner, end + 60), self.heights, strict=True):
            diagram.label(at + 5, f"{height} m", 1)

    def words(self) -> str:
        return (
            f"Flight {self.number} starts at a height of {self.heights[0]} m with u = {self.climb} "
            f"m/s, and lands at {self.heights[1]} m with a downward speed v, after a net drop d."
        )


@dataclass(frozen=True)
class _Trail(Annotation[Bench]):
    """A flight in the sketch, from the middle of one column to that of the next."""

    flight: _Flight
    top: float

    def draw(self, diagram: Bench) -> None:
        path = [
            complex(
                diagram.x(self.flight.number - 1 + at.real),
                sketch_y(diagram, self.flight.heights[0].value + at.imag, self.top),
            )
            for at in self.flight.curve()
        ]
        diagram.line(*path, colour="blue")

    def words(self) -> str:
        return ""


def sketch_y(bench: Bench, height: float, top: float) -> float:
    return bench.floor + (bench.ceiling - bench.floor) * height / top


def start_heights(state: State) -> list[float]:
    """Where each flight starts."""
    return [state["height"], *(height for height, _ in state.get("bounces", ()))]


def follow_ball(work: Working, state: State) -> None:
    heights, g, slope = start_heights(state), state["g"], state["slope"]
    across, climb = _launch(work, state)
    times = []
    for n, (height, level) in enumerate(pairwise([*heights, 0]), 1):
        is_last = n == len(heights)
        if on_hill := is_last and slope:
            (tangent,) = work.trig(slope, "tan")
            lead = f"Under the ball, the hillside rises at vx tan {slope}°"
            rise = work.calculate(lead, across * tangent, "m/s")
            climb = work.calculate("Measured from the hillside, u", climb - rise, "m/s")
            work.say(f"I draw flight {n} with heights from the hillside, which then looks level.")
        else:
            work.say_one(f"I draw flight {n}.", f"I sketch flight {n}, to see how far it drops.")
        flight = _Flight(n, climb, (term(height), term(level)), g)
        if not on_hill:
            work.keep(_Trail(flight, max(heights) + HEADROOM))
        work.show(Focus(n), flight)
        arrival = _landing_speed(work, flight)
        work.say_once("Gravity takes the upward velocity from u to −v, a change of gt.")
        change = arrival + climb if climb.value else arrival
        lead = f"The flight takes t = {'(v + u)' if climb.value else 'v'} / g"
        if state["asked"] == "time" and len(heights) == 1:
            work.finish(lead, change / g, "s")
            return
        times.append(work.calculate(lead, change / g, "s"))
        if not is_last:
            rebound = term(state["bounces"][n - 1][1]) * arrival
            climb = work.calculate("It bounces up with u = ev", rebound, "m/s")
            work.keep(Found(n, f"at platform {n}", (f"t = {times[-1]} s", f"u = {climb}")))
    if state["asked"] == "time":
        work.finish("In all, the time is", total(times), "s")
        return
    time = work.calculate("In all, the time is", total(times), "s") if times[1:] else times[0]
    lead = "Nothing changes vx, so the horizontal distance is"
    if not state["slope"]:
        work.finish(lead, across * time, "m")
        return
    x = work.calculate(lead, across * time, "m")
    y = work.calculate("In the last flight the hillside rose to", rise * times[-1], "m")
    work.finish("By Pythagoras, the distance is", (x.squared() + y.squared()).root(), "m")


def _landing_speed(work: Working, flight: _Flight) -> Term:
    (start, end), climb = flight.heights, flight.climb
    drop = work.calculate("The drop is d", start - end if end.value else start, "m")
    work.say_once("Vertically the acceleration is g, so v² = u² + 2gd.")
    fall = term(2) * flight.g * drop
    squared = work.calculate("Then v²", climb.squared() + fall if climb.value else fall, "m²/s²")
    return work.calculate("So v", squared.root(), "m/s")


def _launch(work: Working, state: State) -> tuple[Term, Term]:
    """The horizontal and upward components of the throw."""
    speed, degrees = term(state["speed"]), abs(state["angle"])
    work.say_one(
        "Horizontal and vertical motion are independent.",
        "Gravity changes only the vertical part of the velocity.",
    )
    if not degrees:
        work.say(f"The throw is level, so vx = {speed} m/s, and the vertical speed u starts at 0.")
        return speed, term(0)
    work.say("I split the throw into those two directions.")
    velocity = polar(state["angle"], speed.value)
    sign = "−" * (state["angle"] < 0)
    across_part = f"vx = V cos {degrees}°", velocity.real
    upward_part = f"u = {sign}V sin {degrees}°", 1j * velocity.imag
    work.show(Focus(0), VectorSum("velocity", across_part, upward_part, f"V = {speed} m/s"))
    sine, cosine = work.trig(degrees, "sin", "cos")
    across = work.calculate("So vx", speed * cosine, "m/s")
    signed = term(math.copysign(speed.value, state["angle"]))
    climb = work.calculate("With up as positive, u", signed * sine, "m/s")
    work.keep(Found(0, "for the throw", (f"vx = {across}",)))
    return across, climb
