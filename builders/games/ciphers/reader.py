"""Reads the letters of a drawn frame or square, and checks that they are the cipher's next step."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby, product
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import (
    COLOURS,
    DESIGN_SIZE,
    THEMES,
    Box,
    Canvas,
    Colour,
    Point,
    Theme,
)
from zebra_cot.builders.drawing.symbol_reading import SymbolReader, background
from zebra_cot.builders.games.ciphers.base import CipherTask
from zebra_cot.builders.games.ciphers.picture import (
    BAND,
    CURRENT,
    EMPTY,
    FONT_SHARE,
    RESULT,
    CipherStep,
    draw_letter,
)
from zebra_cot.builders.games.ciphers.playfair import PlayfairDecode, PlayfairEncode
from zebra_cot.builders.games.ciphers.polybius import PolybiusDecode, PolybiusEncode
from zebra_cot.builders.games.ciphers.rail_fence import RailFenceDecode, RailFenceEncode
from zebra_cot.builders.games.ciphers.scytale import ScytaleDecode, ScytaleEncode
from zebra_cot.builders.levels import Range
from zebra_cot.builders.picture_reader import check_progress, refuse
from zebra_cot.registry import register_reader

TASKS = (
    *(PlayfairDecode, PlayfairEncode, PolybiusDecode, PolybiusEncode),
    *(RailFenceDecode, RailFenceEncode, ScytaleDecode, ScytaleEncode),
)
FILLS: dict[Colour | None, str] = {None: "white", CURRENT: "orange", RESULT: "green", BAND: "blue"}
# Small letters are fitted to the pixels, so templates have the picture's font size, in this range.
TEMPLATE_FONTS = Range(10, 28)
AS_DIGITS, AS_LETTERS = str.maketrans("IS", "15"), str.maketrans("15", "IS")


class Tiles(NamedTuple):
    """The letter of each tile, with a dash where it is empty, and the fills of a square's cells."""

    letters: str
    fills: tuple[str, ...]


class CipherReader:
    """The steps have a fixed order. Their layout depends on neither the size nor the theme."""

    def __init__(self, steps: Sequence[CipherStep]) -> None:
        self._tiles, self._marked = steps[0].tiles(), steps[0].marked_tiles
        self._like = cache(lambda theme: steps[0].picture(Style(theme=theme)))
        self._stages = [
            Tiles(
                "".join(tile.letter for tile in tiles),
                tuple(FILLS[tile.fill] for tile in tiles[: self._marked]),
            )
            for tiles in (step.tiles() for step in steps)
        ]
        self._has_digits = any(map(str.isdigit, self._stages[-1].letters))
        self._done = 0

    def read(self, picture: Image) -> Tiles:
        theme, scale = _theme_of(picture), max(picture.size) / DESIGN_SIZE
        found: list[tuple[str, bool] | None] = []
        boxes: list[Box] = []
        for font, tiles in groupby(self._tiles, lambda tile: tile.font):
            pixels = max(1, round(font * scale))
            reader = _letter_reader(
                min(max(pixels, TEMPLATE_FONTS.low), TEMPLATE_FONTS.high),
                is_dark=sum(theme.paper) < sum(theme.ink),
            )
            windows = [(tile.centre, pixels / scale) for tile in tiles]
            symbols, places = reader.read(picture, windows, self._like(theme))
            found, boxes = found + symbols, boxes + places
        if None in found:
            refuse(f"Unreadable: there is no letter or dash at {self._name(found.index(None))}.")
        letters = "".join(symbol[0] for symbol in found if symbol)
        # Small digits look like letters, but a tile can only hold one kind.
        frame, output = letters[: self._marked], letters[self._marked :]
        output = output.translate(AS_DIGITS if self._has_digits else AS_LETTERS)
        fills = _fills([background(picture, box) for box in boxes[: self._marked]])
        return Tiles(frame.translate(AS_LETTERS) + output, fills)

    def follow(self, reading: Tiles, missed: int) -> None:
        if reading not in self._stages:
            allowed = self._stages[self._done : self._done + missed + 1] or self._stages[-1:]
            refuse(min((self._faults(reading, stage) for stage in allowed), key=len)[0])
        stage = self._stages.index(reading) + 1
        check_progress(stage, self._done, missed + 1)
        self._done = stage

    def _faults(self, reading: Tiles, stage: Tiles) -> list[str]:
        return [
            f"At {self._name(index)} it has {_said(found)}, where the step has {_said(wanted)}."
            for drawn, true in zip(reading, stage, strict=True)
            for index, (found, wanted) in enumerate(zip(drawn, true, strict=True))
            if found != wanted
        ]

    def _name(self, index: int) -> str:
        return self._tiles[index].name


def _said(content: str) -> str:
    return "no letter" if content == EMPTY else f"the colour {content}" if content[1:] else content


def _theme_of(picture: Image) -> Theme:
    """The question has no picture, so any theme will do. White padding may hide one edge."""
    edges = (0, picture.height // 2), (picture.width // 2, 0)
    paper = np.min([np.asarray(picture.getpixel(at)) for at in edges], axis=0)
    return min(THEMES, key=lambda theme: np.abs(paper - theme.paper).sum())


def _fills(colours: Sequence[np.ndarray]) -> tuple[str, ...]:
    """Most of a square's cells are unmarked, so the lightest one shows how white has drifted."""
    white, fills = max(colours, key=np.sum, default=0), list(FILLS)
    known = np.array([fill or COLOURS["white"] for fill in fills]) / 255
    return tuple(FILLS[fills[((x / (white + 1) - known) ** 2).sum(1).argmin()]] for x in colours)


@cache
def _letter_reader(font: int, is_dark: bool) -> SymbolReader[tuple[str, bool]]:
    """Dark paper blurs into a small tile, so there each letter has a second template."""

    def draw(canvas: Canvas, symbol: tuple[str, bool], centre: Point) -> None:
        (letter, is_on_dark), (x, y), reach = symbol, centre, font / FONT_SHARE / 2
        if is_on_dark:
            canvas.rectangle((0, 0, 2 * x, 2 * y), THEMES[-1].paper)
            canvas.rectangle((x - reach, y - reach, x + reach, y + reach), COLOURS["white"])
        draw_letter(canvas, centre, letter, font)

    return SymbolReader(
        list(product(f"{ascii_uppercase}12345{EMPTY}", (False, True) if is_dark else (False,))),
        draw,
        font,
        detail=12,
        blurs=(0, 0.05, 0.09, 0.12, 0.14, 0.16),
        shifts=(-0.07, -0.035, 0, 0.035, 0.07),
    )


def _register(task: CipherTask) -> None:
    def make_reader(state: State, _: Sequence[Image]) -> CipherReader | None:
        # Rows without a `structure` were drawn with another layout.
        return CipherReader(task.step_states(state)) if "structure" in state else None

    register_reader(task.name, make_reader, whole_question=True)


for task_class in TASKS:
    _register(task_class())
