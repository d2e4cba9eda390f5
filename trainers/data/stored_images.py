"""A row's pictures, which are known by their bytes and decoded only if their pixels are read."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL import Image

from zebra_cot.io.images import as_image, open_image
from zebra_cot.io.limits import MAX_FILE_BYTES, read_at_most

# An attribute, since Pillow copies `info` to every picture that is derived from this one.
DIGEST = "stored_digest"
# A PNG or JPEG with none of these has no metadata that could turn it on its side.
ORIENTATION_MARKS = (b"Exif", b"eXIf", b"exif", b"adobe")


def open_header(stored: Any) -> Image.Image:
    """Enough to count tokens, which does not depend on the way up."""
    return open_image(_source(stored))


def open_lazily(stored: Any) -> Image.Image:
    """As `open_whole`, except that damage past the header shows only when pixels are read."""
    source = _source(stored)
    if not isinstance(source, bytes):
        return as_image(source)
    image = open_image(source)
    is_plain = image.format in ("PNG", "JPEG") and not any(x in source for x in ORIENTATION_MARKS)
    if not is_plain:
        image = as_image(source)
    setattr(image, DIGEST, hashlib.sha256(source).digest())
    return image


def open_whole(stored: Any) -> Image.Image:
    return as_image(_source(stored))


def content_digest(image: Image.Image) -> bytes:
    """Of the bytes that the picture was opened from, or else of its pixels."""
    if (stored := getattr(image, DIGEST, None)) is not None:
        return bytes(stored)
    meaning = image.mode, image.size, image.getpalette(None), image.info.get("transparency")
    return hashlib.sha256(repr(meaning).encode() + image.tobytes()).digest()


def stored_digest(stored: Any) -> bytes:
    """Of a row's picture, without decoding it."""
    source = _source(stored)
    if isinstance(source, bytes):
        return hashlib.sha256(source).digest()
    return content_digest(as_image(source))


def _source(stored: Any) -> Any:
    """`datasets` stores a picture as its bytes, or else as the path of a file."""
    if isinstance(stored, Mapping):
        return stored["bytes"] or read_at_most(Path(stored["path"]), MAX_FILE_BYTES)
    return stored
