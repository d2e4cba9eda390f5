"""A price from one of six receipts. Harder problems identify it through other receipts."""

from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.drawing import Box, Colour, mix
from zebra_cot.builders.drawing.colours import PRINT
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.visual_search.base import (
    FAINT_PRINT,
    Look,
    SearchTask,
    explain_search,
    where,
)
from zebra_cot.builders.visual_2d.visual_search.vocabulary import GROCERIES, MONTHS, PLANTS
from zebra_cot.builders.wording import pick

# Items on a receipt, and the size of the print.
LEVELS = {"easy": (6, 9), "medium": (7, 9), "hard": (9, 8)}
RECEIPTS = 6
SHOP_KINDS = ("Market", "Foods", "Store", "Grocer", "Deli")
WIDTH = 136


@dataclass(frozen=True)
class ReceiptBoxes:
    box: Box
    date: Box
    items: dict[str, Box]


@register_task
class ReadReceipt(SearchTask):
    """Find a price among receipts, by way of a shop, a date or the dearest item."""

    name = "read_receipt"
    answer_type = "number"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        count, size = LEVELS[difficulty]
        goods = rng.sample(GROCERIES, count)
        month = f"{rng.choice(MONTHS)[:3]} {rng.randint(2005, 2024)}"
        # Every receipt has the same goods, so that an item's name points to none of them.
        receipts: list[State] = [
            {
                "shop": f"{plant.capitalize()} {rng.choice(SHOP_KINDS)}",
                "date": f"{day} {month}",
                "cents": dict(
                    zip(rng.sample(goods, count), rng.sample(range(60, 1000), count), strict=True)
                ),
                "shift": [rng.randint(0, 26), rng.randint(0, 24)],
            }
            for plant, day in zip(
                rng.sample(PLANTS, RECEIPTS), rng.sample(range(10, 29), RECEIPTS), strict=True
            )
        ]
        first, second, third = rng.sample(receipts, 3)
        state = {"print": size, "receipts": receipts}
        if difficulty == "easy":
            return {**state, "shop": first["shop"], "item": rng.choice(goods)}
        second["date"] = first["date"]
        if difficulty == "medium":
            return {**state, "same_day_as": first["shop"], "item": rng.choice(goods)}
        return {**state, "same_day_as": first["shop"], "shop": third["shop"]}

    def identity(self, state: State) -> Any:
        receipts = [_receipt(state, state["shop"])] if "shop" in state else []
        if "same_day_as" in state:
            receipts += [_receipt(state, state["same_day_as"]), _same_day(state)]
        line = list(_last_receipt(state)["cents"]).index(_item(state))
        return [list(map(state["receipts"].index, receipts)), line, self.answer(state)]

    def answer(self, state: State) -> str:
        return money(_last_receipt(state)["cents"][_item(state)])

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        page, boxes = _draw_receipts(state, style)
        looks = []

        def look(receipt: State, lead: str, finding: str, items: list[str], dated: bool) -> None:
            regions = boxes[receipt["shop"]]
            details = [regions.date] * dated + [regions.items[item] for item in items]
            side = regions.box[3] - regions.box[1] + 6
            looks.append(
                Look(f"the {receipt['shop']} receipt", regions.box, side, lead, finding, details)
            )

        def at(receipt: State) -> str:
            return where(boxes[receipt["shop"]].box)

        item, last = _item(state), _last_receipt(state)
        price = pick(
            rng,
            f"The line for {item} at {last['shop']} reads {self.answer(state)}.",
            f"At {last['shop']}, the {item} cost {self.answer(state)}.",
        )
        if "same_day_as" in state:
            first, second = _receipt(state, state["same_day_as"]), _same_day(state)
            date = first["date"]
            lead = pick(
                rng,
                f"The date links two receipts, so I start with {first['shop']}, {at(first)}.",
                f"First I need the date on the {first['shop']} receipt, which is {at(first)}.",
            )
            look(first, lead, f"It is dated {date}.", [], dated=True)
            lead = (
                f"Only the day differs between receipts, and the one {at(second)} seems to match."
            )
            finding = f"The {second['shop']} receipt is indeed dated {date}."
            if second is last:
                look(second, lead, f"{finding} {price}", [item], dated=True)
            else:
                runner_up = sorted(second["cents"], key=second["cents"].get)[-2]
                best, next_best = (money(second["cents"][name]) for name in (item, runner_up))
                finding += (
                    f" Its dearest item is {item} at {best}, ahead of {runner_up} at {next_best}."
                )
                look(second, lead, finding, [item], dated=True)
        if "shop" in state:
            lead = (
                f"Every receipt lists {item}, but I want the one from {last['shop']}, {at(last)}."
            )
            look(last, lead, price, [item], dated=False)
        return explain_search(page, _question(state, rng), looks, rng)


def _receipt(state: State, shop: str) -> State:
    return next(receipt for receipt in state["receipts"] if receipt["shop"] == shop)


def _same_day(state: State) -> State:
    first = _receipt(state, state["same_day_as"])
    return next(r for r in state["receipts"] if r["date"] == first["date"] and r is not first)


def _last_receipt(state: State) -> State:
    return _receipt(state, state["shop"]) if "shop" in state else _same_day(state)


def _item(state: State) -> str:
    if "item" in state:
        return str(state["item"])
    cents = _same_day(state)["cents"]
    return str(max(cents, key=cents.get))


def _question(state: State, rng: Random) -> str:
    if "same_day_as" not in state:
        asked = pick(
            rng,
            f"What did the {state['item']} cost at {state['shop']}?",
            f"What price does the {state['shop']} receipt give for {state['item']}?",
        )
    else:
        asked = pick(
            rng,
            f"One other receipt has the same date as the one from {state['same_day_as']}. ",
            f"On the day of the visit to {state['same_day_as']}, one other shop was visited. ",
        )
        if "item" in state:
            asked += f"What did the {state['item']} cost at that other shop?"
        else:
            asked += "Take the dearest item bought at that other shop. "
            asked += f"What did the same item cost at {state['shop']}?"
    return f"{asked} Answer with the price as printed."


def money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def _draw_receipts(state: State, style: Style) -> tuple[Scene2D, dict[str, ReceiptBoxes]]:
    desk = mix(style.theme.block, (150, 110, 70), 0.5)
    page, boxes = Scene2D(style, desk), {}
    for y in range(0, 512, 64):
        page.rectangle((0, y, 512, y + 1), mix(desk, PRINT, 0.3))
    for number, receipt in enumerate(state["receipts"]):
        right, down = receipt["shift"]
        corner = (6 + number % 3 * 168 + right, 14 + number // 3 * 250 + down)
        boxes[receipt["shop"]] = _draw_receipt(page, receipt, corner, state["print"], desk)
    return page, boxes


def _draw_receipt(
    page: Scene2D, receipt: State, corner: tuple[int, int], size: int, desk: Colour
) -> ReceiptBoxes:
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
    return ReceiptBoxes(
        (left, top, right, bottom), (middle - 34, top + 22, middle + 34, top + 34), items
    )
