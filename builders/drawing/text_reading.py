"""Reads short texts at known places, by correlation with the font's own glyphs.

Correlation ignores the colours of ink and paper, and so any drift in them.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from zebra_cot.builders.drawing.canvas import Canvas, Point, text_size
from zebra_cot.builders.drawing.style import Style

# A template of each text is blurred by each of these fractions of the font size.
BLURS = (0, 0.05, 0.1)
SHIFTS = tuple(product((0, -1, 1), repeat=2))
# Only the texts that a rough comparison ranks this high are tried at every blur and shift.
SHORTLIST = 24
MIN_CORRELATION = 0.8
# A patch whose grey levels have a smaller standard deviation than this holds no text.
MIN_CONTRAST = 6


class TextMatch(NamedTuple):
    """`text` is the best match, or "" for a blank, or None for marks that are like no text."""

    text: str | None
    correlation: float


class TextReader:
    """Tells `texts` apart, as `Canvas.text` centres them on a point in a font of `pixels`.

    Nothing else may be drawn within the box of the largest. `text_reader` caches instances.
    """

    def __init__(self, texts: Sequence[str], pixels: int, bold: bool = False) -> None:
        self.texts = texts
        widths, heights = zip(*(text_size(text, pixels, bold) for text in texts), strict=True)
        self._half = math.ceil(max(widths) / 2), math.ceil(max(heights) / 2 + pixels / 10)
        canvas, templates = Canvas(Style(), (0, 0, 0)), []
        left, top = self._half[0] + pixels, self._half[1] + pixels
        for text in texts:
            canvas.rectangle((0, 0, 2 * left, 2 * top), (0, 0, 0))
            canvas.glyph((left, top), text, pixels, (255, 255, 255), bold=bold)
            sharp = canvas.image.crop((0, 0, 2 * left, 2 * top)).convert("L")
            for blur in BLURS:
                grey = np.asarray(sharp.filter(ImageFilter.GaussianBlur(blur * pixels)))
                templates.append(grey[pixels:-pixels, pixels:-pixels].ravel())
        shape = len(texts), len(BLURS), -1
        self._templates = normalised(np.array(templates, np.float32)).reshape(shape)
        self._blurriest = self._templates[:, -1].copy()

    def patches(self, picture: Image.Image, points: Sequence[Point]) -> np.ndarray:
        """The grey levels around points that are given in pixels, as [point, shift, pixel]."""
        (wide, high), found = self._half, []
        for x, y in ((round(x), round(y)) for x, y in points):
            crop = picture.crop((x - wide - 1, y - high - 1, x + wide + 1, y + high + 1))
            grey = np.asarray(crop.convert("L"))
            found += [grey[1 + dy :, 1 + dx :][: 2 * high, : 2 * wide] for dx, dy in SHIFTS]
        return np.array(found, np.float32).reshape(len(points), len(SHIFTS), -1)

    def read(self, picture: Image.Image, points: Sequence[Point]) -> list[TextMatch]:
        """The text at each point, which is in pixels and may be off by one."""
        patches, matches = self.patches(picture, points), []
        is_blank, patches = patches[:, 0].std(axis=1) < MIN_CONTRAST, normalised(patches)
        rough = np.abs(patches[:, 0] @ self._blurriest.T)
        for index, shifted in enumerate(patches):
            if is_blank[index]:
                matches.append(TextMatch("", 1))
                continue
            shortlist = np.argsort(-rough[index])[:SHORTLIST]
            templates = self._templates[shortlist].reshape(-1, shifted.shape[1])
            scores = np.abs(templates @ shifted.T).max(axis=1)
            text, best = self.texts[shortlist[scores.argmax() // len(BLURS)]], float(scores.max())
            matches.append(TextMatch(text if best >= MIN_CORRELATION else None, best))
        return matches


@lru_cache(maxsize=16)
def text_reader(texts: tuple[str, ...], pixels: int, bold: bool = False) -> TextReader:
    return TextReader(texts, pixels, bold)


def normalised(patches: np.ndarray) -> np.ndarray:
    """With mean 0 and length 1 on the last axis, so that a dot product is a correlation."""
    centred = patches - patches.mean(axis=-1, keepdims=True)
    result: np.ndarray = centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-6)
    return result
