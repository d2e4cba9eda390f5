"""Reads a drawn view of one attribute, and checks it against the matrix and the open options."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations

from PIL.Image import Image

from zebra_cot.builders import State
from zebra_cot.builders.drawing.reading import style_of
from zebra_cot.builders.drawing.symbol_reading import SymbolReader
from zebra_cot.builders.games.rpm.attributes import SHADES, SHAPES, SIZES, Attribute, Value, places
from zebra_cot.builders.games.rpm.base import MatrixTask
from zebra_cot.builders.games.rpm.figures import PIPS
from zebra_cot.builders.games.rpm.phrases import value_name
from zebra_cot.builders.games.rpm.tasks import GridMatrix, RingMatrix, SplitMatrix
from zebra_cot.builders.games.rpm.views import (
    CARDS,
    CROSSED,
    GAP,
    OPTION_SIDE,
    PANEL_SIDE,
    draw_card,
)
from zebra_cot.builders.picture_reader import REPEATS, refuse
from zebra_cot.builders.task import OPTION_LETTERS
from zebra_cot.builders.wording import capital
from zebra_cot.registry import register_reader

CARD_NAMES = (
    *(f"panel {n % 3 + 1} of row {n // 3 + 1}" for n in range(9)),
    *(f"option {letter}" for letter in OPTION_LETTERS),
)
PLACES = places("places", "")
# The window that is read, as a fraction of a card's side. It leaves out the card's edge.
WINDOW = 0.88

# What each of the nine panels and eight options shows, such as "3", "star" or "crossed out".
Cards = tuple[str, ...]


class MatrixReader:
    """The deciding attributes may come in any order, and the crosses must follow that order."""

    def __init__(self, task: MatrixTask, state: State, problem: Image) -> None:
        self._task, self._state, self._deciding = task, state, task.deciding(state)
        self._like = task.views(state, self._deciding[:1])[0].picture(style_of(problem))
        self._has_places = "places" in state["matrix"]
        self._drawn: tuple[Attribute, ...] = ()
        self._accepted: list[Cards] = []

    def read(self, picture: Image) -> Cards:
        found: list[tuple[str, Value] | None] = []
        for side in PANEL_SIDE, OPTION_SIDE:
            windows = [(centre, side * WINDOW) for centre, own in CARDS if own == side]
            found += _card_reader(side, self._has_places).read(picture, windows, self._like)[0]
        if None in found:
            refuse(f"Unreadable: {CARD_NAMES[found.index(None)]} shows no single attribute.")
        return tuple(_name(*symbol) for symbol in found if symbol)

    def follow(self, reading: Cards, missed: int) -> None:
        allowed = list(self._next_views(missed))
        for order, cards in allowed:
            if cards == reading:
                self._drawn = order
                self._accepted.append(reading)
                return
        if any(reading[:8] == cards[:8] for cards in self._accepted):
            refuse(REPEATS)
        if not allowed:
            refuse("Every attribute in which the options differ has been drawn already.")
        refuse(min((_faults(reading, cards) for _, cards in allowed), key=len)[0])

    def _next_views(self, missed: int) -> Iterator[tuple[tuple[Attribute, ...], Cards]]:
        """An illegal picture may have stood for an attribute, whose crosses then count."""
        left = [attribute for attribute in self._deciding if attribute not in self._drawn]
        for count in range(1, min(missed + 1, len(left)) + 1):
            for more in permutations(left, count):
                view = self._task.views(self._state, order := (*self._drawn, *more))[-1]
                yield order, tuple(_name(view.attribute.kind, value) for value in view.cards)


def _name(kind: str, value: Value) -> str:
    return value_name(PLACES, value) if kind == "places" and isinstance(value, int) else str(value)


def _faults(reading: Cards, cards: Cards) -> list[str]:
    triples = zip(CARD_NAMES, reading, cards, strict=True)
    return [f"{capital(name)} reads {a}, but should read {b}." for name, a, b in triples if a != b]


@cache
def _card_reader(side: float, has_places: bool) -> SymbolReader[tuple[str, Value]]:
    """Every set of places has a template, so that a wrong one is not taken for a near neighbour."""
    values: dict[str, Sequence[Value]] = {
        "": (GAP, CROSSED),
        "count": list(PIPS),
        "shape": SHAPES,
        "size": SIZES,
        "shade": SHADES,
        "places": range(2**9 if has_places else 0),
    }
    return SymbolReader(
        [(kind, value) for kind, own in values.items() for value in own],
        lambda canvas, symbol, centre: draw_card(canvas, *symbol, centre, side),
        side * WINDOW,
        detail=24,
        blurs=(0, 0.025),
    )


def _register(task: MatrixTask) -> None:
    def make_reader(state: State, problem: Image) -> MatrixReader | None:
        # Rows without a `structure` were drawn with another layout.
        return MatrixReader(task, state, problem) if "structure" in state else None

    register_reader(task.name, make_reader)


for task_class in RingMatrix, GridMatrix, SplitMatrix:
    _register(task_class())
