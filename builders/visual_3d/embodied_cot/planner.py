"""A greedy planner. For each errand it opens the doors, carries the thing, and shuts the doors."""

from dataclasses import dataclass

from zebra_cot.builders.task import SamplingError, State
from zebra_cot.builders.visual_3d.embodied_cot.world import (
    STATIONS,
    Goal,
    Status,
    World,
    goal_of,
    has_doors,
)
from zebra_cot.scoring.answer_types.plans import Action


class NoSpareRoomError(SamplingError):
    """The greedy planner met a deadlock that it cannot break."""


@dataclass(frozen=True)
class Errand:
    """One trip with one thing. A `detour` parks it on a spare place, to break a deadlock."""

    thing: str
    source: str
    destination: str
    treatments: tuple[str, ...] = ()
    detour: bool = False

    @property
    def stops(self) -> list[str]:
        return [self.source, *(STATIONS[verb] for verb in self.treatments), self.destination]

    def can_end(self, world: World) -> bool:
        return self.source == self.destination or world.has_room(self.destination)


@dataclass(frozen=True)
class PlanStep:
    """One action of the hand, after the walk to it if one is needed."""

    verb: str
    target: str
    errand: Errand
    before: World
    after: World

    @property
    def actions(self) -> list[Action]:
        walk = [] if self.before.at == self.after.at else [Action("go_to", (self.after.at,))]
        return [*walk, Action(self.verb, (self.target,))]


def errands_left(world: World, goal: Goal) -> list[Errand]:
    return [
        Errand(name, status.place, goal[name].place, _treatments(status, goal[name]))
        for name, status in world.things.items()
        if status != goal[name]
    ]


def plan(state: State) -> list[PlanStep]:
    world, goal = World.at_start(state), goal_of(state)
    steps: list[PlanStep] = []

    def do(verb: str, target: str, place: str, errand: Errand) -> None:
        nonlocal world
        before = world
        world = world.after(Action("go_to", (place,))).after(Action(verb, (target,)))
        steps.append(PlanStep(verb, target, errand, before, world))

    # No thing is carried more than twice.
    for _ in range(2 * len(goal)):
        if not (errands := errands_left(world, goal)):
            break
        errand = _next_errand(world, errands)
        # Open the source last, so that the thing can be picked up without another walk.
        for place in reversed(dict.fromkeys(errand.stops)):
            if world.is_shut(place):
                do("open", place, place, errand)
        verbs = ["pick_up", *errand.treatments, "put_down"]
        for verb, place in zip(verbs, errand.stops, strict=True):
            do(verb, errand.thing, place, errand)
        needed = {place for later in errands_left(world, goal) for place in later.stops}
        for place in sorted(world.opened - needed, key=lambda door: (door != world.at, door)):
            do("close", place, place, errand)
    return steps


def _treatments(now: Status, wanted: Status) -> tuple[str, ...]:
    if now.condition == wanted.condition:
        return ()
    washing = ("clean",) if now.condition == "dirty" else ()
    return washing + {"hot": ("heat",), "cold": ("cool",)}.get(wanted.condition, ())


def _next_errand(world: World, errands: list[Errand]) -> Errand:
    """One that starts where the agent stands, or else the first that can be finished."""
    if ready := [errand for errand in errands if errand.can_end(world)]:
        return next((errand for errand in ready if errand.source == world.at), ready[0])
    ring = deadlock(errands)
    for spare in world.places:
        if not has_doors(spare) and world.has_room(spare):
            return Errand(ring[0].thing, ring[0].source, spare, detour=True)
    raise NoSpareRoomError("Every surface is full, so nothing can be set aside.")


def deadlock(errands: list[Errand]) -> list[Errand]:
    """The cycle that is reached from the first errand, when every destination is full.

    A full destination always holds a thing that must leave, or the goal would overfill it.
    """
    chain = [errands[0]]
    for _ in errands:
        blocker = next(other for other in errands if other.source == chain[-1].destination)
        if blocker in chain:
            break
        chain.append(blocker)
    return chain[chain.index(blocker) :]
