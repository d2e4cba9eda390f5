"""The operations on a scene: what each one does, and how the question words it."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import State
from zebra_cot.builders.visual_3d.multi_hop_counting.things import Thing, amount, members, noun

Operation = dict[str, Any]
KINDS = ("remove", "remove_end", "add", "add_for_each", "paint", "swap")


@dataclass(frozen=True)
class Edit:
    """An applied operation. `picked` are the objects that it selects, as they were before it."""

    operation: Operation
    before: list[Thing]
    picked: list[Thing]
    after: list[Thing]

    @property
    def removed(self) -> list[Thing]:
        return self.picked if self.operation["kind"].startswith("remove") else []

    @property
    def new(self) -> list[Thing]:
        """The objects that were added or changed."""
        return [thing for thing in self.after if thing not in self.before]


def initial(state: State) -> list[Thing]:
    return [Thing(colour, shape, slot) for slot, (colour, shape) in enumerate(state["objects"])]


def changes(state: State) -> list[Edit]:
    history: list[Edit] = []
    things, used = initial(state), len(state["objects"])
    for operation in state["operations"]:
        history.append(apply(operation, things, state["places"], used))
        used += max(0, len(history[-1].after) - len(things))
        things = history[-1].after
    return history


def apply(
    operation: Operation, things: list[Thing], places: Sequence[Sequence[float]], used: int
) -> Edit:
    """Apply an operation. New objects take the slots from `used` onwards."""
    kind, picked = operation["kind"], members(things, operation.get("group", ""))
    if kind == "remove_end":
        picked.sort(key=lambda thing: places[thing.slot][0], reverse=operation["end"] == "right")
        picked = picked[: operation["count"]]
    if kind in ("remove", "remove_end"):
        after = [thing for thing in things if thing not in picked]
    elif kind in ("add", "add_for_each"):
        added = range(used, used + operation.get("count", len(picked)))
        after = [*things, *(Thing(operation["colour"], operation["shape"], n) for n in added)]
    elif kind == "paint":
        after = [t._replace(colour=operation["colour"]) if t in picked else t for t in things]
    else:
        after = [t._replace(shape=operation["shape"]) if t in picked else t for t in things]
    return Edit(operation, things, picked, after)


def random_operation(
    rng: Random, kind: str, things: Sequence[Thing], colours: Sequence[str], shapes: Sequence[str]
) -> Operation:
    example = rng.choice(things)
    group = rng.choice([example.colour, example.shape])
    colour, shape = rng.choice(colours), rng.choice(shapes)
    details: dict[str, Operation] = {
        "remove": {"group": group},
        "remove_end": {
            "group": group,
            "end": rng.choice(["left", "right"]),
            "count": rng.randint(1, 2),
        },
        "add": {"colour": colour, "shape": shape, "count": rng.randint(1, 3)},
        "add_for_each": {"group": group, "colour": colour, "shape": shape},
        "paint": {"group": group, "colour": colour},
        "swap": {"group": group, "shape": shape},
    }
    return {"kind": kind, **details[kind]}


def is_unambiguous(change: Edit, originals: int, across: Sequence[Sequence[float]]) -> bool:
    """Whether the operation has an effect, and the question's picture determines that effect.

    `across` holds each slot's x position in several views, in units of the smallest clearly visible
    gap.
    """
    operation = change.operation
    if operation["kind"] in ("paint", "swap"):
        return len(change.new) == len(change.picked)
    if operation["kind"] != "remove_end":
        return True
    group = members(change.before, operation["group"])
    # The question does not say where added things stand.
    if len(group) <= operation["count"] or any(thing.slot >= originals for thing in group):
        return False
    kept = [thing for thing in group if thing not in change.picked]
    left, right = (change.picked, kept) if operation["end"] == "left" else (kept, change.picked)
    return all(
        min(view[thing.slot] for thing in right) - max(view[thing.slot] for thing in left) >= 1
        for view in across
    )


def instruction(operation: Operation) -> str:
    kind, group, count = operation["kind"], operation.get("group", ""), operation.get("count", 1)
    if kind == "remove":
        return f"Remove all {noun(group)}"
    if kind == "remove_end":
        number = f"{count} " if count > 1 else ""
        return f"Remove the {number}{operation['end']}most {noun(group, count)}"
    if kind == "paint":
        return f"Paint all {noun(group)} {operation['colour']}"
    if kind == "swap":
        return f"Turn all {noun(group)} into {noun(operation['shape'])}"
    added = amount(count, f"{operation['colour']} {operation['shape']}")
    return f"Add {added}" if kind == "add" else f"Add {added} per {noun(group, 1)}"


def rules(operations: Sequence[Operation]) -> str:
    """The conventions that the instructions rely on."""
    kinds = {operation["kind"] for operation in operations}
    notes = {
        "swap": "An object that changes shape keeps its colour and its place.",
        "remove_end": "Left and right are as in the picture.",
        "add_for_each": '"Per" counts the objects that are there just before that step.',
    }
    return " ".join(note for kind, note in notes.items() if kind in kinds)
