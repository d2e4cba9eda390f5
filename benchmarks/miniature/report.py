"""report.html, tables.md and results.json, and a sheet of what each model drew."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks.miniature import curves
from benchmarks.miniature.tables import Results, tables
from zebra_cot import Trace
from zebra_cot.display import render_html
from zebra_cot.io.atomic import atomic_path, write_json, write_text

TILE, GAP = 80, 8
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")


@dataclass(frozen=True)
class ExampleTrace:
    preset: str
    truth: Trace
    reply: Trace


def write_report(root: Path, results: Results, examples: Sequence[ExampleTrace]) -> None:
    shown, studies = tables(results), results["studies"]
    write_json(root / "results.json", results)
    write_text(root / "tables.md", "\n".join(table.markdown() for table in shown))
    panels = list(curves.panels(studies))
    arms = dict.fromkeys(name for panel in panels for name in panel.lines)
    page = render_html(
        __package__,
        "report.html.jinja",
        tables=shown,
        panels=panels,
        axes=curves,
        colours=dict(zip(arms, COLOURS, strict=False)),
        examples=examples,
        runs=list(_runs(studies)),
    )
    write_text(root / "report.html", page)
    for preset in studies:
        with atomic_path(root / f"{preset}.png") as scratch:
            sheet([one.reply for one in examples if one.preset == preset]).save(scratch, "PNG")


def sheet(traces: Sequence[Trace]) -> Image.Image:
    """One line for each trace: the problem, a space, then what the model drew."""
    lines, pitch = [[*trace.problem_images, *trace.images] for trace in traces], TILE + GAP
    size = (pitch * max(map(len, lines)) + 3 * GAP, pitch * len(lines) + GAP)
    page = Image.new("RGB", size, "grey")
    for row, line in enumerate(lines):
        for column, picture in enumerate(line):
            corner = (column * pitch + GAP * (3 if column else 1), row * pitch + GAP)
            page.paste(picture.resize((TILE, TILE), Image.Resampling.NEAREST), corner)
    return page


def _runs(studies: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The name and folder of each run of the harness."""
    for preset, study in studies.items():
        for name, arm in study["arms"].items():
            for part, run in arm.items():
                if "folder" in run:
                    yield f"{preset}, {name}: {part}", run["folder"]
