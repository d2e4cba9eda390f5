"""`zebra-cot import` and `zebra-cot export`."""

from pathlib import Path
from typing import Annotated

import typer

from zebra_cot.subdomains import PUBLISHED_DATASET


def import_(
    source: Annotated[
        str,
        typer.Argument(
            help=f"A Hub id such as {PUBLISHED_DATASET}, a file or folder of its Parquet, "
            "or the authors' JSONL."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The dataset folder.")] = Path("zebra-cot"),
    config: Annotated[
        list[str] | None,
        typer.Option(
            help="Only these subdomains, by our names or the Hub's. If you give one, rows that "
            "name no subdomain go into it. Otherwise they go into the config 'unsorted'."
        ),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(help="Rows per config, or per split if the files have splits. Default: all."),
    ] = None,
    revision: Annotated[str | None, typer.Option(help="A Hub branch, tag or commit.")] = None,
    images: Annotated[
        Path | None,
        typer.Option(help="The base folder of image paths. Default: the JSONL's own."),
    ] = None,
    credit: Annotated[
        str | None, typer.Option(help="The rows' `source`, if they are not the authors'.")
    ] = None,
    license: Annotated[
        str | None, typer.Option(help="The rows' licence. Default: CC-BY-NC-4.0.")
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite",
            help="Replace a config of another origin, or with fewer rows than before.",
        ),
    ] = False,
) -> None:
    """Bring the authors' published rows into a dataset folder."""
    from zebra_cot.builders.published import import_published

    report = import_published(
        source,
        out,
        configs=config or (),
        limit=limit,
        revision=revision,
        images=images,
        credit=credit,
        license=license,
        overwrite=overwrite,
    )
    typer.echo(report.describe(out))
    typer.echo(report.how_to_open(out))


def export(
    folder: Annotated[Path, typer.Argument(help="A dataset folder, built or imported.")],
    out: Annotated[
        Path, typer.Option(help="The folder for zebra_cot.jsonl and images/, or a .jsonl path.")
    ],
    config: Annotated[list[str] | None, typer.Option(help="Only these configs.")] = None,
    split: Annotated[
        list[str] | None,
        typer.Option(help="Only these splits. Default: all, and each also in a file of its own."),
    ] = None,
    view: Annotated[
        str, typer.Option(help="The reasoning as: interleaved, words, text, or only the answer.")
    ] = "interleaved",
) -> None:
    """Write the JSONL and image folder that the authors' trainer reads."""
    from zebra_cot.builders.published import export_published

    report = export_published(folder, out, configs=config or (), splits=split or (), view=view)
    typer.echo(report.describe())
