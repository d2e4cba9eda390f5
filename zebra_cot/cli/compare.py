"""`zebra-cot compare`."""

from pathlib import Path
from typing import Annotated

import typer


def compare(
    runs: Annotated[
        list[Path], typer.Argument(help="Folders of evaluations. Gains are over the first.")
    ],
    names: Annotated[
        list[str] | None, typer.Option(help="A label for each run. Default: its folder's name.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("comparison"),
) -> None:
    """Compare evaluations on the rows and conditions that they share."""
    from zebra_cot import eval_harness
    from zebra_cot.eval_harness.reporting.text import describe
    from zebra_cot.eval_harness.run_folder import REPORT_NAME

    typer.echo(describe(eval_harness.compare(runs, out=out, names=names or ())))
    typer.echo(f"Report: {out / REPORT_NAME}")
