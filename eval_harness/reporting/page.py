"""report.html: one self-contained page."""

import shutil
from pathlib import Path

from zebra_cot.display import render_html
from zebra_cot.eval_harness.reporting import cards, curves, tables, text
from zebra_cot.eval_harness.reporting.tables import Results, ResultTable, Totals
from zebra_cot.io.atomic import atomic_path

# All values are HTML-escaped, so none can contain this marker.
_CARDS_GO_HERE = b"<!-- cards -->"


def write_page(path: Path, results: Results, gallery: cards.CardWriter | None) -> None:
    legend, panels = curves.chart(results)
    page = render_html(
        "zebra_cot.eval_harness.reporting",
        "report.html.jinja",
        results=results,
        title=text.title(results),
        warnings=text.warnings(results),
        remarks=text.remarks(results),
        conditions=tables.conditions_of(results),
        tables=tables.main_tables(results),
        paper=tables.paper_table(results),
        details={name: _details(totals, results) for name, totals in results["configs"].items()},
        legend=legend,
        panels=panels,
        curves=curves,
        gallery=gallery,
        limits=cards,
    )
    before, _, after = page.encode(errors="replace").partition(_CARDS_GO_HERE)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.write(before)
        if gallery:
            gallery.spool.seek(0)
            shutil.copyfileobj(gallery.spool, file)
        file.write(after)


def _details(config: Totals, results: Results) -> list[ResultTable]:
    """A config's tables, without those that would repeat the ones above them."""
    parts = {"all": config} if len(results["configs"]) > 1 else {}
    if len(config["tasks"]) > 1:
        parts |= config["tasks"]
    found = [
        tables.accuracy_table("Accuracy", parts),
        tables.drawings_table("Drawings", parts),
        tables.gains_table("Paired differences", parts),
    ]
    return [table for table in found if table.rows]
