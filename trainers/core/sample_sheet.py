"""Draw a question, its reference trace and the model's trace as one contact sheet."""

import textwrap
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from zebra_cot.io.images import to_rgb
from zebra_cot.trace import Part, Trace

SIDE, GAP, LINE = 192, 12, 15
COLUMNS, CHARACTERS = 6, 32
MAX_LINES, MAX_CARDS = 14, 18
FONT = ImageFont.load_default(12)

Card = tuple[list[str], Image.Image | None]


def draw_sheet(reference: Trace, generated: Trace, title: str) -> Image.Image:
    sections = {
        "Question": reference.question,
        "Dataset": reference.response,
        title: generated.response,
    }
    strips = []
    for heading, parts in sections.items():
        strips.append(_heading(heading))
        cards = _cards(parts)
        strips += [_row(cards[at : at + COLUMNS]) for at in range(0, len(cards), COLUMNS)]
    return Image.fromarray(np.vstack([np.asarray(strip) for strip in strips]))


def _cards(parts: Sequence[Part]) -> list[Card]:
    """A picture goes under the text before it. A long trace shows only its start and end."""
    cards: list[Card] = []
    for part in parts:
        if isinstance(part, str):
            lines = textwrap.wrap(part, CHARACTERS, max_lines=MAX_LINES, placeholder=" ...")
            cards.append((lines, None))
        elif cards and cards[-1][1] is None:
            cards[-1] = cards[-1][0], part
        else:
            cards.append(([], part))
    if len(cards) <= MAX_CARDS:
        return cards
    return [*cards[: MAX_CARDS - 2], ([f"({len(cards) - MAX_CARDS + 1} more)"], None), cards[-1]]


def _row(cards: Sequence[Card]) -> Image.Image:
    top = GAP // 2 + LINE * max((len(lines) for lines, image in cards if image), default=0)
    heights = (top + SIDE if image else LINE * len(lines) for lines, image in cards)
    row = _blank(max(heights) + GAP)
    for column, (lines, image) in enumerate(cards):
        left = GAP + column * (SIDE + GAP)
        for number, line in enumerate(lines):
            ImageDraw.Draw(row).text((left, number * LINE), line, "black", FONT)
        if image:
            is_small = max(image.size) < SIDE
            method = Image.Resampling.NEAREST if is_small else Image.Resampling.LANCZOS
            scale = SIDE / max(image.size)
            width, height = (max(1, round(side * scale)) for side in image.size)
            shown = to_rgb(image).resize((width, height), method)
            row.paste(ImageOps.expand(shown, 1, "grey"), (left, top))
    return row


def _heading(text: str) -> Image.Image:
    strip = _blank(LINE + GAP)
    draw = ImageDraw.Draw(strip)
    draw.rectangle((0, 0, strip.width, LINE + GAP // 2), "#e4e4e4")
    draw.text((GAP, GAP // 4), text, "black", FONT)
    return strip


def _blank(height: int) -> Image.Image:
    return Image.new("RGB", (COLUMNS * (SIDE + GAP) + GAP, height), "white")
