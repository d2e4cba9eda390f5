"""Pictures as a service takes them: the stored bytes where it can, and else the nearest thing."""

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
    """Bytes are counted in base64. Past `crowd` pictures, the longest side is `crowded_side`."""

    picture_bytes: int
    request_bytes: int
    side: int = 65_535
    crowd: int = 0
    crowded_side: int | None = None


@dataclass(frozen=True)
class Attachment:
    data: bytes
    media_type: str
    resized: bool = False

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()


def attach(pieces: Sequence[EncodedPart], limits: ImageLimits) -> list[str | Attachment]:
    check_row_pixels(pictures(pieces))
    sizes = [len(picture) for picture in pictures(pieces)]
    side = limits.crowded_side if limits.crowded_side and len(sizes) > limits.crowd else limits.side
    # Base64 takes 4 bytes for 3, and a twentieth is left for the text.
    each, total = (limit * 3 // 4 for limit in (limits.picture_bytes, limits.request_bytes))
    allowance = min(each, _fair_share(sizes, total * 19 // 20))
    return [piece if isinstance(piece, str) else _fit(piece, side, allowance) for piece in pieces]


def _fair_share(sizes: list[int], total: int) -> int:
    """The largest cap on one picture under which all fit, so that small ones stay untouched."""
    for place, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - place)):
            return share
        total -= size
    return total + max(sizes, default=0)


def _fit(data: bytes, side: int, allowance: int) -> Attachment:
    header = open_image(data)
    fits = max(header.size) <= side
    if fits and len(data) <= allowance and _looks_the_same_everywhere(header):
        return Attachment(data, Image.MIME[str(header.format)])
    image = to_rgb(decode_image(data))
    if fits and len(lossless := encode_png(image)) <= allowance:
        return Attachment(lossless, "image/png")
    side = min(side, max(image.size))
    for _ in range(_MAX_SHRINKS):
        buffer = BytesIO()
        smaller = ImageOps.contain(image, (side, side), Image.Resampling.LANCZOS)
        smaller.save(buffer, "JPEG", quality=92)
        if buffer.tell() <= allowance:
            break
        side = max(1, int(side * _SHRINK))
    return Attachment(buffer.getvalue(), "image/jpeg", resized=True)


def _looks_the_same_everywhere(header: Image.Image) -> bool:
    """Services differ on what lies behind transparency, and on whether they turn a photograph."""
    if header.format not in ("PNG", "JPEG") or header.mode not in ("RGB", "P", "L"):
        return False
    is_turned = "exif" in header.info and header.getexif().get(ExifTags.Base.Orientation, 1) != 1
    return not (header.has_transparency_data or is_turned)
