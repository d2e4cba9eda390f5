"""Accuracy against the number of steps given, laid out for curves.html.jinja."""

from dataclasses import dataclass

from zebra_cot.eval_harness.conditions import Condition
from zebra_cot.eval_harness.reporting import paper
from zebra_cot.eval_harness.reporting.tables import (
    Results,
    Totals,
    column_name,
    conditions_of,
    interval_text,
    percent,
)

WIDTH, HEIGHT = 340, 230
LEFT, RIGHT, TOP, BOTTOM = 38, 332, 10, 204
_INSET = 30
_DODGE = 5

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
_VARIANTS = {
    "": ("text and pictures", ""),
    "text": ("text only", "6 3"),
    "images": ("pictures only", "2 2"),
    "swapped": ("another row's pictures", "8 2 2 2"),
    "blind": ("no problem picture", "1 3"),
}


@dataclass(frozen=True)
class Series:
    """`columns` maps steps given to a column of the results."""

    label: str
    colour: str
    dashes: str
    columns: dict[int | None, str]


@dataclass(frozen=True)
class ChartPoint:
    x: float
    y: float
    low: float = 0
    high: float = 0
    caption: str = ""


@dataclass(frozen=True)
class Panel:
    title: str
    ticks: list[tuple[float, str]]
    lines: list[tuple[Series, list[ChartPoint]]]
    paper_lines: list[tuple[str, list[ChartPoint]]]
    chance: float | None


def height_of(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def chart(results: Results) -> tuple[list[Series], list[Panel]]:
    """The legend, and a panel for each config. Both are empty if no scaffold was given."""
    conditions = conditions_of(results)
    steps = sorted({c.steps for c in conditions}, key=lambda k: float("inf") if k is None else k)
    if steps == [0]:
        return [], []
    series = _series(conditions, list(results.get("runs", ())))
    parts = dict(results["configs"])
    if len(parts) > 1:
        parts = {"all rows": results, **parts}
    return series, [_panel(name, totals, steps, series) for name, totals in parts.items()]


def _series(conditions: list[Condition], runs: list[str]) -> list[Series]:
    """Lines are coloured by run in a comparison, and otherwise by scaffold variant."""
    found = []
    for index, run in enumerate(runs or [""]):
        for kind, (variant, (label, dashes)) in enumerate(_VARIANTS.items()):
            own = [condition for condition in conditions if condition.variant == variant]
            if not own:
                continue
            if variant != "blind" and Condition(0) in conditions:
                own.insert(0, Condition(0))
            columns = {c.steps: column_name(run, c.name) if run else c.name for c in own}
            colour = _COLOURS[(index if runs else kind) % len(_COLOURS)]
            found.append(Series(f"{run}: {label}" if run else label, colour, dashes, columns))
    return found


def _panel(title: str, totals: Totals, steps: list[int | None], series: list[Series]) -> Panel:
    gap = (RIGHT - LEFT - 2 * _INSET) / max(1, len(steps) - 1)
    x_of = {k: round(LEFT + _INSET + index * gap, 1) for index, k in enumerate(steps)}
    lines = []
    for index, line_series in enumerate(series):
        # Dodge the series sideways, so that their error bars do not overlap.
        shift = _DODGE * (index - (len(series) - 1) / 2)
        shown = [(k, line_series.columns[k]) for k in steps if k in line_series.columns]
        points = [
            _point(x_of[k] + shift, name, total)
            for k, name in shown
            if (total := totals["conditions"][name])["n"]
        ]
        lines.append((line_series, points))
    paper_lines = [
        (
            model,
            [ChartPoint(x_of[k], height_of(a / 100)) for k, a in enumerate(figures) if k in x_of],
        )
        for model, figures in zip(paper.MODELS, paper.SCAFFOLDING.get(title, ()), strict=False)
    ]
    chance = max((total["chance"] or 0) for total in totals["conditions"].values())
    ticks = [(x, Condition(k).name) for k, x in x_of.items()]
    return Panel(title, ticks, lines, paper_lines, height_of(chance) if chance else None)


def _point(x: float, name: str, total: Totals) -> ChartPoint:
    low, high = map(height_of, total["interval"])
    accuracy, interval = percent(total["accuracy"]), interval_text(total["interval"])
    caption = f"{name}: {accuracy} ({interval}), n = {total['n']}"
    return ChartPoint(x, height_of(total["accuracy"]), low, high, caption)
