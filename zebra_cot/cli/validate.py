"""`zebra-cot validate`."""

from pathlib import Path
from typing import Annotated

import typer


def validate(
    folder: Annotated[Path, typer.Argument(help="A dataset folder.")],
    rewrite_card: Annotated[
        bool, typer.Option("--rewrite-card", help="Regenerate the card and its pictures first.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(help="Shards read at once. Default: one per core, up to 8.")
    ] = None,
) -> None:
    """Check the card, the checksums and every row, offline. Exits with 1 on any fault."""
    from zebra_cot.dataset_card import validation

    if rewrite_card:
        from zebra_cot.builders.storage.folder import DatasetFolder

        DatasetFolder(folder).rewrite_card(redraw=True)
    report = validation.validate(folder, workers=workers)
    typer.echo(str(report))
    raise typer.Exit(0 if report.passed else 1)
