"""A current in a network, by merging resistors a pair at a time and then working back."""

from itertools import pairwise
from random import Random
from typing import Any

from zebra_cot.builders import State, register_task
from zebra_cot.builders.science.diagram import STEP_COLOURS
from zebra_cot.builders.science.physics.base import PhysicsTask
from zebra_cot.builders.science.physics.circuits import Schematic, Subcircuit, network, random_tree
from zebra_cot.builders.science.physics.formatting import gives, num, short
from zebra_cot.builders.science.solution import Solution

RESISTORS = {"easy": 3, "medium": 5, "hard": 6}
MAX_SPAN = 3


def _chain(state: State, whole: Subcircuit) -> list[Subcircuit]:
    """From the whole network down to the part whose current is asked for."""
    return [whole] if state["asked"] is None else whole.chains()[state["asked"]]


def _currents(volts: int, chain: list[Subcircuit]) -> list[float]:
    currents = [volts / chain[0].ohms]
    for outer, inner in pairwise(chain):
        currents.append(currents[-1] * (outer.ohms / inner.ohms if outer.kind == "parallel" else 1))
    return currents


@register_task
class ResistorNetwork(PhysicsTask):
    """Find a current in a network of resistors in series and in parallel."""

    name = "resistor_network"

    def try_sample(self, rng: Random, difficulty: str) -> State | None:
        count = RESISTORS[difficulty]
        state: State = {
            "network": random_tree(rng, count),
            "volts": rng.randint(6, 60),
            "asked": rng.randrange(count) if difficulty == "hard" else None,
        }
        whole = network(state["network"])
        chain = _chain(state, whole)
        is_mixed = len({pair.kind for pair in whole.pairs()}) == 2
        # A resistor that takes the battery's whole current or voltage needs no working back.
        kinds = [part.kind for part in chain[:-1]]
        is_nested = not kinds or (kinds[-1] == "parallel" and "series" in kinds and len(kinds) < 4)
        fits = max(whole.width, whole.height) <= MAX_SPAN + (count == 6)
        return state if is_mixed and is_nested and fits else None

    def invariants(self, state: State) -> Any:
        """The resistances that count: a branch across the battery does not affect the others."""
        chain = _chain(state, network(state["network"]))
        branch = next((part for part in chain if part.kind == "series"), chain[0])
        return sorted(resistor.ohms for *_, resistor in branch.chains())

    def solve(self, state: State) -> float:
        return _currents(state["volts"], _chain(state, network(state["network"])))[-1]

    def build_solution(self, work: Solution, state: State) -> None:
        whole, volts = network(state["network"]), state["volts"]
        chain, pairs = _chain(state, whole), list(whole.pairs())
        currents, is_inner = _currents(volts, chain), len(chain) > 1

        def draw(
            merged: list[Subcircuit], colours: dict[Subcircuit, str], notes: dict[Subcircuit, str]
        ) -> None:
            with work.this_frame_only():
                Schematic(work, merged, colours, notes).circuit(whole, volts)

        draw([], {chain[-1]: "red"} if is_inner else {}, {})
        asked = (
            f"the current through {'the red resistor' if is_inner else 'the battery'}, in amperes"
        )
        work.question = "The battery and the wires have no resistance. " + work.pick(
            f"Find {asked}.", f"What is {asked}?"
        )
        lead = work.pick(
            "The battery's current depends on the total resistance, so I merge resistors in pairs.",
            "I simplify the network from the inside out, until one resistor is left.",
        )
        for n, pair in enumerate(pairs):
            work.think(lead, _describe_merge(pair))
            colour = STEP_COLOURS[n % len(STEP_COLOURS)]
            draw(pairs[: n + 1], {pair: colour}, {})
            lead = work.pick(
                f"The {colour} resistor now stands for both.", f"That pair is now one, in {colour}."
            )
        lead += f" It is all that is left, so the battery drives {volts} / {num(whole.ohms)} "
        lead += f"{gives(currents[0], 'A')}."
        if not is_inner:
            work.conclude(lead)
            return
        for n, (outer, inner) in enumerate(pairwise(chain)):
            work.think(lead, _describe_split(outer, inner, currents[n], currents[n + 1]))
            merged = [pair for pair in pairs if pair not in chain[: n + 1]]
            draw(merged, {inner: "red"}, {inner: short(currents[n + 1], "A")})
            lead = "The resistor asked about is still inside the red one."
        work.shows_answer = True
        work.conclude(f"The red resistor is now the one asked about, with {num(currents[-1])} A.")


def _describe_merge(pair: Subcircuit) -> str:
    a, b = (num(part.ohms) for part in pair.parts)
    if pair.kind == "series":
        return (
            f"One current runs through the {a} Ω and the {b} Ω, so they are in series: {a} + {b} "
            f"{gives(pair.ohms, 'Ω')}."
        )
    return (
        f"The {a} Ω and the {b} Ω join the same two points, so they are in parallel: {a} × {b} / "
        f"({a} + {b}) {gives(pair.ohms, 'Ω')}."
    )


def _describe_split(outer: Subcircuit, inner: Subcircuit, before: float, after: float) -> str:
    opening = f"I open the {num(outer.ohms)} Ω up again."
    if outer.kind == "series":
        return f"{opening} In series, its {num(inner.ohms)} Ω part carries the same {num(after)} A."
    return (
        f"{opening} In parallel, its {num(inner.ohms)} Ω branch has the same voltage, and carries "
        f"{num(before)} × {num(outer.ohms)} / {num(inner.ohms)} {gives(after, 'A')}."
    )
