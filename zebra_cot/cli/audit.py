"""`zebra-cot audit`."""

from pathlib import Path
from typing import Annotated

import typer

from zebra_cot.errors import InputError
from zebra_cot.io.atomic import write_json
from zebra_cot.rows import MAX_ROW_TOKENS


def audit(
    folder: Annotated[Path, typer.Argument(help="A built or imported dataset folder.")],
    configs: Annotated[list[str] | None, typer.Option(help="Only these configs.")] = None,
    max_tokens: Annotated[
        int, typer.Option(min=1, help="Fail a row that is longer under any model.")
    ] = MAX_ROW_TOKENS,
    lengths: Annotated[
        bool, typer.Option(help="Count tokens, if the 'train' extra is installed.")
    ] = True,
    workers: Annotated[int | None, typer.Option(help="Default: one per core.")] = None,
    out: Annotated[Path | None, typer.Option(help="Also write the findings, as JSON.")] = None,
    card: Annotated[bool, typer.Option(help="Put the results on the folder's card.")] = True,
) -> None:
    """Look for duplicates, leaks and guessable answers. Exits with 1 if a check fails."""
    from zebra_cot.builders import audit as auditing

    report = auditing.audit(
        folder, configs or (), max_tokens=max_tokens if lengths else None, workers=workers
    )
    typer.echo(str(report))
    if out is not None:
        write_json(out, report.as_json())
    if card:
        try:
            auditing.store_audit(folder, report)
        except (InputError, OSError) as error:  # a read-only folder can be audited
            typer.echo(f"The results are not on the card: {error}", err=True)
    raise typer.Exit(0 if report.passed else 1)
