"""The objects of a scene, and the groups that a question can name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from zebra_cot.builders.wording import listed

SHAPES = (
    *("bowl", "capsule", "cone", "cross", "cube"),
    *("cylinder", "pyramid", "ring", "sphere", "star"),
)
COLOUR_NAMES = ("blue", "cyan", "green", "orange", "purple", "red", "yellow")


class Thing(NamedTuple):
    """`slot` is an index into the state's `places`. Slots are never reused, so it is also an id."""

    colour: str
    shape: str
    slot: int

    @property
    def kind(self) -> str:
        return f"{self.colour} {self.shape}"


def members(things: Iterable[Thing], group: str) -> list[Thing]:
    """A group is named by one colour or one shape."""
    return [thing for thing in things if group in (thing.colour, thing.shape)]


def groups_in(things: Sequence[Thing]) -> list[str]:
    return sorted({thing.colour for thing in things} | {thing.shape for thing in things})


def noun(group: str, count: int = 2) -> str:
    """As in "red objects", "cube" and "red crosses"."""
    word = f"{group} object" if group in COLOUR_NAMES else group
    return word if count == 1 else word + ("es" if word.endswith("s") else "s")


def amount(count: int, group: str) -> str:
    return f"{count or 'no'} {noun(group, count)}"


def inventory(things: Iterable[Thing]) -> str:
    """As in "2 blue cones and 1 red cube"."""
    kinds = Counter(thing.kind for thing in things)
    return listed(amount(count, kind) for kind, count in sorted(kinds.items()))


def one(thing: Thing) -> str:
    """As in "an orange cube"."""
    return f"{'an' if thing.colour[0] in 'aeiou' else 'a'} {thing.kind}"
