"""`zebra-cot build`."""

from pathlib import Path
from typing import Annotated

import typer

from zebra_cot.cli.options import parse_options
from zebra_cot.errors import InputError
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
    test_rows: Annotated[
        int | None, typer.Option(help="Rows in each of the validation and test splits.")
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
    levels: Annotated[
        list[str] | None,
        typer.Option(help="Such as 0-3 or 2,4,6. Default: 0-2. See `zebra-cot tasks`."),
    ] = None,
    test_levels: Annotated[
        list[str] | None, typer.Option(help="The levels of validation and test. Default: --levels.")
    ] = None,
    set_: Annotated[
        list[str] | None,
        typer.Option("--set", help="NAME=VALUE: a parameter for every level, as in side=21."),
    ] = None,
    hold_out_structures: Annotated[
        bool,
        typer.Option(
            "--hold-out-structures", help="Test only on figures and set-ups that train lacks."
        ),
    ] = False,
    difficulty: Annotated[
        list[str] | None, typer.Option(help="Only these of easy, medium and hard: levels 0 to 2.")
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

    if len(parameters := parse_options("--set", set_)) < len(set_ or ()):
        raise InputError("--set names a parameter twice. For several values, make a build of each.")
    recipe = builders.Recipe(
        seed,
        image_size,
        tasks or (),
        difficulty or (),
        brief,
        levels=levels,
        test_levels=test_levels,
        parameters=parameters,
        hold_out_structures=hold_out_structures,
    )
    report = builders.build(
        configs or (),
        out,
        rows=rows,
        test_rows=test_rows,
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
