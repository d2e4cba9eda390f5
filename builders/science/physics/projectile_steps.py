"""The steps of `projectile`, one for each flight."""

import math
from dataclasses import dataclass
from itertools import pairwise

from zebra_cot.builders import State
from zebra_cot.builders.drawing.plane import polar, rectangle
from zebra_cot.builders.science.diagram import fit
from zebra_cot.builders.science.physics.arithmetic import Term, Working, num, term, total
from zebra_cot.builders.science.physics.bench import Bench, Focus, Found
from zebra_cot.builders.science.physics.panels import VectorSum
from zebra_cot.builders.science.solution import Annotation

# No flight rises by more than this many metres, so the sketch can leave room for all of them.
HEADROOM = 10


@dataclass(frozen=True)
class _Flight(Annotation[Bench]):
    """A flight that starts with the `climb` over the surface, and `drop` above it.

    Over a hillside, heights are measured from the hillside, which makes it look level.
    """

    number: int
    climb: Term
    drop: Term
    g: float

    @property
    def labels(self) -> tuple[str, str]:
        way = "up" if self.climb.value >= 0 else "down"
        return f"u = {num(abs(self.climb.value))} m/s {way}", f"d = {self.drop} m"

    def curve(self) -> list[complex]:
        """Its x runs from 0 to 1, and its y is in metres from the start."""
        u, g = self.climb.value, self.g
        time = (u + math.sqrt(u**2 + 2 * g * self.drop.value)) / g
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
        diagram.label(start - 4, self.labels[0], -1, "green")
        diagram.arrow(end + 44j + 12, end + 12, colour="red")
        diagram.label(end + 44j + 12, "v", 1j, "red")
        corner = complex(end.real + 60, start.imag)
        diagram.dashes(start, corner)
        diagram.dimension(corner, end + 60, self.labels[1], 1)

    def words(self) -> str:
        return (
            f"Flight {self.number} starts with {self.labels[0]}, and lands with v downwards after "
            f"a net drop of {self.labels[1]}."
        )


@dataclass(frozen=True)
class _Trail(Annotation[Bench]):
    """A flight in the sketch, from the middle of one column to that of the next."""

    flight: _Flight
    start: float
    top: float

    def draw(self, diagram: Bench) -> None:
        path = [
            complex(
                diagram.x(self.flight.number - 1 + at.real),
                sketch_y(diagram, self.start + at.imag, self.top),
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
    heights, g = start_heights(state), state["g"]
    across, climb = _launch(work, state)
    times = []
    for n, (height, level) in enumerate(pairwise([*heights, 0]), 1):
        is_last = n == len(heights)
        if on_hill := is_last and state["slope"]:
            slope = state["slope"]
            tangent = Term(math.tan(math.radians(slope)), f"tan {slope}°", 0)
            rising = across * work.calculate("Here", tangent)
            rise = work.calculate(
                f"Under the ball, the hillside rises at vx tan {slope}°", rising, "m/s"
            )
            climb = work.calculate(
                "Measured from the hillside, the upward speed is", climb - rise, "m/s"
            )
        if on_hill:
            work.say(
                f"I draw flight {n} with heights taken from the hillside, so that looks level."
            )
        else:
            work.say_one(f"I draw flight {n}.", f"I sketch flight {n}, to see how far it drops.")
        flight = _Flight(n, climb, term(round(height - level, 1)), g)
        if not on_hill:
            work.keep(_Trail(flight, height, max(heights) + HEADROOM))
        work.show(Focus(n), flight)
        work.say_once("Vertically the acceleration is g, so v² = u² + 2gd.")
        fall = term(2) * g * flight.drop
        squared = work.calculate(
            "This time v²", climb.squared() + fall if climb.value else fall, "m²/s²"
        )
        arrival = work.calculate("So v", squared.root(), "m/s")
        formula, change = (
            ("(v + u)", arrival + climb)
            if climb.value > 0
            else ("(v − u)", arrival - -climb.value)
            if climb.value
            else ("v", arrival)
        )
        lead = f"The flight takes t = {formula} / g"
        if state["asked"] == "time" and len(heights) == 1:
            work.finish(lead, change / g, "s")
            return
        times.append(work.calculate(lead, change / g, "s"))
        if not is_last:
            rebound = term(state["bounces"][n - 1][1]) * arrival
            climb = work.calculate("It bounces up with ev", rebound, "m/s")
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
    parts = (f"vx = V cos {degrees}°", velocity.real), (f"u = V sin {degrees}°", 1j * velocity.imag)
    work.show(Focus(0), VectorSum("velocity", *parts, f"V = {speed} m/s"))
    sine, cosine = work.sine_and_cosine(degrees)
    across = work.calculate("So vx", speed * cosine, "m/s")
    way = "Upwards" if state["angle"] > 0 else "Downwards"
    vertical = work.calculate(f"{way}, u", speed * sine, "m/s")
    work.keep(Found(0, "for the throw", (f"vx = {across}",)))
    return across, term(math.copysign(vertical.value, state["angle"]))
