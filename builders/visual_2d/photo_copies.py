"""Finding near-duplicate photographs."""

from collections import defaultdict
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE = 16
# Thumbnails are normalised to zero mean, and quantised to 1/32 of their standard deviation.
STEPS = 32
# Two thumbnails of one photo differ by no more steps than this at any pixel.
TOLERANCE = 8
# In grey levels. Without this floor, normalising would amplify the noise of a blank picture.
MIN_DEVIATION = 4


class PhotoCopies:
    """Recognises a photo that was resized, recompressed, mirrored, rotated or made grey."""

    def __init__(self) -> None:
        self._bins: dict[tuple[int, int], list[tuple[bytes, str]]] = defaultdict(list)

    def original(self, photo: Image.Image, name: str) -> str:
        """The name of the first photo seen that looks like this one, which may be its own."""
        thumbnail = _thumbnail(photo)
        # These means do not change under rotation or mirroring, so search only the nearby bins.
        centre, inner = (int(thumbnail[n:-n, n:-n].mean() // 1) for n in (4, 2))
        bins = product(range(centre - 1, centre + 2), range(inner - 1, inner + 2))
        if near := [entry for key in bins for entry in self._bins.get(key, ())]:
            known = np.frombuffer(b"".join(pixels for pixels, _ in near), np.int8)
            views = [np.rot90(face, n) for face in (thumbnail, thumbnail.T) for n in range(4)]
            distances = (
                np.abs(known.reshape(-1, 1, SIDE, SIDE) - np.array(views)).max((2, 3)).min(1)
            )
            if distances.min() <= TOLERANCE:
                return near[distances.argmin()][1]
        self._bins[centre, inner].append((thumbnail.astype(np.int8).tobytes(), name))
        return name


def _thumbnail(photo: Image.Image) -> NDArray[np.int16]:
    grey = np.asarray(photo.convert("F").resize((SIDE, SIDE), Image.Resampling.BILINEAR), float)
    steps = (grey - grey.mean()) * STEPS / max(grey.std(), MIN_DEVIATION)
    return np.asarray(steps.round().clip(-127, 127), np.int16)
