"""Held-out losses over training, laid out on a logarithmic axis for the report."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

LOSSES = {
    "eval_text_loss": "text",
    "eval_image_loss": "pictures",
    "eval_begin_image_loss": "starting a picture",
}
WIDTH, HEIGHT = 340, 210
LEFT, RIGHT, TOP, BOTTOM = 46, 330, 10, 186
# A learnt task's loss keeps falling towards 0, so the log axis is clipped here.
FLOOR = 1e-4


@dataclass(frozen=True)
class Panel:
    """`lines` holds each arm's points, and `ticks` each gridline's height and value."""

    title: str
    steps: int
    ticks: list[tuple[float, str]]
    lines: dict[str, list[tuple[float, float]]]


def panels(studies: Mapping[str, Any]) -> Iterator[Panel]:
    for preset, study in studies.items():
        runs = {name: arm["training"] for name, arm in study["arms"].items() if "training" in arm}
        for key, kind in LOSSES.items():
            series = {
                name: [(at["step"], math.log10(max(at[key], FLOOR))) for at in run["curve"]]
                for name, run in runs.items()
                if key in run["curve"][-1]
            }
            if series:
                yield _panel(f"{preset}: {kind}", series)


def _panel(title: str, series: Mapping[str, list[tuple[int, float]]]) -> Panel:
    steps, powers = zip(*(point for points in series.values() for point in points), strict=True)
    low, high = math.floor(min(powers)), math.floor(max(powers)) + 1

    def to_xy(step: int, power: float) -> tuple[float, float]:
        x = LEFT + (RIGHT - LEFT) * step / max(steps)
        return round(x, 1), round(BOTTOM - (BOTTOM - TOP) * (power - low) / (high - low), 1)

    ticks = [(to_xy(0, power)[1], f"{10**power:g}") for power in range(low, high + 1)]
    lines = {name: [to_xy(*point) for point in points] for name, points in series.items()}
    return Panel(title, max(steps), ticks, lines)
