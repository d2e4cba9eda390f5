"""Reads letters and icons on light tiles, by matching them with blurred and shifted templates.

A patch is a tile's ink: how much darker each pixel is than the tile's background. So the theme,
the tile's colour and colour drift have little effect on it. Unlike the correlation in
`text_reading`, the match keeps the ink's strength, which alone tells shades of grey apart.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Generic, TypeVar

import numpy as np
from PIL import Image, ImageFilter

from zebra_cot.builders.drawing.canvas import Box, Canvas, Point
from zebra_cot.builders.drawing.colours import COLOURS
from zebra_cot.builders.drawing.framing import frames
from zebra_cot.builders.drawing.style import DESIGN_SIZE, Style

Symbol = TypeVar("Symbol")
# The centre and side of the square that holds a symbol, in canvas units.
Window = tuple[Point, float]

# A template's contrast may be scaled within these limits.
CONTRASTS = (0.8, 1.15)
# A patch is unreadable if its error exceeds this fraction of the best template's own ink.
TOLERANCE = 0.65
BACKGROUND_PERCENTILE = 90


class SymbolReader(Generic[Symbol]):
    """`draw` paints a symbol around a point, and `side` is the window that holds it then.

    `blurs` and `shifts` are fractions of that side. A patch is `detail` pixels a side.
    """

    def __init__(
        self,
        symbols: Sequence[Symbol],
        draw: Callable[[Canvas, Symbol, Point], None],
        side: float,
        *,
        detail: int,
        blurs: Sequence[float],
        shifts: Sequence[float] = (0,),
    ) -> None:
        self._symbols, self._detail = symbols, detail
        canvas, reach = Canvas(Style()), round(side * 1.25)
        area, patches = (0, 0, 2 * reach, 2 * reach), []
        for symbol in symbols:
            canvas.rectangle(area, COLOURS["white"])
            draw(canvas, symbol, (reach, reach))
            sharp = canvas.image.crop(area).convert("L")
            for blur in blurs:
                grey = sharp.filter(ImageFilter.GaussianBlur(blur * side))
                for right, down in product(shifts, repeat=2):
                    window = (reach + right * side, reach + down * side), side
                    patches.append(
                        self._patch(grey, _in_pixels(window, (0, 0, *canvas.image.size)))
                    )
        self._templates = _ink(patches)
        self._energies = (self._templates**2).sum(1)

    def read(
        self, picture: Image.Image, windows: Sequence[Window], like: Image.Image
    ) -> tuple[list[Symbol | None], list[Box]]:
        """Each window's symbol, or None if it is unreadable, and its box in the picture.

        `like` is a picture with the same layout, by which any padding is found.
        """
        grey, tries = picture.convert("L"), []
        for frame in _frames(picture, like):
            boxes = [_in_pixels(window, frame) for window in windows]
            tries.append((*self._match(_ink([self._patch(grey, box) for box in boxes])), boxes))
        best, errors, boxes = min(tries, key=lambda found: np.minimum(found[1], 1).mean())
        variants = len(self._templates) // len(self._symbols)
        return [
            self._symbols[index // variants] if error <= TOLERANCE else None
            for index, error in zip(best, errors, strict=True)
        ], boxes

    def _patch(self, grey: Image.Image, box: Box) -> Image.Image:
        return grey.resize((self._detail,) * 2, Image.Resampling.BILINEAR, box)

    def _match(self, patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each patch's nearest template by least squares, and the relative error."""
        overlaps = patches @ self._templates.T
        gains = (overlaps / self._energies).clip(*CONTRASTS)
        errors = (patches**2).sum(1)[:, None] - 2 * gains * overlaps + gains**2 * self._energies
        best = errors.argmin(1)
        return best, np.sqrt(errors.min(1).clip(0) / self._energies[best])


def background(picture: Image.Image, box: Box) -> np.ndarray:
    """The colour behind the symbol in `box`."""
    small = np.asarray(picture.resize((8, 8), Image.Resampling.BOX, box), np.float32)
    return np.percentile(small.reshape(-1, 3), BACKGROUND_PERCENTILE, axis=0)


def _frames(picture: Image.Image, like: Image.Image) -> list[Box]:
    """The edge of padding is found only to a pixel or two, too coarsely for small letters."""
    whole, *crops = frames(picture, like)
    found = [whole, *crops]
    for (left, top, right, bottom), nudge in product(crops, (-2, -1, 1, 2)):
        x, y = nudge * (left > 2), nudge * (top > 2)
        found.append((left + x, top + y, right - x, bottom - y))
    return list(dict.fromkeys(found))


def _ink(patches: Sequence[Image.Image]) -> np.ndarray:
    levels = np.array([np.asarray(patch, np.float32).ravel() for patch in patches])
    paper = np.percentile(levels, BACKGROUND_PERCENTILE, axis=1, keepdims=True)
    return (1 - (levels + 1) / (paper + 1)).astype(np.float32)


def _in_pixels(window: Window, frame: Box) -> Box:
    ((x, y), side), (left, top, right, bottom) = window, frame
    across, down, half = (right - left) / DESIGN_SIZE, (bottom - top) / DESIGN_SIZE, side / 2
    return (
        left + (x - half) * across,
        top + (y - half) * down,
        left + (x + half) * across,
        top + (y + half) * down,
    )
