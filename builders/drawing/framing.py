"""Finds a task's square picture inside one that a model drew, which may be padded."""

import numpy as np
from PIL import Image

from zebra_cot.builders.drawing.canvas import Box

THUMBNAIL = 32
# Padding is lighter than this: white, with a margin for JPEG noise and colour drift.
PADDING_LEVEL = 225
# A white band counts as padding if it exceeds the problem's own by this fraction of the side.
MIN_PADDING = 0.03


def frames(picture: Image.Image, problem: Image.Image) -> list[Box]:
    """Candidate crops: the whole picture, and the picture without its padding."""
    width, height = picture.size
    found: list[Box] = [(0, 0, width, height)]
    if width != height:
        side = min(width, height)
        left, top = (width - side) // 2, (height - side) // 2
        return [*found, (left, top, left + side, top + side)]
    for axis, band in enumerate(_white_bands(picture)):
        # The problem is measured only when needed, which saves most pictures a pass.
        if band > MIN_PADDING and band > _white_bands(problem)[axis] + MIN_PADDING:
            found += _unpadded(picture, problem, axis, band)
    return found


def _white_bands(picture: Image.Image) -> list[float]:
    """The fraction of the width, then of the height, that is white at each end."""
    is_white = np.asarray(picture.convert("L")) > PADDING_LEVEL
    lines = (np.all(is_white, axis=0), np.all(is_white, axis=1))
    return [float((line & line[::-1]).argmin() / len(line)) for line in lines]


def _unpadded(picture: Image.Image, problem: Image.Image, axis: int, band: float) -> list[Box]:
    """Two crops: at the band's edge, and the best match, as white paper merges with padding."""
    side, grey = picture.width, picture.convert("L")
    wanted = _thumbnail(problem.convert("L"), (0, 0, *problem.size))
    insets = range(round(band * side), 0, -max(1, side // 256))
    boxes = [(0, n, side, side - n) if axis else (n, 0, side - n, side) for n in insets]
    best_match = min(boxes, key=lambda box: float(np.abs(_thumbnail(grey, box) - wanted).mean()))
    return list(dict.fromkeys([boxes[0], best_match]))


def _thumbnail(grey: Image.Image, box: Box) -> np.ndarray:
    return np.asarray(grey.resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BOX, box), np.float32)
