"""Writing every report file of a run or a comparison."""

from pathlib import Path

from zebra_cot.eval_harness import run_folder
from zebra_cot.eval_harness.reporting import csv_files as csv_files
from zebra_cot.eval_harness.reporting import page, text
from zebra_cot.eval_harness.reporting.cards import CardWriter
from zebra_cot.eval_harness.reporting.tables import Results
from zebra_cot.io.atomic import write_text


def write_reports(folder: Path, results: Results, gallery: CardWriter | None = None) -> None:
    write_text(folder / run_folder.MARKDOWN_NAME, text.markdown(results))
    write_text(folder / run_folder.ACCURACY_NAME, csv_files.accuracy_csv(results))
    write_text(folder / run_folder.GAINS_NAME, csv_files.gains_csv(results))
    page.write_page(folder / run_folder.REPORT_NAME, results, gallery)
