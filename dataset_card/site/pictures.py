"""A row's pictures as files of the site."""

from io import BytesIO
from pathlib import Path

from PIL import Image

from zebra_cot.hashing import bytes_digest
from zebra_cot.io.images import MAX_PIXELS, decode_image, to_rgb

# Smaller files are copied as they are, which takes no time and loses nothing.
MAX_COPIED_BYTES = 150_000
MAX_SIDE = 1280
FILE_NAME = r"[0-9a-f]{32}\.(png|jpeg)"


def save_picture(data: bytes, folder: Path) -> tuple[Image.Image, str]:
    """Write a picture that a browser can show. Returns it, not yet decoded, and its file's name."""
    if not _can_be_copied(data):
        image, buffer = to_rgb(decode_image(data)), BytesIO()
        image.thumbnail((MAX_SIDE, MAX_SIDE))
        image.save(buffer, "JPEG", quality=88, subsampling=0)
        data = buffer.getvalue()
    picture = Image.open(BytesIO(data))
    name = f"{bytes_digest(data)}.{str(picture.format).lower()}"
    (folder / name).write_bytes(data)
    return picture, name


def _can_be_copied(data: bytes) -> bool:
    if len(data) > MAX_COPIED_BYTES:
        return False
    try:
        image = Image.open(BytesIO(data), formats=("PNG", "JPEG"))
        image.verify()
    except (Image.DecompressionBombError, OSError, SyntaxError, ValueError):
        return False  # decoding it will report the error
    # EXIF may rotate a photograph, and may hold its GPS position.
    return "exif" not in image.info and image.width * image.height <= MAX_PIXELS
