"""How many patches of a picture differ visibly from a true one, whatever its size or padding."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from zebra_cot.builders.drawing.canvas import Box
from zebra_cot.builders.drawing.framing import centred_frames, frames
from zebra_cot.builders.drawing.style import DESIGN_SIZE, TINY_BELOW

# Pictures are compared at this many pixels on the longer side. At 160, the errors of an
# autoencoder on thin lines already count as changes.
SIDE = 128
PATCHES_PER_SIDE = 16
# A pixel starts to differ at the first gap in Y, Cb or Cr, and differs fully at the second.
NOISE_GAP, FULL_GAP = 20, 40
# A patch differs fully once this share of it does, so a wrong letter weighs as much as a fill.
FULL_PATCH = 0.05
CAPTION_HEIGHT = 40 / DESIGN_SIZE


class Difference(NamedTuple):
    """Counts of differing patches, in the strip at the top where captions stand and below it."""

    caption: float
    body: float

    @property
    def total(self) -> float:
        return self.caption + self.body


class _Levels(NamedTuple):
    """YCbCr as [channel, row, column], and its range around each pixel.

    In Cb and Cr, which codecs store coarsely, it spans the four neighbours. In Y it goes a quarter
    of the way to them, and on by a quarter of their contrast, since blur dims a thin line.
    """

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Picture:
    """An RGB picture that keeps its reduced copies, since it is compared with many others."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._reduced: dict[tuple[Box, tuple[int, int]], _Levels] = {}

    def levels(self, frame: Box, size: tuple[int, int]) -> _Levels:
        if (frame, size) not in self._reduced:
            image = self.image.crop(frame)
            # Doubling smooths a tiny picture as much as an enlarged copy of it will be smoothed.
            if max(image.size) < TINY_BELOW:
                image = ImageOps.scale(image, 2, Image.Resampling.NEAREST)
            small = image.resize(size, Image.Resampling.BILINEAR).convert("YCbCr")
            self._reduced[frame, size] = _with_range(np.asarray(small).transpose(2, 0, 1))
        return self._reduced[frame, size]


class Target:
    """A true picture, from which the differences of others are measured."""

    def __init__(self, picture: Picture) -> None:
        self._image = picture.image
        longer = max(self._image.size)
        width, height = (max(1, round(n * min(1, SIDE / longer))) for n in self._image.size)
        self._size = width, height
        self._levels = picture.levels((0, 0, *self._image.size), self._size)
        patch = max(1, round(max(self._size) / PATCHES_PER_SIDE))
        self._full = max(1, FULL_PATCH * patch**2)
        self._is_tiny = min(self._image.size) < TINY_BELOW
        self._top = 0 if self._is_tiny else round(height * CAPTION_HEIGHT)
        self._rows = sorted({0, *range(self._top, height, patch)})
        self._columns = list(range(0, width, patch))

    def difference(self, picture: Picture, *, is_drawn: bool = False) -> Difference:
        """In the best of its framings. Only a model's drawing is searched for white padding."""
        boxes = (frames if is_drawn else centred_frames)(picture.image, self._image)
        found = (self._difference(picture.levels(box, self._size)) for box in boxes)
        return min(found, key=lambda difference: difference.total)

    def blank_difference(self) -> Difference:
        """That of a flat picture in the median colour, which is usually the background's."""
        colour = np.median(self._levels.value[:, ::4, ::4], (1, 2), keepdims=True).astype(np.int16)
        return self._difference(_Levels(colour, colour, colour))

    def _difference(self, other: _Levels) -> Difference:
        # Each pixel is compared with the other picture's range, after Birchfield and Tomasi
        # (1998), so that blur and a shift of a pixel or two do not count.
        true = self._levels
        gaps = np.maximum(true.low - other.value, other.value - true.high)
        np.maximum(gaps, other.low - true.value, out=gaps)
        np.maximum(gaps, true.value - other.high, out=gaps)
        excess = gaps.max(0).clip(NOISE_GAP, FULL_GAP) - NOISE_GAP
        if not self._is_tiny:  # a sliver of padding may be left on the rim
            excess[[0, -1]] = excess[:, [0, -1]] = 0
        sums = np.add.reduceat(np.add.reduceat(excess, self._columns, 1), self._rows, 0)
        by_row = np.minimum(sums / ((FULL_GAP - NOISE_GAP) * self._full), 1).sum(1)
        caption = float(by_row[0]) if self._top else 0.0
        return Difference(caption, float(by_row.sum()) - caption)


def _with_range(levels: np.ndarray) -> _Levels:
    value = np.ascontiguousarray(levels, np.int16)
    padded = np.pad(value, ((0, 0), (1, 1), (1, 1)), "edge")
    near = [value, padded[:, :-2, 1:-1], padded[:, 2:, 1:-1]]
    near += [padded[:, 1:-1, :-2], padded[:, 1:-1, 2:]]
    low, high = reduce(np.minimum, near), reduce(np.maximum, near)
    luma, contrast = value[0], high[0] - low[0]
    low[0], high[0] = (3 * luma + low[0] - contrast) >> 2, (3 * luma + high[0] + contrast) >> 2
    return _Levels(value, low, high)
