"""The parts that all cipher pictures share: letter tiles, and a line of text above and below."""

from collections.abc import Container, Sequence

from zebra_cot.builders.drawing import COLOURS, Canvas, Colour, Point, mix, readable_on, text_size

CURRENT = mix(COLOURS["white"], COLOURS["orange"], 0.65)
RESULT = mix(COLOURS["white"], COLOURS["green"], 0.55)
# The y coordinates of the input line and the output line.
SOURCE_LINE = 66
RESULT_LINE = 478
_LINE_WIDTH = 496


def tile(canvas: Canvas, centre: Point, side: float, text: str, fill: Colour | None = None) -> None:
    theme = canvas.style.theme
    (x, y), fill = centre, fill or theme.cell
    canvas.rectangle((x - side / 2, y - side / 2, x + side / 2, y + side / 2), fill, theme.line, 1)
    if text:
        canvas.text(centre, text, side * 0.56, readable_on(fill), bold=True)


def text_line(
    canvas: Canvas,
    y: float,
    groups: Sequence[str],
    current: Container[int] = (),
    colour: Colour = CURRENT,
    shown: int | None = None,
) -> None:
    """Groups of letters side by side, some highlighted. Only the first `shown` are filled in."""
    theme = canvas.style.theme
    letters = sum(map(len, groups))
    pitch = min(26, _LINE_WIDTH / (letters + 0.4 * len(groups)))
    x = 256 - pitch * (letters + 0.4 * (len(groups) - 1)) / 2
    # The widest letter must not touch its neighbours.
    size = 100 * (pitch - 1) / text_size("W", 100, bold=True)[0]
    for number, group in enumerate(groups):
        fill = colour if number in current else theme.cell
        canvas.rectangle((x - 2, y - 17, x + pitch * len(group) + 2, y + 17), fill, theme.line, 1)
        for index, letter in enumerate(group if shown is None or number < shown else ""):
            canvas.text((x + (index + 0.5) * pitch, y), letter, size, readable_on(fill), bold=True)
        x += pitch * (len(group) + 0.4)
