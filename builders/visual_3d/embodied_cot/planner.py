"""A greedy planner. For each errand it opens the doors, carries the thing, and shuts the doors."""

from dataclasses import dataclass

from zebra_cot.builders.task import SamplingError, State
from zebra_cot.builders.visual_3d.embodied_cot.world import (
    CONTAINERS,
    STATIONS,
    Goal,
    Status,
    World,
    goal_of,
)
from zebra_cot.scoring.answer_types.plans import Action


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
    for errand in errands:
        if world.has_room(errand.destination):
            return errand
    for spare in world.places:
        if spare not in CONTAINERS and world.has_room(spare):
            return Errand(errands[0].thing, errands[0].source, spare, detour=True)
    raise SamplingError("Every surface is full, so nothing can be set aside.")
