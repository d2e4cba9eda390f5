"""An independent STRIPS model of the rules: each action's preconditions, deletes and adds."""

import re

DOORS = {"fridge", "cupboard", "cabinet", "locker", "pantry", "showcase", "wardrobe"}


def facts_at(state, moment):
    facts = {("shut", place) for place in state["places"] if place.split()[0] in DOORS}
    for thing in state["things"]:
        place, condition = thing[moment]
        facts |= {("in", thing["name"], place), (condition, thing["name"])}
    return {fact for fact in facts if fact[0] != "plain"}


def apply(facts, here, verb, name):
    """The facts after an action of the hand, or None if it is illegal."""
    load = [fact[2] for fact in facts if fact[0] == "in"]
    free, reachable = "hand" not in load, ("shut", here) not in facts
    holding, dirty = ("in", name, "hand") in facts, ("dirty", name) in facts
    at_door = free and name == here and here.split()[0] in DOORS
    room = here not in (None, "sink", "stove") and load.count(here) < 2
    carried, standing = ("in", name, "hand"), ("in", name, here)
    legal, removed, added = {
        "pick_up": (free and reachable and standing in facts, standing, carried),
        "put_down": (holding and reachable and room, carried, standing),
        "open": (at_door and not reachable, ("shut", name), None),
        "close": (at_door and reachable, None, ("shut", name)),
        "clean": (holding and here == "sink", ("dirty", name), None),
        "heat": (holding and here == "stove" and not dirty, ("cold", name), ("hot", name)),
        "cool": (
            holding and here == "fridge" and reachable and not dirty,
            ("hot", name),
            ("cold", name),
        ),
    }[verb]
    return (facts | {added}) - {removed, None} if legal else None


def run(state, answer):
    """The facts that a plan leaves, or None if a step is illegal."""
    facts, here = facts_at(state, "start"), None
    for verb, name in re.findall(r"(\w+)\((.*?)\)", answer):
        if verb == "go_to" and name in state["places"]:
            here = name
        elif verb == "go_to" or (facts := apply(facts, here, verb, name)) is None:
            return None
    return facts


def fetch_and_place(state, answer):
    return run(state, answer) == facts_at(state, "goal")


put_away = treat_and_place = fetch_and_place
