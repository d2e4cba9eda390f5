"""The composition chart: a bar for each config, under its category, coloured by origin."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from zebra_cot.dataset_card.assets import asset_name
from zebra_cot.io.atomic import atomic_path
from zebra_cot.io.images import encode_png

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
INK, FAINT_INK = "#1f2328", "#59636e"
WIDTH, MARGIN, LINE, FONT_SIZE = 852, 16, 24, 15
BARS_START, LONGEST_BAR, LONGEST_NAME = 230, 460, 26


class Bar(NamedTuple):
    category: str
    config: str
    rows: Mapping[str, int]  # by origin


def make_chart(folder: Path, bars: Sequence[Bar], origins: Sequence[str]) -> str:
    """Draw the chart unless it is there already. Each of `origins` always has the same colour."""
    name = asset_name("composition", ".png", bars)
    if not (folder / name).exists():
        chart = _draw(bars, dict(zip(origins, COLOURS, strict=False)))
        with atomic_path(folder / name) as scratch:
            scratch.write_bytes(encode_png(chart))
    return name


def _draw(bars: Sequence[Bar], colours: Mapping[str, str]) -> Image.Image:
    groups = [(name, list(own)) for name, own in groupby(bars, key=lambda bar: bar.category)]
    height = 2 * MARGIN + LINE * (1 + len(bars)) + LINE * 3 // 2 * len(groups)
    # The background is opaque, so that the labels can be read on a dark page.
    image = Image.new("RGB", (WIDTH, height), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(FONT_SIZE)
    sizes = [sum(bar.rows.values()) for bar in bars]
    scale = LONGEST_BAR / max(sizes)

    def label(x: float, y: float, text: str, ink: str = INK) -> None:
        draw.text((x, y + LINE / 2), text, ink, font, anchor="lm")

    def share(own: Sequence[Bar]) -> str:
        rows = sum(sum(bar.rows.values()) for bar in own)
        return f"{rows:,} ({rows / sum(sizes):.1%})"

    x, y = float(MARGIN), MARGIN
    for origin, colour in colours.items():
        if any(origin in bar.rows for bar in bars):
            draw.rectangle((x, y + 5, x + 13, y + LINE - 6), colour)
            label(x + 20, y, origin)
            x += 44 + font.getlength(origin)
    for category, own in groups:
        y += LINE * 3 // 2
        label(MARGIN, y, f"{category}: {share(own)}")
        draw.line((MARGIN, y + LINE - 1, WIDTH - MARGIN, y + LINE - 1), "#d1d9e0")
        for bar in own:
            x, y = BARS_START, y + LINE
            cut = "..." if len(bar.config) > LONGEST_NAME else ""
            label(2 * MARGIN, y, bar.config[: LONGEST_NAME - len(cut)] + cut, FAINT_INK)
            for origin, rows in bar.rows.items():
                draw.rectangle((x, y + 5, x + rows * scale, y + LINE - 4), colours[origin])
                x += rows * scale
            label(x + 8, y, share([bar]), FAINT_INK)
    return image
