"""Open a row's images lazily, and hash them without decoding."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL import Image

from zebra_cot.io.images import as_image, open_image
from zebra_cot.io.limits import MAX_FILE_BYTES, read_at_most

# An attribute, since Pillow copies `info` to every picture that is derived from this one.
DIGEST = "stored_digest"
# A PNG or JPEG with none of these has no EXIF or XMP orientation.
ORIENTATION_MARKS = (b"Exif", b"eXIf", b"exif", b"adobe")


def open_header(stored: Any) -> Image.Image:
    """Read only the image's size. Token counts do not depend on its EXIF orientation."""
    return open_image(_source(stored))


def open_lazily(stored: Any) -> Image.Image:
    """Like `open_decoded`, but corrupt data past the header raises only when pixels are read."""
    source = _source(stored)
    if not isinstance(source, bytes):
        return as_image(source)
    image = open_image(source)
    is_plain = image.format in ("PNG", "JPEG") and not any(x in source for x in ORIENTATION_MARKS)
    if not is_plain:
        image = as_image(source)
    setattr(image, DIGEST, hashlib.sha256(source).digest())
    return image


def open_decoded(stored: Any) -> Image.Image:
    return as_image(_source(stored))


def content_digest(image: Image.Image) -> bytes:
    """Hash the bytes that the image was opened from, or else its pixels."""
    if (stored := getattr(image, DIGEST, None)) is not None:
        return bytes(stored)
    header = image.mode, image.size, image.getpalette(None), image.info.get("transparency")
    return hashlib.sha256(repr(header).encode() + image.tobytes()).digest()


def stored_digest(stored: Any) -> bytes:
    """Hash a row's image, without decoding it if it is stored as bytes."""
    source = _source(stored)
    if isinstance(source, bytes):
        return hashlib.sha256(source).digest()
    return content_digest(as_image(source))


def _source(stored: Any) -> Any:
    """`datasets` stores a picture as its bytes, or else as the path of a file."""
    if isinstance(stored, Mapping):
        return stored["bytes"] or read_at_most(Path(stored["path"]), MAX_FILE_BYTES)
    return stored
