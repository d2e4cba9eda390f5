"""`zebra-cot refine`."""

from pathlib import Path
from typing import Annotated

import typer

from zebra_cot.cli.options import parse_options
from zebra_cot.errors import ZebraError

Names = list[str] | None


def refine(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="What the mode reads. It is never altered.")
    ],
    mode: Annotated[
        str,
        typer.Option(
            help="structure: a question bank becomes traces. reword: a dataset's traces get "
            "natural prose. verify: each step of a dataset is judged against its picture. "
            "sketch: programming problems become traces with drawings."
        ),
    ],
    out: Annotated[
        Path, typer.Option(help="The dataset folder to write. Replies saved there are reused.")
    ],
    model: Annotated[
        str, typer.Option(help="gemini:NAME, anthropic:NAME or openai:NAME.")
    ] = "gemini:gemini-2.5-pro",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the calls, and make none.")
    ] = False,
    max_calls: Annotated[
        int | None, typer.Option(help="Make at most this many new calls. Repeat to resume.")
    ] = None,
    attempts: Annotated[
        int, typer.Option(help="Attempts per input, if the model's replies are rejected.")
    ] = 1,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace rows that this run would not make again.")
    ] = False,
    # The modes' own options. None leaves one out.
    configs: Annotated[
        Names, typer.Option(help="reword, verify: such as chess maze. Default: all.")
    ] = None,
    splits: Annotated[
        Names, typer.Option(help="reword, verify: only these. The others are copied as they are.")
    ] = None,
    drop_flagged: Annotated[
        bool | None,
        typer.Option("--drop-flagged", help="verify: leave out rows in which it finds a fault."),
    ] = None,
    config: Annotated[
        str | None, typer.Option(help="structure: the config to write. Default: physics.")
    ] = None,
    license: Annotated[
        str | None, typer.Option(help="structure: the licence of rows without one, e.g. CC-BY-4.0.")
    ] = None,
    max_steps: Annotated[
        int | None, typer.Option(help="sketch: the most calls for one problem. Default: 10.")
    ] = None,
    # The model's options.
    name: Annotated[str | None, typer.Option(help="The model's name in the rows.")] = None,
    max_new_tokens: Annotated[
        int | None, typer.Option(help="Tokens per reply, thinking included.")
    ] = None,
    temperature: Annotated[float | None, typer.Option(help="Default: the model's own.")] = None,
    option: Annotated[Names, typer.Option(help="The model's own options as NAME=VALUE.")] = None,
    base_url: Annotated[
        str | None, typer.Option(help="The API's address, such as http://localhost:8000/v1.")
    ] = None,
    api_key_env: Annotated[
        str | None,
        typer.Option(help="The variable with the API key. Default: the service's usual."),
    ] = None,
    concurrency: Annotated[int | None, typer.Option(help="Concurrent calls. Default: 8.")] = None,
    timeout: Annotated[float, typer.Option(help="Seconds to wait for a reply.")] = 600,
    retries: Annotated[int, typer.Option(help="Retries after a transient error.")] = 4,
    max_failures: Annotated[
        int, typer.Option(help="Stop after this many failed calls in a row. 0 never stops.")
    ] = 20,
) -> None:
    """Make, reword or check traces with a language model, into a new dataset folder."""
    from zebra_cot.builders.refine import refine

    report = refine(
        source,
        mode,
        out,
        model=model,
        dry_run=dry_run,
        max_calls=max_calls,
        attempts=attempts,
        overwrite=overwrite,
        configs=configs or None,
        splits=splits or None,
        drop_flagged=drop_flagged,
        config=config,
        license=license,
        max_steps=max_steps,
        name=name,
        max_new_tokens=max_new_tokens,
        temperature=temperature,
        options=parse_options("--option", option),
        base_url=base_url,
        api_key_env=api_key_env,
        concurrency=concurrency,
        timeout=timeout,
        retries=retries,
        max_failures=max_failures,
    )
    typer.echo(report.describe())
    if report.rejected and not (report.refined or report.waiting or dry_run):
        raise ZebraError("No input could be refined. The reasons are above.")
