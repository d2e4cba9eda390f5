"""The steps of `pendulum`, which follow the bob's energy."""

import math
from dataclasses import dataclass

from zebra_cot.builders import State
from zebra_cot.builders.drawing.plane import arc, polar
from zebra_cot.builders.science.physics.arithmetic import Term, Working, term
from zebra_cot.builders.science.physics.bench import Bench, Focus, Found
from zebra_cot.builders.science.physics.panels import (
    Bars,
    Force,
    FreeBody,
    Impact,
    Mover,
    weight_force,
)
from zebra_cot.builders.science.solution import Annotation


@dataclass(frozen=True)
class _Swing(Annotation[Bench]):
    """The string at `degrees` to the right, about a peg at the fraction `peg` of its length."""

    degrees: float
    angle: str
    peg: float
    radius: str
    height: str

    def draw(self, diagram: Bench) -> None:
        length, way = 2 * diagram.reach + 10, math.copysign(1, self.degrees)
        pivot = diagram.middle + 0.5j * length - way * 0.3 * length
        centre, bottom = pivot - 1j * length * self.peg, pivot - 1j * length
        path = arc(centre, bottom, self.degrees)
        level = complex(centre.real, path[-1].imag)
        diagram.shade([centre, level, path[-1]], "green")
        diagram.line(pivot, centre + 0.01, path[-1])
        diagram.dashes(*path)
        diagram.dashes(level, path[-1])
        diagram.dot(centre, radius=4)
        diagram.dot(path[-1], "blue", 10)
        diagram.line(centre, level, colour="green", width=4)
        diagram.line(level, bottom, colour="red", width=4)
        diagram.angle(bottom, centre, path[-1], self.angle)
        diagram.length(centre, path[-1], self.radius, way + 1j)
        diagram.length(centre, level, f"{self.radius[0]} cos {self.angle}", -way, "green")
        diagram.length(level, bottom, self.height, -way, "red")

    def words(self) -> str:
        return (
            f"The string, of length {self.radius}, is at {self.angle} to the vertical. The bob is "
            f"{self.radius[0]} cos {self.angle} below the {'peg' if self.peg else 'pivot'} and "
            f"{self.height} above the lowest point."
        )


def follow_bob(work: Working, state: State) -> None:
    length, mass, g = term(state["length"]), term(state["mass"]), state["g"]
    work.say_one(
        "The string does no work, so I follow the bob's energy. I draw how high it starts.",
        "Energy links the release to P, so I begin by drawing the height of the release.",
    )
    release = state["release"]
    work.show(Focus(0), _Swing(-release, f"{release}°", 0, f"L = {length} m", "h"))
    (cosine,) = work.trig(release, "cos")
    drop = length * (term(1) - cosine)
    height = work.calculate(f"So h = L(1 − cos {release}°)", drop, "m")
    energy = work.calculate("It starts at rest, so its energy is E = mgh", mass * g * height, "J")
    work.keep(Found(0, "at the release", (f"E = {energy} J",)))
    for n, (kind, size) in enumerate(state["events"], 1):
        mass, energy = _event(work, state, n, mass, energy, kind, term(size))
        work.keep(Found(n, f"after event {n}", (f"{mass} kg", f"E = {energy} J")))
    _at_p(work, state, mass, energy)


def _event(
    work: Working, state: State, n: int, mass: Term, energy: Term, kind: str, size: Term
) -> tuple[Term, Term]:
    length, g = term(state["length"]), state["g"]
    if kind == "peg":
        radius = work.calculate(f"Round peg {n} the radius is r", length - size, "m")
        work.say("I draw the bob at its highest there.")
        degrees = math.degrees(math.acos(1 - energy.value / (mass.value * g * radius.value)))
        work.show(Focus(n), _Swing(degrees, "θ", size.value / length.value, f"r = {radius} m", "h"))
        work.say_once(
            "There E = mgr(1 − cos θ). With the whole string at the same θ, it is mgL(1 − cos θ)."
        )
        return mass, work.calculate("The new energy is EL / r", energy * length / radius, "J")
    if kind == "clay":
        whole = work.calculate("With the clay, the mass is M", mass + size, "kg")
        work.say("I sketch that impact.")
        bob = Mover(f"the bob ({mass} kg)", "momentum p", 1, "blue")
        clay = Mover(f"the clay ({size} kg)", "at rest", 0, "brown")
        work.show(
            Focus(n),
            Impact((bob, clay), (Mover(f"the pair ({whole} kg)", "momentum p", 1, "purple"),)),
        )
        work.say_once(
            "The impact keeps the momentum p but not the energy. At the lowest point "
            "E = p² / (2m), so p² = 2mE."
        )
        lead = "The new energy is p² / (2M) = Em / M"
        return whole, work.calculate(lead, energy * mass / whole, "J")
    work.say_one(
        f"I compare the energy before and after the {kind}.", f"I draw bars for the {kind}."
    )
    old, change = (f"{energy} J", energy.value), (f"{size} J", size.value)
    after = energy + size if kind == "push" else energy - size
    new = "the new E", after.value
    bars = (
        (("going in", (old, change)), ("coming out", (new,)))
        if kind == "push"
        else (("going in", (old,)), ("coming out", (new, change)))
    )
    work.show(Focus(n), Bars("energy", bars))
    return mass, work.calculate("As much energy comes out as goes in, so the new E", after, "J")


def _at_p(work: Working, state: State, mass: Term, energy: Term) -> None:
    radius, g, angle = term(state["length"]), state["g"], state["angle"]
    column = len(state["events"]) + 1
    if state["peg"]:
        radius = work.calculate("Round the peg at P, the radius is r", radius - state["peg"], "m")
    work.say_one("I draw the bob at P.", "Now I need the height of P, so I draw it.")
    symbol = "r" if state["peg"] else "L"
    swing = _Swing(
        angle, f"{angle}°", state["peg"] / state["length"], f"{symbol} = {radius} m", "y"
    )
    work.show(Focus(column), swing)
    (cosine,) = work.trig(angle, "cos")
    height = work.calculate(f"So y = {symbol}(1 − cos {angle}°)", radius * (term(1) - cosine), "m")
    kinetic = work.calculate(
        "Its kinetic energy at P is K = E − mgy", energy - mass * g * height, "J"
    )
    squared = work.calculate("Then v² = 2K / m", term(2) * kinetic / mass, "m²/s²")
    if state["asked"] == "speed":
        work.finish("So v", squared.root(), "m/s")
        return
    work.keep(Found(column, "at P", (f"v² = {squared}",)))
    work.say("For the tension, I draw the forces at P.")
    pull = Force("the tension T", polar(angle + 90, 1.1), "along the string", "orange")
    work.show(Focus(column), FreeBody("the bob", angle, (weight_force(1, angle), pull), False))
    work.say(f"Towards the centre, T − W cos {angle}° = mv² / {symbol}, with W = mg.")
    work.finish("So T", mass * (term(g) * cosine + squared / radius), "N")
