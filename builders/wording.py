"""Small grammar helpers for the sentences that tasks compute."""

from collections.abc import Iterable, Sequence
from random import Random

from zebra_cot.builders.task import OPTION_LETTERS

COORDINATES = "Cells are named (row, column), from (1, 1) at the top left."


def pick(rng: Random, *wordings: str) -> str:
    """One of several ways to say the same thing."""
    return rng.choice(wordings)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """As in "1 cell" and "3 cells"."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], last: str = "and") -> str:
    """As in "a", "a and b" and "a, b and c"."""
    *most, final = map(str, items)
    return f"{', '.join(most)} {last} {final}" if most else final


def the(names: Iterable[str]) -> str:
    """As in "the red cube and the blue ball"."""
    return listed(f"the {name}" for name in names)


def cell_name(cell: tuple[int, int]) -> str:
    """As `COORDINATES` explains."""
    return f"({cell[0] + 1}, {cell[1] + 1})"


def capital(text: str) -> str:
    return text[0].upper() + text[1:]


def sentences(*parts: str) -> str:
    """Join the sentences that are not empty."""
    return " ".join(part for part in parts if part)


def option_lines(options: Sequence[str]) -> str:
    """The options as a question lists them, one a line."""
    return "\n".join(f"{OPTION_LETTERS[n]}: {option}" for n, option in enumerate(options))
