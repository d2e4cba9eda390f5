"""The `zebra-cot` command. Commands import their work when they run, so that --help is quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from zebra_cot import __version__
from zebra_cot.cli import (
    audit,
    browse,
    build,
    compare,
    evaluate,
    generate,
    published,
    push,
    refine,
    tasks,
    train,
    validate,
)
from zebra_cot.cli.options import ListOptionsCommand, WritingCommand
from zebra_cot.errors import ZebraError

app = typer.Typer(
    help="Build, train on and evaluate reasoning traces that interleave text and pictures.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("build", cls=WritingCommand)(build.build)
app.command("tasks")(tasks.tasks)
app.command("check")(tasks.check)
app.command("import", cls=WritingCommand)(published.import_)
app.command("export", cls=WritingCommand)(published.export)
app.command("refine", cls=WritingCommand)(refine.refine)
app.command("validate")(validate.validate)
app.command("push")(push.push)
app.command("audit", cls=ListOptionsCommand)(audit.audit)
app.command("browse", cls=WritingCommand)(browse.browse)
app.command("train", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    train.train
)
app.command("generate", cls=ListOptionsCommand)(generate.generate)
app.command("eval", cls=ListOptionsCommand)(evaluate.evaluate)
app.command("rescore", cls=ListOptionsCommand)(evaluate.rescore)
app.command("compare", cls=ListOptionsCommand)(compare.compare)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"zebra-cot {__version__}")
        raise typer.Exit


@app.callback()
def global_options(
    plugin: Annotated[
        list[Path] | None, typer.Option(help="A Python file of your own that registers tasks.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    for path in plugin or ():
        from zebra_cot.builders.plugins import load_plugin_file

        load_plugin_file(path)


def main() -> None:
    try:
        app(prog_name="zebra-cot")
    except (ZebraError, OSError) as error:
        sys.exit(f"Error: {' '.join(str(error).split())}")
