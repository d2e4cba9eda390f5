"""A filled-in shipping form: rows of tick boxes, a block for each party, and notes."""

from dataclasses import dataclass, field

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import Box, mix
from zebra_cot.builders.drawing.colours import PRINT
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.visual_search.tour import FAINT_PRINT

PEN = (20, 45, 150)
TICK = (2, 4.5 + 3j, 9 - 4j)
WIDTH, PITCH = 158, 164


@dataclass
class Block:
    box: Box
    lines: dict[str, Box] = field(default_factory=dict)


def draw_form(state: State, style: Style) -> tuple[Scene2D, dict[str, Block]]:
    """The blocks go by their headings, and the notes by "Note 1" and so on."""
    page, size = Scene2D(style, style.theme.paper), state["print"]
    page.rectangle((6, 6, 506, 506), style.theme.cell, style.theme.line)
    page.text(complex(14, 23), state["title"], 15, bold=True)
    page.text(complex(498, 23), f"No. {state['number']}", 11, PEN, "rm")
    blocks = {}
    for column, (heading, ticked) in enumerate(state["ticks"].items()):
        block = blocks[heading] = _block(page, heading, column, 40, 78, size)
        for number, role in enumerate(state["parties"]):
            x, y = block.box[0] + 8 + number % 2 * 76, 69 + number // 2 * 18
            page.rectangle((x, y - 5, x + 10, y + 5), outline=FAINT_PRINT)
            page.text(complex(x + 14, y), role, size)
            if role == ticked:
                page.line(*(complex(x, y) + offset for offset in TICK), colour=PEN, width=1.5)
            block.lines[role] = (x - 2, y - 7, x + 68, y + 7)
    for number, (role, fields) in enumerate(state["parties"].items()):
        top = 126 + number // 3 * 130
        block = blocks[role] = _block(page, role, number % 3, top, 122, size)
        left, right = block.box[0] + 8, block.box[2] - 8
        for line, (name, value) in enumerate(fields.items()):
            y = top + 28 + 16 * line
            page.text(complex(left, y), name, size, FAINT_PRINT)
            page.text(complex(left + 56, y), str(value), size, PEN)
            page.rectangle((left + 53, y + 6, right, y + 7), style.theme.line)
            block.lines[name] = (left - 2, y - 7, right, y + 7)
    page.text(complex(14, 393), "Notes on terms of payment", size + 1, bold=True)
    for number, days in enumerate(state["notes"]):
        left, y = 13 + number // 6 * PITCH, 411 + number % 6 * 16
        page.text(complex(left + 4, y), f"Note {number + 1}: pay within {days} days", size, PRINT)
        blocks[f"Note {number + 1}"] = Block((left, y - 7, left + WIDTH, y + 7))
    return page, blocks


def _block(page: Scene2D, heading: str, column: int, top: int, height: int, size: int) -> Block:
    theme, left = page.style.theme, 13 + column * PITCH
    page.rectangle((left, top, left + WIDTH, top + 17), mix(theme.cell, theme.line, 0.55))
    page.rectangle((left, top, left + WIDTH, top + height), outline=theme.line)
    page.text(complex(left + 8, top + 9), heading, size + 1, bold=True)
    return Block((left, top, left + WIDTH, top + height))
