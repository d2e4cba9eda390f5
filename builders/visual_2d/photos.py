"""Decoding users' photographs, and hashing them for groups and splits."""

import hashlib

import numpy as np
from PIL import Image

from zebra_cot.errors import InputError
from zebra_cot.hashing import digest
from zebra_cot.io.images import decode_image, to_rgb
from zebra_cot.io.rejects import UnusableError
from zebra_cot.splits import split_of

# The first four cosines of the discrete cosine transform, over 16 samples.
_COSINES = np.cos(np.pi * np.outer(np.arange(4), np.arange(16) + 0.5) / 16)


def decode_photo(data: bytes) -> Image.Image:
    """Upright and in RGB, whatever the file's mode and EXIF orientation."""
    try:
        return to_rgb(decode_image(data))
    except InputError as error:
        if isinstance(error.__cause__, Image.UnidentifiedImageError):
            raise UnusableError("not an image", str(error)) from error
        raise UnusableError("damaged or oversized image", str(error)) from error


def content_group(photo: Image.Image) -> str:
    """A hash of the pixels, whatever the files' names, formats and metadata."""
    return hashlib.sha256(f"{photo.size}".encode() + photo.tobytes()).hexdigest()[:32]


def perceptual_split(photo: Image.Image) -> str:
    """A split from a perceptual (DCT) hash, which resizing and recompression seldom change.

    The hash has only 15 bits, so few can flip. A collision just puts two photos in one split.
    """
    grey = np.asarray(photo.convert("L").resize((16, 16), Image.Resampling.BOX))
    coefficients = (_COSINES @ grey @ _COSINES.T).ravel()[1:]
    return split_of(digest((coefficients.round(3) > 0).tolist()))
