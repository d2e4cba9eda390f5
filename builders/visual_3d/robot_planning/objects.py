"""The names of the objects on the table: a colour, a shape and, among look-alikes, a letter."""

from collections.abc import Sequence
from itertools import product
from random import Random
from string import ascii_uppercase

SHAPES = {"ball": "sphere", "cone": "cone", "cube": "box", "cylinder": "cylinder"}
COLOUR_NAMES = ("blue", "cyan", "green", "orange", "pink", "purple", "red", "yellow")
KINDS = [" ".join(kind) for kind in product(COLOUR_NAMES, SHAPES)]


def letter(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    rounds, last = divmod(index, len(ascii_uppercase))
    return (letter(rounds - 1) if rounds else "") + ascii_uppercase[last]


def sample_objects(rng: Random, kinds: Sequence[str], count: int) -> list[str]:
    """Distinct names in a random order. With more objects than kinds, all of them get letters."""
    if count <= len(kinds):
        return rng.sample(kinds, count)
    order = rng.sample(kinds, len(kinds))
    names = [f"{order[n % len(kinds)]} {letter(n // len(kinds))}" for n in range(count)]
    return rng.sample(names, count)
