"""The pieces as RGBA sprites."""

from functools import cache

import chess
import numpy as np
from PIL import Image, ImageFilter

from zebra_cot.builders.drawing import COLOURS, DESIGN_SIZE, Canvas, Style

# Below this many pixels per square, glyphs blur, so each piece is a 4 by 4 dot pattern.
MIN_GLYPH_PIXELS = 16
PATTERN_SIDE = 4
PATTERNS = {
    chess.PAWN: ".... .##. .##. ....",
    chess.KNIGHT: "###. ..#. .##. ....",
    chess.BISHOP: ".#.. #.#. .#.. ....",
    chess.ROOK: "#.#. ###. ###. ....",
    chess.QUEEN: "#..# .##. .##. #..#",
    chess.KING: ".##. #### .##. .##.",
}
IVORY, EBONY = (253, 251, 245), (24, 22, 24)
SHADES = 4


@cache
def sprite(piece: chess.Piece, pixels: int) -> Image.Image:
    if pixels < MIN_GLYPH_PIXELS:
        dots = [[255 * (dot == "#") for dot in row] for row in PATTERNS[piece.piece_type].split()]
        image = Image.new("RGBA", (PATTERN_SIDE,) * 2, COLOURS[chess.COLOR_NAMES[piece.color]])
        image.putalpha(Image.fromarray(np.array(dots, np.uint8)))
        return image.resize((pixels, pixels), Image.Resampling.NEAREST)
    # The font's glyphs are only outlines, so a light fill goes behind them to hide the square.
    size = max(3 * pixels, 128)
    ink = _ink(piece.unicode_symbol(), size)
    if piece.color == chess.WHITE:
        ink = ink.filter(ImageFilter.MaxFilter(3))
    image = Image.new("RGBA", ink.size, IVORY)
    image.paste(EBONY, mask=ink)
    image.putalpha(_silhouette(ink))
    return _posterised(image.resize((pixels, pixels), Image.Resampling.LANCZOS))


def _posterised(image: Image.Image) -> Image.Image:
    """Few shades keep a board within a palette, which makes it smaller and quicker to store."""
    levels = np.asarray(image) / 255
    light, alpha = (np.round(levels[..., n] * (SHADES - 1)) / (SHADES - 1) for n in (1, 3))
    colours = np.add(EBONY, light[..., None] * np.subtract(IVORY, EBONY))
    return Image.fromarray(np.dstack([colours, 255 * alpha]).round().astype(np.uint8))


def _ink(symbol: str, size: int) -> Image.Image:
    canvas = Canvas(Style(size), COLOURS["black"])
    canvas.glyph((DESIGN_SIZE / 2, 455), symbol, 545, COLOURS["white"], anchor="ms")
    return canvas.image.convert("L").point(lambda level: 255 * (level > 127))


def _silhouette(ink: Image.Image) -> Image.Image:
    """Fill the glyph: its ink, and every pixel with ink on all four sides."""
    levels = np.asarray(ink)
    shadows = [np.rot90(np.maximum.accumulate(np.rot90(levels, turn)), -turn) for turn in range(4)]
    return Image.fromarray(np.minimum.reduce(shadows))
