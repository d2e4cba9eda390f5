"""Accuracy against the number of steps given, and against level, laid out for curves.html.jinja."""

from collections.abc import Mapping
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
_MAX_TICKS = 13

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
_VARIANTS = {
    "": ("text and pictures", ""),
    "text": ("text only", "6 3"),
    "images": ("pictures only", "2 2"),
    "swapped": ("another row's pictures", "8 2 2 2"),
    "blind": ("no problem picture", "1 3"),
    "words": ("words for pictures", "10 3"),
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
    chance: list[ChartPoint]


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    legend: list[Series]
    panels: list[Panel]


def height_of(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def with_configs(results: Results, pooled: str = "all rows") -> dict[str, Totals]:
    parts = dict(results["configs"])
    return {pooled: results, **parts} if len(parts) > 1 else parts


def by_steps(results: Results) -> Chart | None:
    """A panel for each config. None if no scaffold was given."""
    conditions = conditions_of(results)
    steps = sorted({c.steps for c in conditions}, key=lambda k: float("inf") if k is None else k)
    if steps == [0]:
        return None
    series = _series(conditions, list(results.get("runs", ())))
    panels = [_panel(name, totals, steps, series) for name, totals in with_configs(results).items()]
    note = "A step is the thoughts that lead to one picture, and that picture."
    return Chart("Accuracy by steps given", note, series, panels)


def by_level(results: Results, parts: Mapping[str, Totals]) -> Chart | None:
    """A panel for each of `parts` that has several levels, with a line for each column."""
    columns = list(results["conditions"])
    runs = len(results.get("runs", "")) or len(columns)
    dashes = [pattern for _, pattern in _VARIANTS.values()]
    # A comparison's columns go through the runs for each condition. Colour tells the runs apart.
    series = [
        Series(
            name, _COLOURS[n % runs % len(_COLOURS)], dashes[n // min(runs, 6) % len(dashes)], {}
        )
        for n, name in enumerate(columns)
    ]
    shown = {name: totals for name, totals in parts.items() if len(totals["levels"]) > 1}
    panels = [_level_panel(name, totals["levels"], series) for name, totals in shown.items()]
    is_uneven = any(totals["tasks_lacking_levels"] for totals in shown.values())
    note = "Each panel pools only the tasks that have rows at all of its levels." * is_uneven
    return Chart("Accuracy by level", note, series, panels) if panels else None


def _level_panel(title: str, levels: Mapping[str, Totals], series: list[Series]) -> Panel:
    lowest, *_, highest = map(int, levels)
    gap = (RIGHT - LEFT - _INSET) / (highest - lowest)
    x_of = {level: round(LEFT + _INSET / 2 + (int(level) - lowest) * gap, 1) for level in levels}
    dodge = min(_DODGE, gap / 3 / len(series))
    lines = []
    for index, line in enumerate(series):
        shift = dodge * (index - (len(series) - 1) / 2)
        points = [
            _point(x_of[level] + shift, f"{line.label}, level {level}", total)
            for level, part in levels.items()
            if (total := part["conditions"][line.label])["n"]
        ]
        lines.append((line, points))
    chance = {x_of[level]: _chance(part) for level, part in levels.items()}
    ticks = [(x, level) for level, x in x_of.items()][:: -(-len(levels) // _MAX_TICKS)]
    guessing = [ChartPoint(x, height_of(share)) for x, share in chance.items()]
    return Panel(title, ticks, lines, [], guessing if any(chance.values()) else [])


def _chance(totals: Totals) -> float:
    return float(max((total["chance"] or 0) for total in totals["conditions"].values()))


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
    chance = [ChartPoint(x, height_of(_chance(totals))) for x in (LEFT, RIGHT) if _chance(totals)]
    ticks = [(x, Condition(k).name) for k, x in x_of.items()]
    return Panel(title, ticks, lines, paper_lines, chance)


def _point(x: float, name: str, total: Totals) -> ChartPoint:
    low, high = map(height_of, total["interval"])
    accuracy, interval = percent(total["accuracy"]), interval_text(total["interval"])
    caption = f"{name}: {accuracy} ({interval}), n = {total['n']}"
    return ChartPoint(x, height_of(total["accuracy"]), low, high, caption)
