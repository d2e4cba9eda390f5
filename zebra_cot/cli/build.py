"""`zebra-cot build`."""

from pathlib import Path
from typing import Annotated

import typer

from zebra_cot.splits import DEFAULT_TRAIN_ROWS


def build(
    configs: Annotated[
        list[str] | None, typer.Argument(help="Configs to build, such as chess. Default: all.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The dataset folder.")] = Path("zebra-cot"),
    rows: Annotated[
        int | None,
        typer.Option(
            help=f"Training rows per config (default {DEFAULT_TRAIN_ROWS}). Validation and test "
            "each get 5% of that, at least 20. With --source it is a cap, and the default is all."
        ),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(help="paper: 182,384 training rows, divided as in the published dataset."),
    ] = None,
    total: Annotated[
        str | None, typer.Option(help="Scale the preset, as in 2% or 10000000 (training rows).")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same rows.")] = 0,
    workers: Annotated[int | None, typer.Option(help="Default: one per core.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="Build on the Dask cluster at this address.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option(help="Your own data for one config, such as Lichess puzzles.")
    ] = None,
    tasks: Annotated[list[str] | None, typer.Option(help="Only these tasks.")] = None,
    difficulty: Annotated[
        list[str] | None, typer.Option(help="Only these of easy, medium and hard.")
    ] = None,
    image_size: Annotated[
        int, typer.Option(help="Width and height. Below 256, grids are bare cells for nano models.")
    ] = 512,
    brief: Annotated[
        bool, typer.Option("--brief", help='Cut each thought down to "Step n."')
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a config that has another origin.")
    ] = False,
) -> None:
    """Generate traces, or make them from your own data, and write a dataset folder.

    Repeat a command to resume a stopped build, or to repair a damaged shard.
    """
    from zebra_cot import builders

    recipe = builders.Recipe(seed, image_size, tasks or (), difficulty or (), brief)
    report = builders.build(
        configs or (),
        out,
        rows=rows,
        preset=preset,
        total=total,
        source=source,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        recipe=recipe,
    )
    typer.echo(report.describe(out))
    typer.echo(report.how_to_open(out))
