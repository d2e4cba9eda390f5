"""Turning a line's boxes into one region of the upright photo, repairing them if possible."""

from io import BytesIO

from PIL import ExifTags, Image

from zebra_cot.builders.drawing import Box, Point
from zebra_cot.builders.drawing.plane import union
from zebra_cot.io.images import FORMATS
from zebra_cot.io.rejects import UnusableError

# A box with less inside the image was measured on another image, so clipping would not fix it.
MIN_SHARE_INSIDE = 0.8
MIN_SIDE = 2
# For the EXIF orientations that swap the axes: whether x and y are then mirrored.
MIRRORED = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


def stated_region(boxes: list[Box], size: Point) -> tuple[Box, list[str]]:
    """The union of the usable boxes as fractions of the stated size, and the repairs made."""
    kept, repairs, fault = [], set(), UnusableError("empty box", "'bboxs' is empty")
    for box in boxes:
        left, top, right, bottom = box
        clipped = (max(0, left), max(0, top), min(size[0], right), min(size[1], bottom))
        if min(right - left, bottom - top) < MIN_SIDE:
            fault = UnusableError("empty box", f"{list(box)} is not [x1, y1, x2, y2] in pixels")
        elif _area(clipped) < MIN_SHARE_INSIDE * _area(box):
            fault = UnusableError(
                "box outside the image", f"{list(box)} in {size[0]:g}x{size[1]:g}"
            )
        else:
            kept.append(clipped)
            if clipped != box:
                repairs.add("box clipped to the image")
    if not kept:
        raise fault
    if len(kept) < len(boxes):
        repairs.add("unusable box dropped")
    left, top, right, bottom = union(kept)
    return (left / size[0], top / size[1], right / size[0], bottom / size[1]), sorted(repairs)


def region_in_photo(
    fractions: Box, stated: Point, size: Point, data: bytes
) -> tuple[Box, list[str]]:
    """The region in the pixels of the upright photo of `size`, whose file holds `data`."""
    left, top, right, bottom = fractions
    orientation, repairs = _orientation(data), []
    if _same_shape(stated, size):
        # The stated size also fits the image before its EXIF rotation, so the box is ambiguous.
        if orientation in (2, 3, 4) or (
            orientation in MIRRORED and _same_shape(stated[::-1], size)
        ):
            repairs.append("box taken to be on the upright image, not the stored one")
    elif orientation in MIRRORED and _same_shape(stated[::-1], size):
        stated, (flip_x, flip_y) = stated[::-1], MIRRORED[orientation]
        left, top, right, bottom = top, left, bottom, right
        left, right = (1 - right, 1 - left) if flip_x else (left, right)
        top, bottom = (1 - bottom, 1 - top) if flip_y else (top, bottom)
        repairs.append("box turned with the image's EXIF")
    else:
        raise UnusableError(
            "image has another shape", f"{size[0]}x{size[1]}, not {stated[0]:g}x{stated[1]:g}"
        )
    if stated != size:
        repairs.append("box scaled to the image's real size")
    return (left * size[0], top * size[1], right * size[0], bottom * size[1]), repairs


def _area(box: Box) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def _same_shape(first: Point, second: Point) -> bool:
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= 0.01


def _orientation(data: bytes) -> object:
    return Image.open(BytesIO(data), formats=FORMATS).getexif().get(ExifTags.Base.Orientation)
