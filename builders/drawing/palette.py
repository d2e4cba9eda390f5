"""Converts a drawing to a palette image, whose PNG takes a fifth of the time and half the bytes.

Pillow's quantisers take longer than the encoding time that they save, and shift flat colours.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from PIL import Image

Colours = NDArray[np.uint32]

PALETTE_SIZE = 256
# Pillow exports pixels to Arrow without a copy only while they fit in one block of 16 MiB.
MAX_SIDE = 2048
# A colour that covers this many pixels is flat, and is kept exactly. The rest is anti-aliasing.
MIN_FLAT_PIXELS = 128
# With less flat colour than this, the picture is a photograph, and a palette would band it.
MIN_FLAT_FRACTION = 2 / 3
# Eight levels a channel, about as many as a Canvas gives the edge of a shape.
EDGE_BITS = 0xE0E0E0


def with_palette(image: Image.Image) -> Image.Image:
    """`image` in mode P, or as it is if a palette would visibly change it.

    Up to 256 colours are kept exactly. With more, similar anti-aliasing colours are merged.
    """
    if image.mode != "RGB" or max(image.size) > MAX_SIDE:
        return image
    pixels = pa.array(image).values.to_numpy().view("<u4")
    # Run-length encoding: a drawing has about twenty times fewer runs than pixels.
    ends = np.append(np.flatnonzero(pixels[1:] != pixels[:-1]), len(pixels) - 1)
    lengths = np.diff(ends, prepend=-1)
    colours, colour_of_run = _unique(pixels[ends] & 0xFFFFFF)
    if len(colours) > PALETTE_SIZE:
        areas = np.bincount(colour_of_run, lengths)
        is_flat = areas >= MIN_FLAT_PIXELS
        colours, merged = _unique(np.where(is_flat, colours, _commonest_similar(colours, areas)))
        if len(colours) > PALETTE_SIZE or areas[is_flat].sum() < MIN_FLAT_FRACTION * len(pixels):
            return image
        colour_of_run = merged.take(colour_of_run)
    indices = colour_of_run.astype(np.uint8).repeat(lengths)
    result = Image.frombuffer("P", image.size, indices.tobytes(), "raw", "P", 0, 1)
    result.putpalette(colours.astype("<u4").tobytes(), "RGBX")
    return result


def _commonest_similar(colours: Colours, areas: NDArray[np.intp]) -> Colours:
    _, buckets = _unique(np.bitwise_and(colours, np.uint32(EDGE_BITS)))
    by_area = np.argsort(-areas, kind="stable")
    _, commonest = np.unique(buckets[by_area], return_index=True)
    return colours[by_area[commonest]][buckets]


def _unique(colours: Colours) -> tuple[Colours, NDArray[np.int32]]:
    """As `np.unique` with its inverse, but Arrow hashes several times faster than NumPy sorts."""
    encoded = pa.array(colours).dictionary_encode()
    return encoded.dictionary.to_numpy(), encoded.indices.to_numpy()
