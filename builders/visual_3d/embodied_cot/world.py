"""The rules of a room: each action's preconditions and effects."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from zebra_cot.builders.task import State
from zebra_cot.scoring.answer_types.plans import Action, parse_plan

CAPACITY = 2
CUPBOARDS = ("cabinet", "cupboard", "locker", "pantry", "showcase", "wardrobe")
CONTAINERS = frozenset({"fridge", *CUPBOARDS})
HOLDS_NOTHING = frozenset({"sink", "stove"})
# Where each treatment is done, and the condition that it leaves.
STATIONS = {"clean": "sink", "heat": "stove", "cool": "fridge"}
RESULTS = {"clean": "plain", "heat": "hot", "cool": "cold"}
VOCABULARY = dict.fromkeys(["go_to", "pick_up", "put_down", "open", "close", *STATIONS], 1)
HAND, DOORWAY = "hand", "doorway"


def kind_of(place: str) -> str:
    """A large room may have a "desk" and a "desk 2"."""
    return place.partition(" ")[0]


def has_doors(place: str) -> bool:
    return kind_of(place) in CONTAINERS


class Status(NamedTuple):
    """`condition` is plain, dirty, hot or cold."""

    place: str
    condition: str


Goal = dict[str, Status]


def goal_of(state: State) -> Goal:
    return {thing["name"]: Status(*thing["goal"]) for thing in state["things"]}


@dataclass(frozen=True)
class World:
    """`sides` puts each thing on the left (0) or right (1) of its place, for pictures only."""

    places: tuple[str, ...]
    things: dict[str, Status]
    sides: dict[str, int]
    at: str = DOORWAY
    opened: frozenset[str] = frozenset()

    @classmethod
    def at_start(cls, state: State) -> Self:
        """The things are in the order of their places, which is the order that a plan tries."""
        places = tuple(state["places"])
        found = sorted(state["things"], key=lambda x: (places.index(x["start"][0]), x["side"]))
        things = {thing["name"]: Status(*thing["start"]) for thing in found}
        sides = {thing["name"]: thing["side"] for thing in state["things"]}
        return cls(places, things, sides)

    @property
    def held(self) -> str | None:
        return next(iter(self.contents(HAND)), None)

    def contents(self, place: str) -> list[str]:
        return [name for name, status in self.things.items() if status.place == place]

    def has_room(self, place: str) -> bool:
        return place not in HOLDS_NOTHING and len(self.contents(place)) < CAPACITY

    def is_shut(self, place: str) -> bool:
        return has_doors(place) and place not in self.opened

    def allows(self, action: Action) -> bool:
        verb, (target,) = action
        if verb == "go_to":
            return target in self.places
        if verb in ("open", "close"):
            within_reach = target == self.at and has_doors(target) and self.held is None
            return within_reach and self.is_shut(target) == (verb == "open")
        if self.at == DOORWAY or self.is_shut(self.at):
            return False
        if verb == "pick_up":
            return self.held is None and target in self.contents(self.at)
        if target != self.held:
            return False
        if verb == "put_down":
            return self.has_room(self.at)
        is_dirty = self.things[target].condition == "dirty"
        return self.at == STATIONS[verb] and (verb == "clean" or not is_dirty)

    def after(self, action: Action) -> Self:
        """The world after an allowed action."""
        verb, (target,) = action
        if verb == "go_to":
            return replace(self, at=target)
        if verb in ("open", "close"):
            return replace(self, opened=self.opened ^ {target})
        place, condition = self.things[target]
        sides = self.sides
        if verb == "pick_up":
            place = HAND
        elif verb == "put_down":
            place = self.at
            left_is_taken = any(sides[other] == 0 for other in self.contents(place))
            sides = {**sides, target: int(left_is_taken)}
        elif verb != "clean" or condition == "dirty":
            condition = RESULTS[verb]
        return replace(self, things={**self.things, target: Status(place, condition)}, sides=sides)


def reaches_goal(state: State, answer: str) -> bool:
    """Whether every action of a written plan is legal, and the final state is the goal."""
    world = World.at_start(state)
    for action in parse_plan(answer, VOCABULARY) or ():
        if not world.allows(action):
            return False
        world = world.after(action)
    return world.things == goal_of(state) and not world.opened
