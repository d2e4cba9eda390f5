"""Decoding and encoding images, within limits on their size."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from zebra_cot.errors import InputError
from zebra_cot.io.limits import MAX_FILE_BYTES, LimitError, read_at_most
from zebra_cot.io.rejects import UnusableError

# The largest published picture has 9 million pixels, and a phone's photograph up to 50 million.
MAX_PIXELS = 80_000_000
# A row's pictures are held decoded together, at up to four bytes a pixel.
MAX_ROW_PIXELS = 250_000_000
# Pillow's other readers include EPS, which hands the file to Ghostscript.
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")

ImageLike = Image.Image | bytes | Path | Mapping[str, Any]


def open_image(value: ImageLike) -> Image.Image:
    """Read just the header of a picture held as bytes, as a path, or as `datasets` stores it."""
    if isinstance(value, Image.Image):
        return value
    data = BytesIO(_encoded(value))
    with _decoding_errors():
        image = Image.open(data, formats=FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()
    return image


def decode_image(data: bytes) -> Image.Image:
    """Decode an image and apply its EXIF orientation. Raises InputError if it is damaged."""
    image = open_image(data)
    with _decoding_errors():
        ImageOps.exif_transpose(image, in_place=True)
    return image


def decode_photo(data: bytes) -> Image.Image:
    """Upright and in RGB, whatever the file's mode. Raises UnusableError if it is damaged."""
    with rejecting_bad_images():
        return to_rgb(decode_image(data))


@contextmanager
def rejecting_bad_images(name: str = "") -> Iterator[None]:
    """Turn an error from this module into an UnusableError, which rejects only one record."""
    try:
        yield
    except InputError as error:
        is_other_format = isinstance(error.__cause__, Image.UnidentifiedImageError)
        reason = "not an image" if is_other_format else "damaged or oversized image"
        raise UnusableError(reason, f"{name}: {error}" if name else str(error)) from error


def as_image(value: ImageLike) -> Image.Image:
    return value if isinstance(value, Image.Image) else decode_image(_encoded(value))


def check_row_pixels(images: Iterable[ImageLike]) -> None:
    """Call this before decoding a row's images: a few kilobytes can decode to gigabytes."""
    if sum(image.width * image.height for image in map(open_image, images)) > MAX_ROW_PIXELS:
        raise LimitError(f"The row's images are over the limit of {MAX_ROW_PIXELS:,} pixels.")


def _encoded(value: ImageLike) -> bytes:
    if isinstance(value, Path):
        return read_at_most(value, MAX_FILE_BYTES)
    if isinstance(value, bytes):
        return value
    if isinstance(value, Mapping) and value.get("bytes"):
        return bytes(value["bytes"])
    raise InputError(f"Expected a PIL image, its bytes or a Path, not {type(value).__name__}.")


@contextmanager
def _decoding_errors() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except Image.UnidentifiedImageError as error:
        raise InputError(f"The file is not an image ({', '.join(FORMATS)}).") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"The image is damaged: {error}.") from error


def _too_large() -> LimitError:
    return LimitError(f"The image is over the limit of {MAX_PIXELS:,} pixels.")


def to_rgb(image: Image.Image) -> Image.Image:
    """Flatten any mode to RGB, with white behind transparent parts."""
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    elif image.mode.startswith("I;16"):
        # A plain conversion clips 16-bit values instead of scaling them.
        image = image.convert("I").point(lambda value: value / 257)
    return image if image.mode == "RGB" else image.convert("RGB")


def pixel_digest(image: Image.Image) -> str:
    """A hash of the pixels, so that a losslessly re-encoded copy has the same one."""
    return f"{image.size}{hashlib.sha1(to_rgb(image).tobytes()).hexdigest()}"


def encode_png(image: Image.Image, *, tight: bool = False) -> bytes:
    """`tight` takes over twice the time, for about a sixth fewer bytes."""
    buffer = BytesIO()
    storable = image if image.mode in ("P", "L") else to_rgb(image)
    storable.save(buffer, "PNG", compress_level=6 if tight else 3)
    return buffer.getvalue()


def data_url(image: Image.Image, max_side: int | None = None) -> str:
    """The picture as a `data:` URL, shrunk to `max_side` if it is larger."""
    is_photo = image.format == "JPEG"
    image = to_rgb(image)
    if max_side is not None and max(image.size) > max_side:
        image = ImageOps.contain(image, (max_side, max_side), Image.Resampling.LANCZOS)
    if is_photo:
        buffer = BytesIO()
        image.save(buffer, "JPEG", quality=90)
        return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()
    return "data:image/png;base64," + base64.b64encode(encode_png(image)).decode()
