"""Shop receipts, laid out on a desk."""

from dataclasses import dataclass
from random import Random

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import Box, Colour, mix
from zebra_cot.builders.drawing.colours import PRINT
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.visual_search.tour import FAINT_PRINT

WIDTH = 136


@dataclass(frozen=True)
class Slip:
    box: Box
    date: Box
    items: dict[str, Box]


def money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def draw_receipts(state: State, style: Style) -> tuple[Scene2D, dict[str, Slip]]:
    desk = mix(style.theme.block, (150, 110, 70), 0.5)
    page, slips = Scene2D(style, desk), {}
    for y in range(0, 512, 64):
        page.rectangle((0, y, 512, y + 1), mix(desk, PRINT, 0.3))
    for number, receipt in enumerate(state["receipts"]):
        right, down = receipt["shift"]
        corner = (6 + number % 3 * 168 + right, 14 + number // 3 * 250 + down)
        slips[receipt["shop"]] = _draw_receipt(page, receipt, corner, state["print"], desk)
    return page, slips


def _draw_receipt(
    page: Scene2D, receipt: State, corner: tuple[int, int], size: int, desk: Colour
) -> Slip:
    (left, top), pitch = corner, size + 5
    right, middle = left + WIDTH, left + WIDTH / 2
    bottom = top + 82 + pitch * len(receipt["cents"]) + 8
    page.rectangle((left + 3, top + 3, right + 3, bottom + 3), mix(desk, PRINT, 0.5))
    page.rectangle((left, top, right, bottom), page.style.theme.cell)
    page.text(complex(middle, top + 13), receipt["shop"], size + 2, anchor="mm", bold=True)
    page.text(complex(middle, top + 28), receipt["date"], size, anchor="mm")
    items: dict[str, Box] = {}
    y = top + 48
    for item, cents in receipt["cents"].items():
        page.text(complex(left + 14, y), item, size)
        page.text(complex(right - 14, y), money(cents), size, anchor="rm")
        items[item] = (left + 10, y - pitch / 2 + 1, right - 10, y + pitch / 2 - 1)
        y += pitch
    for rule in (top + 38, y - 4):
        page.rectangle((left + 10, rule, right - 10, rule + 1), FAINT_PRINT)
    total = sum(receipt["cents"].values())
    page.text(complex(left + 14, y + 6), "TOTAL", size, bold=True)
    page.text(complex(right - 14, y + 6), money(total), size, anchor="rm", bold=True)
    bars = Random(total)
    for x in range(left + 28, right - 28, 4):
        page.rectangle((x, y + 19, x + bars.randint(1, 3), y + 33), PRINT)
    return Slip((left, top, right, bottom), (middle - 34, top + 22, middle + 34, top + 34), items)
