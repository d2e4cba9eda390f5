"""Hashing photographs, so that duplicates and near-duplicates share a split."""

from collections import defaultdict
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from zebra_cot.hashing import bytes_digest, digest
from zebra_cot.splits import split_of

SIDE = 16
# Thumbnails are normalised to zero mean, and quantised to 1/32 of their standard deviation.
STEPS = 32
# Two thumbnails of one photo differ by no more steps than this at any pixel.
TOLERANCE = 8
# In grey levels. Without this floor, normalising would amplify the noise of a blank picture.
MIN_DEVIATION = 4
# The first four cosines of the discrete cosine transform, over 16 samples.
_COSINES = np.cos(np.pi * np.outer(np.arange(4), np.arange(16) + 0.5) / 16)


def content_group(photo: Image.Image) -> str:
    """A hash of the pixels, whatever the files' names, formats and metadata."""
    return bytes_digest(f"{photo.size}".encode() + photo.tobytes())


def perceptual_split(photo: Image.Image) -> str:
    """A split from a perceptual (DCT) hash, which resizing and recompression seldom change.

    The hash has only 15 bits, so few can flip. A collision just puts two photos in one split.
    """
    grey = np.asarray(photo.convert("L").resize((16, 16), Image.Resampling.BOX))
    coefficients = (_COSINES @ grey @ _COSINES.T).ravel()[1:]
    return split_of(digest((coefficients.round(3) > 0).tolist()))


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
