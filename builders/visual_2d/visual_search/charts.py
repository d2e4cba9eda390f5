"""A dashboard of small bar and line charts, with each value printed by its mark."""

from dataclasses import dataclass

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import COLOURS, Box, Colour, mix
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.visual_search.tour import FAINT_PRINT

KINDS = ("columns", "bars", "line")
TINTS = ("blue", "green", "orange", "purple", "cyan", "brown")
TOP, MARGIN = 30, 4


@dataclass(frozen=True)
class Panel:
    """`slots` holds each month's name, mark and value."""

    box: Box
    slots: list[Box]


def draw_dashboard(state: State, style: Style) -> tuple[Scene2D, dict[str, Panel]]:
    page, size = Scene2D(style, mix(style.theme.paper, style.theme.line, 0.3)), state["print"]
    title = f"{state['measure'].capitalize()} by town, {state['year']}"
    page.text(complex(256, 16), title, 15, style.theme.ink, "mm", bold=True)
    across = round(len(state["charts"]) ** 0.5)
    width, height = (512 - MARGIN) / across, (512 - TOP) / across
    panels = {}
    for number, chart in enumerate(state["charts"]):
        left, top = MARGIN + number % across * width, TOP + number // across * height
        box = (left, top, left + width - MARGIN, top + height - MARGIN)
        page.rectangle(box, style.theme.cell, style.theme.line)
        page.text(complex(left + 7, top + 11), chart["town"], size + 2, bold=True)
        plot = (left + 6, top + 24, box[2] - 6, box[3] - 5)
        draw = _draw_bars if chart["kind"] == "bars" else _draw_upright
        panels[chart["town"]] = Panel(box, draw(page, state, chart, plot, COLOURS[chart["tint"]]))
    return page, panels


def _draw_bars(page: Scene2D, state: State, chart: State, plot: Box, colour: Colour) -> list[Box]:
    (left, top, right, bottom), size = plot, state["print"]
    pitch, axis = (bottom - top) / len(state["months"]), left + 2.8 * size
    slots = []
    for number, (month, value) in enumerate(zip(state["months"], chart["values"], strict=True)):
        y = top + (number + 0.5) * pitch
        end = axis + (right - axis - 2.6 * size) * value / max(chart["values"])
        page.text(complex(axis - 3, y), month[:3], size, FAINT_PRINT, "rm")
        page.rectangle((axis, y - 0.3 * pitch, end, y + 0.3 * pitch), colour)
        page.text(complex(end + 3, y), str(value), size)
        slots.append((left, y - 0.45 * pitch, end + 2.6 * size, y + 0.45 * pitch))
    page.rectangle((axis - 1, top, axis, bottom), FAINT_PRINT)
    return slots


def _draw_upright(
    page: Scene2D, state: State, chart: State, plot: Box, colour: Colour
) -> list[Box]:
    (left, top, right, bottom), size = plot, state["print"]
    pitch, axis = (right - left) / len(state["months"]), bottom - size - 4
    rise = (axis - top - size - 6) / max(chart["values"])
    points = [(left + (n + 0.5) * pitch, axis - rise * v) for n, v in enumerate(chart["values"])]
    if chart["kind"] == "line":
        pale = mix(colour, COLOURS["white"], 0.4)
        page.line(*(complex(*point) for point in points), colour=pale, width=1.5)
    slots = []
    for (x, y), month, value in zip(points, state["months"], chart["values"], strict=True):
        if chart["kind"] == "line":
            page.dot(complex(x, y), colour, 2.5)
            # A clear ground, or a steep line would strike the figure through.
            ground = (x - 1.1 * size, y - size - 4.5, x + 1.1 * size, y - 3.5)
            page.rectangle(ground, page.style.theme.cell)
        else:
            page.rectangle((x - 0.33 * pitch, y, x + 0.33 * pitch, axis), colour)
        page.text(complex(x, y - size / 2 - 4), str(value), size, anchor="mm")
        page.text(complex(x, bottom - size / 2), month[:3], size, FAINT_PRINT, "mm")
        slots.append((x - 0.48 * pitch, y - size - 6, x + 0.48 * pitch, bottom + 2))
    page.rectangle((left, axis, right, axis + 1), FAINT_PRINT)
    return slots
