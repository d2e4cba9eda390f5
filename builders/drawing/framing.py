"""Finds a task's picture inside one that a model drew, which may be stretched or padded."""

import numpy as np
from PIL import Image

from zebra_cot.builders.drawing.canvas import Box

THUMBNAIL = 32
# Padding is lighter than this: white, with a margin for JPEG noise and colour drift.
PADDING_LEVEL = 225
# A white band counts as padding if it exceeds the original's own by this fraction of the side.
MIN_PADDING = 0.03
# The padding's edge is sought in steps of one part in this many of the side.
SEARCH_STEPS = 512


def frames(picture: Image.Image, original: Image.Image) -> list[Box]:
    """Candidate crops: the whole picture, and the picture without its padding."""
    found = centred_frames(picture, original)
    if len(found) > 1 or not _may_be_padded(picture):
        return found
    for axis, band in enumerate(_white_bands(picture)):
        # The original is measured only when needed, which saves most pictures a pass.
        if band > MIN_PADDING and band > (margin := _white_bands(original)[axis]) + MIN_PADDING:
            found += _unpadded(picture, original, axis, band, margin)
    return found


def centred_frames(picture: Image.Image, original: Image.Image) -> list[Box]:
    """The whole picture, and the largest central part of it that has the original's shape."""
    scale = min(picture.width / original.width, picture.height / original.height)
    width, height = (max(1, round(side * scale)) for side in original.size)
    left, top = (picture.width - width) // 2, (picture.height - height) // 2
    return list(dict.fromkeys([(0, 0, *picture.size), (left, top, left + width, top + height)]))


def _may_be_padded(picture: Image.Image) -> bool:
    """A quick test: padding on either axis covers the corner."""
    return bool(np.asarray(picture.crop((0, 0, 1, 1)).convert("L")).item() > PADDING_LEVEL)


def _white_bands(picture: Image.Image) -> list[float]:
    """The fraction of the width, then of the height, that is white at each end."""
    is_white = np.asarray(picture.convert("L")) > PADDING_LEVEL
    lines = (np.all(is_white, axis=0), np.all(is_white, axis=1))
    return [float((line & line[::-1]).argmin() / len(line)) for line in lines]


def _unpadded(
    picture: Image.Image, original: Image.Image, axis: int, band: float, margin: float
) -> list[Box]:
    """White paper merges with padding, so there are up to three crops.

    They are at the band's edge, at the best match, and where the original's white `margin` remains.
    """
    side, wanted = picture.size[axis], _thumbnail(original.convert("L"), (0, 0, *original.size))
    # The other axis is reduced once, and not for each crop.
    size = (THUMBNAIL, side) if axis else (side, THUMBNAIL)
    strip = picture.convert("L").resize(size, Image.Resampling.BOX)

    def crop(image: Image.Image, inset: int) -> Box:
        left, top = (0, inset) if axis else (inset, 0)
        return left, top, image.width - left, image.height - top

    insets = range(round(band * side), 0, -max(1, side // SEARCH_STEPS))
    best = min(insets, key=lambda n: np.abs(_thumbnail(strip, crop(strip, n)) - wanted).mean())
    # The margin was squashed with the rest: band = padding + margin * (1 - 2 * padding).
    kept = round(side * (band - margin) / (1 - 2 * margin))
    return [crop(picture, inset) for inset in dict.fromkeys([insets[0], best, kept])]


def _thumbnail(grey: Image.Image, box: Box) -> np.ndarray:
    return np.asarray(grey.resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BOX, box), np.float32)
