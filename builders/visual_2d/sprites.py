"""Small everyday objects, which fill the built-in scenes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from PIL import Image, ImageChops, ImageDraw, ImageFilter

from zebra_cot.builders.drawing import COLOURS, Colour, Point
from zebra_cot.builders.drawing.marks import Mark, View

# A part is its paint, its shape and its coordinates in a square of GRID units. Paint None is the
# object's own colour. A "cap" is the upper half of an oval.
SpritePart = tuple[Colour | None, str, tuple[float, ...]]
# Masks in painting order, each with its colour. They leave out the object's own, to be cached.
Layers = list[tuple[Colour | None, Image.Image]]
GRID = 20
SUPERSAMPLING = 6
# Units round the square, so that tilting cuts no corner off.
MARGIN = 3
SHARPEN = [255 * min(3, max(0, (cover - 86) // 21)) // 3 for cover in range(256)]
DARK, LIGHT, GLASS = (55, 48, 48), (250, 250, 245), (205, 230, 245)
STAR = (10, 1, 13, 6.7, 19.3, 7.8, 14.9, 12.4, 15.8, 18.8, 10, 15.9, 4.2, 18.8, 5.1, 12.4, 0.7, 7.8)
SHIRT = (7, 2, 10, 4.5, 13, 2, 19, 5.5, 17, 10, 15, 9, 15, 19, 5, 19, 5, 9, 3, 10, 1, 5.5)

SHAPES: dict[str, tuple[SpritePart, ...]] = {
    "balloon": (
        (DARK, "line", (10, 14, 9, 17, 11, 19)),
        (None, "oval", (4, 1, 16, 14.5)),
        (None, "polygon", (10, 13, 11.5, 15.5, 8.5, 15.5)),
    ),
    "bell": (
        (DARK, "oval", (8, 15, 12, 19)),
        (DARK, "oval", (8.7, 1, 11.3, 3.6)),
        (None, "cap", (4.5, 2.5, 15.5, 14.5)),
        (None, "polygon", (4.5, 8.4, 15.5, 8.4, 16, 13, 18.5, 16.5, 1.5, 16.5, 4, 13)),
    ),
    "boat": (
        (DARK, "line", (9, 1.5, 9, 13)),
        (LIGHT, "polygon", (8, 4, 8, 11, 3, 11)),
        (None, "polygon", (10, 1.5, 17.5, 11, 10, 11)),
        (None, "polygon", (1, 13, 19, 13, 15.5, 19, 4.5, 19)),
    ),
    "bottle": (
        (None, "polygon", (8.3, 3, 11.7, 3, 11.7, 6, 14.5, 9, 14.5, 19, 5.5, 19, 5.5, 9, 8.3, 6)),
        (DARK, "box", (8, 1, 12, 3)),
    ),
    "car": (
        (None, "polygon", (1, 11, 4, 10, 6, 5, 13, 5, 15.5, 10, 19, 11, 19, 16.5, 1, 16.5)),
        (GLASS, "polygon", (7, 6.5, 12.2, 6.5, 13.7, 9.6, 5.8, 9.6)),
        (DARK, "oval", (3, 14.5, 7.5, 19)),
        (DARK, "oval", (12.5, 14.5, 17, 19)),
    ),
    "fish": (
        (None, "oval", (1, 6, 15, 16)),
        (None, "polygon", (12, 11, 19, 6, 19, 16)),
        (DARK, "oval", (3.6, 9, 5.6, 11)),
    ),
    "flag": (
        (None, "polygon", (3.5, 2, 19, 2, 15.5, 7.5, 19, 13, 3.5, 13)),
        (DARK, "line", (3, 1.5, 3, 19)),
    ),
    "heart": (
        (None, "oval", (1, 2.5, 10.6, 12)),
        (None, "oval", (9.4, 2.5, 19, 12)),
        (None, "polygon", (2.1, 10.2, 10, 7, 17.9, 10.2, 10, 19)),
    ),
    "house": (
        (DARK, "box", (14, 2.5, 15.8, 7)),
        (None, "polygon", (10, 1.5, 19.3, 10, 16.5, 10, 16.5, 19, 3.5, 19, 3.5, 10, 0.7, 10)),
        (DARK, "box", (8.3, 13.5, 11.7, 19)),
    ),
    "mug": (
        (None, "ring", (10, 6.5, 19, 15.5)),
        (None, "box", (2, 4, 14, 19)),
        (DARK, "oval", (2, 2.5, 14, 5.5)),
    ),
    "mushroom": (
        (LIGHT, "polygon", (7.5, 11, 12.5, 11, 13.5, 19, 6.5, 19)),
        (None, "cap", (1, 2, 19, 22)),
    ),
    "shirt": ((None, "polygon", SHIRT),),
    "star": ((None, "polygon", (*STAR, 7, 6.7)),),
    "umbrella": (
        (DARK, "line", (10, 1, 10, 17.5, 8.8, 19, 7.2, 19, 6, 17.5)),
        (None, "cap", (1, 2, 19, 20)),
    ),
}
KINDS = tuple(SHAPES)
# Far enough apart to be told from each other on an object of 20 pixels.
PAINTS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown")
PATTERNS = ("plain", "striped", "dotted")


@dataclass(eq=False, kw_only=True)
class Sprite(Mark):
    """An object in a `Scene2D`, drawn by `stamp`."""

    look: Sequence[str]
    tilt: int = 0

    def paint(self, view: View) -> None:
        (x, y), scale = view.point(self.points[0]), view.canvas.style.scale
        pixels = round(self.width * view.zoom * scale)
        stamp(view.canvas.image, (x * scale, y * scale), pixels, self.look, self.tilt)


def an(name: str) -> str:
    """As in "a red mug" and "an orange mug"."""
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def stamp(
    image: Image.Image, at: Point, pixels: int, look: Sequence[str], tilt: int = 0
) -> tuple[tuple[int, int], Image.Image]:
    """Draw an object, and return the corner and the mask of its silhouette.

    `look` is the object's kind, colour and pattern. `pixels` is its width, `tilt` in degrees.
    """
    kind, paint, pattern = look
    resized = _enlarged if pixels > GRID * SUPERSAMPLING else _reduced
    layers = resized(kind, pattern, tilt, round(pixels * (1 + 2 * MARGIN / GRID)))
    silhouette = layers[0][1]
    corner = round(at[0] - silhouette.width / 2), round(at[1] - silhouette.height / 2)
    pen = ImageDraw.Draw(image)
    for colour, mask in layers:
        pen.bitmap(corner, mask, colour or COLOURS[paint])
    return corner, silhouette


@lru_cache(maxsize=2048)
def _reduced(kind: str, pattern: str, tilt: int, side: int) -> Layers:
    layers = _tilted_layers(kind, pattern, tilt)
    return [(colour, mask.resize((side, side), Image.Resampling.BOX)) for colour, mask in layers]


def _enlarged(kind: str, pattern: str, tilt: int, side: int) -> Layers:
    """Sharpened, as blurred edges would have too many colours for a palette."""
    return [
        (colour, mask.resize((side, side), Image.Resampling.BILINEAR).point(SHARPEN))
        for colour, mask in _tilted_layers(kind, pattern, tilt)
    ]


@lru_cache(maxsize=256)
def _tilted_layers(kind: str, pattern: str, tilt: int) -> Layers:
    layers = _upright_layers(kind, pattern)
    return [(colour, mask.rotate(tilt, Image.Resampling.BILINEAR)) for colour, mask in layers]


@lru_cache(maxsize=len(KINDS) * len(PATTERNS))
def _upright_layers(kind: str, pattern: str) -> Layers:
    """The dark parts are those that no later layer covers."""
    size = ((GRID + 2 * MARGIN) * SUPERSAMPLING,) * 2
    whole = Image.new("L", size)
    masks = {colour: Image.new("L", size) for colour in (None, LIGHT, GLASS)}
    for paint, shape, units in SHAPES[kind]:
        part = _part_mask(size, shape, [(unit + MARGIN) * SUPERSAMPLING for unit in units])
        whole.paste(255, mask=part)
        for colour, mask in masks.items():
            mask.paste(255 * (colour == paint), mask=part)
    masks[LIGHT].paste(255, mask=ImageChops.darker(masks[None], _pattern_mask(size, pattern)))
    outline = whole.filter(ImageFilter.BoxBlur(3)).point(lambda cover: min(255, 5 * cover))
    smooth = ImageFilter.BoxBlur(1)
    return [(DARK, outline), *((c, m.filter(smooth)) for c, m in masks.items() if m.getbbox())]


def _part_mask(size: tuple[int, int], shape: str, at: list[float]) -> Image.Image:
    mask = Image.new("L", size)
    pen = ImageDraw.Draw(mask)
    if shape == "cap":
        pen.pieslice(at, 180, 360, fill=255)
    elif shape == "ring":
        pen.ellipse(at, outline=255, width=2 * SUPERSAMPLING)
    elif shape == "line":
        pen.line(at, fill=255, width=SUPERSAMPLING // 2)
    else:
        {"oval": pen.ellipse, "box": pen.rectangle, "polygon": pen.polygon}[shape](at, fill=255)
    return mask


def _pattern_mask(size: tuple[int, int], pattern: str) -> Image.Image:
    """On an object of 44 pixels, a stripe is 5 pixels wide and a dot 8."""
    mask = Image.new("L", size)
    pen = ImageDraw.Draw(mask)
    for row, y in enumerate((5.5, 10.5, 15.5)):
        level = (y + MARGIN) * SUPERSAMPLING
        if pattern == "striped":
            pen.line((0, level, size[0], level), fill=255, width=round(2.3 * SUPERSAMPLING))
        elif pattern == "dotted":
            for x in (4, 10, 16) if row % 2 else (7, 13):
                pen.circle(((x + MARGIN) * SUPERSAMPLING, level), 1.8 * SUPERSAMPLING, fill=255)
    return mask
