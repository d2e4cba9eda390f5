"""A value from one of many small charts. Harder problems take the month from another chart."""

from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.drawing import COLOURS, Box, Colour, mix
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.visual_search.base import (
    FAINT_PRINT,
    Look,
    SearchTask,
    explain_search,
    where,
)
from zebra_cot.builders.visual_2d.visual_search.vocabulary import MONTHS, TOWNS
from zebra_cot.builders.wording import pick

# Charts, months, and the size of the print.
LEVELS = {"easy": (4, 8, 9), "medium": (9, 6, 9), "hard": (9, 7, 8)}
MEASURES = ("orders", "visitors", "repairs", "bookings", "deliveries", "calls")
KINDS = ("columns", "bars", "line")
TINTS = ("blue", "green", "orange", "purple", "cyan", "brown")
TOP, MARGIN = 30, 4


@dataclass(frozen=True)
class ChartBoxes:
    """`slots` holds each month's name, mark and value."""

    box: Box
    slots: list[Box]


@register_task
class ReadChart(SearchTask):
    """Find a figure in a dashboard of small charts, where one chart points to the next."""

    name = "read_chart"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        count, span, size = LEVELS[difficulty]
        first = rng.randrange(len(MONTHS) - span + 1)
        months = list(MONTHS[first : first + span])
        charts: list[State] = [
            {
                "town": town,
                "kind": rng.choice(KINDS),
                "tint": rng.choice(TINTS),
                "values": _values(rng, span),
            }
            for town in rng.sample(TOWNS, count)
        ]
        state = {"measure": rng.choice(MEASURES), "year": rng.randint(2005, 2024), "print": size}
        state |= {"months": months, "charts": charts}
        key, *others = (chart["town"] for chart in rng.sample(charts, 3))
        if difficulty == "easy":
            return {**state, "month": rng.choice(months), "towns": [key]}
        extreme = {"town": key, "most": rng.random() < 0.5}
        return {**state, "extreme": extreme, "towns": others[: 1 + (difficulty == "hard")]}

    def identity(self, state: State) -> Any:
        towns = [chart["town"] for chart in state["charts"]]
        key = [towns.index(state["extreme"]["town"])] if "extreme" in state else []
        return [key, sorted(map(towns.index, state["towns"])), _month(state), self.answer(state)]

    def answer(self, state: State) -> str:
        first, *rest = (_values_of(state, town)[_month(state)] for town in state["towns"])
        return str(abs(first - sum(rest)))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        page, panels = _draw_dashboard(state, style)
        index, measure = _month(state), state["measure"]
        month = state["months"][index]
        looks = [_extreme_look(state, panels, rng)] if "extreme" in state else []
        values = []
        for town in state["towns"]:
            panel = panels[town]
            values.append(_values_of(state, town)[index])
            lead = pick(
                rng,
                f"I need {month} in the {town} chart, which is {where(panel.box)}.",
                f"The figure for {town} in {month} will be in the chart {where(panel.box)}.",
            )
            finding = pick(
                rng,
                f"In the {town} chart, the label for {month} reads {values[-1]}.",
                f"For {month}, the {town} chart shows {values[-1]} {measure}.",
            )
            if len(values) == 2:
                finding += f" The gap is {max(values)} - {min(values)} = {self.answer(state)}."
            looks.append(_look(town, panel, lead, finding, [index]))
        return explain_search(page, _question(state, rng), looks, rng)


def _values(rng: Random, count: int) -> list[int]:
    """The two highest are too close to rank by eye, and so are the two lowest."""
    low, *middle, high = sorted(rng.sample(range(150, 990, 7), count - 2))
    values = [low - rng.randint(1, 6), low, *middle, high, high + rng.randint(1, 6)]
    shift = rng.randrange(4)
    return [value + shift for value in rng.sample(values, count)]


def _values_of(state: State, town: str) -> list[int]:
    return next(list(chart["values"]) for chart in state["charts"] if chart["town"] == town)


def _ranking(state: State) -> list[int]:
    values = _values_of(state, state["extreme"]["town"])
    return sorted(range(len(values)), key=values.__getitem__, reverse=state["extreme"]["most"])


def _month(state: State) -> int:
    return _ranking(state)[0] if "extreme" in state else int(state["months"].index(state["month"]))


def _look(town: str, panel: ChartBoxes, lead: str, finding: str, indices: list[int]) -> Look:
    side, details = panel.box[2] - panel.box[0] + 4, [panel.slots[index] for index in indices]
    return Look(f"the {town} chart", panel.box, side, lead, finding, details)


def _extreme_look(state: State, panels: dict[str, ChartBoxes], rng: Random) -> Look:
    town, most = state["extreme"]["town"], state["extreme"]["most"]
    values, (best, second) = _values_of(state, town), _ranking(state)[:2]
    contenders = " and ".join(f"{state['months'][n]} ({values[n]})" for n in sorted((best, second)))
    word, at = "highest" if most else "lowest", where(panels[town].box)
    lead = pick(
        rng,
        f"The month is not given, so I start with {town}, whose chart is {at}.",
        f"First I need the month in which {town} is {word}. Its chart is {at}.",
    )
    finding = pick(
        rng,
        f"The two {word} look level, but the labels tell them apart: {contenders}.",
        f"Only the labels separate the two {word}, {contenders}.",
    )
    finding += f" So the month is {state['months'][best]}."
    return _look(town, panels[town], lead, finding, [best, second])


def _question(state: State, rng: Random) -> str:
    measure, towns = state["measure"], state["towns"]
    if "extreme" not in state:
        asked = pick(
            rng,
            f"How many {measure} did {towns[0]} have in {state['month']}?",
            f"According to the charts, what was the number of {measure} in {towns[0]} in "
            f"{state['month']}?",
        )
        return f"{asked} Answer with a number."
    extreme = (
        f"{state['extreme']['town']} had its {'most' if state['extreme']['most'] else 'fewest'}"
    )
    asked = f"how many {measure} did {towns[0]} have"
    if len(towns) == 2:
        asked = f"how large was the gap between the {measure} of {towns[0]} and of {towns[1]}"
    lead = pick(
        rng,
        f"In the month when {extreme} {measure},",
        f"Find when {extreme} {measure}. In that month,",
    )
    return f"{lead} {asked}? Answer with a number."


def _draw_dashboard(state: State, style: Style) -> tuple[Scene2D, dict[str, ChartBoxes]]:
    page, size = Scene2D(style, mix(style.theme.paper, style.theme.line, 0.3)), state["print"]
    title = f"{state['measure'].capitalize()} by town, {state['year']}"
    page.text(complex(256, 16), title, 15, style.theme.ink, anchor="mm", bold=True)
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
        panels[chart["town"]] = ChartBoxes(
            box, draw(page, state, chart, plot, COLOURS[chart["tint"]])
        )
    return page, panels


def _draw_bars(page: Scene2D, state: State, chart: State, plot: Box, colour: Colour) -> list[Box]:
    (left, top, right, bottom), size = plot, state["print"]
    pitch, axis = (bottom - top) / len(state["months"]), left + 2.8 * size
    slots = []
    for number, (month, value) in enumerate(zip(state["months"], chart["values"], strict=True)):
        y = top + (number + 0.5) * pitch
        end = axis + (right - axis - 2.6 * size) * value / max(chart["values"])
        page.text(complex(axis - 3, y), month[:3], size, FAINT_PRINT, anchor="rm")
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
            # Without a background, a steep line would run through the number.
            background = (x - 1.1 * size, y - size - 4.5, x + 1.1 * size, y - 3.5)
            page.rectangle(background, page.style.theme.cell)
        else:
            page.rectangle((x - 0.33 * pitch, y, x + 0.33 * pitch, axis), colour)
        page.text(complex(x, y - size / 2 - 4), str(value), size, anchor="mm")
        page.text(complex(x, bottom - size / 2), month[:3], size, FAINT_PRINT, anchor="mm")
        slots.append((x - 0.48 * pitch, y - size - 6, x + 0.48 * pitch, bottom + 2))
    page.rectangle((left, axis, right, axis + 1), FAINT_PRINT)
    return slots
