"""Fitting pictures to an API's limits: as stored if possible, else re-encoded or downscaled."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

from PIL import ExifTags, Image, ImageOps

from zebra_cot.clients.prompts import EncodedPart, pictures
from zebra_cot.io.images import check_row_pixels, decode_image, encode_png, open_image, to_rgb

_SHRINK = 0.8
_MAX_SHRINKS = 30


@dataclass(frozen=True)
class ImageLimits:
    """Bytes are counted in base64. Above `many_images` pictures, `side_if_many` replaces `side`."""

    picture_bytes: int
    request_bytes: int
    side: int = 65_535
    many_images: int = 0
    side_if_many: int | None = None


@dataclass(frozen=True)
class Attachment:
    data: bytes
    media_type: str
    resized: bool = False

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()


def attach(parts: Sequence[EncodedPart], limits: ImageLimits) -> list[str | Attachment]:
    check_row_pixels(pictures(parts))
    sizes = [len(picture) for picture in pictures(parts)]
    is_many = len(sizes) > limits.many_images
    side = (is_many and limits.side_if_many) or limits.side
    # Base64 takes 4 bytes for 3, and a twentieth is left for the text.
    each, total = (limit * 3 // 4 for limit in (limits.picture_bytes, limits.request_bytes))
    max_bytes = min(each, _max_size_each(sizes, total * 19 // 20))
    return [part if isinstance(part, str) else _fit(part, side, max_bytes) for part in parts]


def _max_size_each(sizes: list[int], total: int) -> int:
    """The largest per-picture size at which all fit in `total`. Smaller pictures keep theirs."""
    for index, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - index)):
            return share
        total -= size
    return total + max(sizes, default=0)


def _fit(data: bytes, side: int, max_bytes: int) -> Attachment:
    header = open_image(data)
    fits = max(header.size) <= side
    if fits and len(data) <= max_bytes and _is_portable(header):
        return Attachment(data, Image.MIME[str(header.format)])
    image = to_rgb(decode_image(data))
    if fits and len(lossless := encode_png(image)) <= max_bytes:
        return Attachment(lossless, "image/png")
    side = min(side, max(image.size))
    for _ in range(_MAX_SHRINKS):
        buffer = BytesIO()
        smaller = ImageOps.contain(image, (side, side), Image.Resampling.LANCZOS)
        smaller.save(buffer, "JPEG", quality=92)
        if buffer.tell() <= max_bytes:
            break
        side = max(1, int(side * _SHRINK))
    return Attachment(buffer.getvalue(), "image/jpeg", resized=True)


def _is_portable(header: Image.Image) -> bool:
    """Providers differ in how they treat transparency and EXIF rotation."""
    if header.format not in ("PNG", "JPEG") or header.mode not in ("RGB", "P", "L"):
        return False
    is_rotated = "exif" in header.info and header.getexif().get(ExifTags.Base.Orientation, 1) != 1
    return not (header.has_transparency_data or is_rotated)
