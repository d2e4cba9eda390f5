"""`zebra-cot tasks` and `zebra-cot check`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def tasks(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Configs or tasks, to see their parameters. Default: a list of all."),
    ] = None,
    levels: Annotated[str, typer.Option(help="The levels whose parameters are shown.")] = "0-8",
    as_json: Annotated[bool, typer.Option("--json", help="Print all of it as JSON.")] = False,
) -> None:
    """List the tasks, with their levels, parameters and picture readers."""
    from zebra_cot.builders import catalogue
    from zebra_cot.builders.levels import parse_levels
    from zebra_cot.builders.registry import tasks_named

    shown = parse_levels(levels, "--levels")
    entries = [catalogue.describe(task, shown) for task in tasks_named(names or ())]
    if as_json:
        typer.echo(json.dumps(entries, indent=2))
    else:
        typer.echo(catalogue.in_detail(entries) if names else catalogue.overview(entries))


def check(
    names: Annotated[list[str], typer.Argument(help="Configs or tasks.")],
    checker: Annotated[
        Path | None,
        typer.Option(
            help="A Python file of independent checkers: for each task, a function of its name "
            "that takes a state and an answer, and returns whether the answer is right."
        ),
    ] = None,
) -> None:
    """Test tasks against the contract that the built-in ones meet. Exits with 1 on any fault."""
    from zebra_cot.builders.audit.contract.running import load_checkers, run_checks
    from zebra_cot.builders.registry import tasks_named

    chosen, failed = tasks_named(names), 0
    checkers = load_checkers(checker, chosen) if checker else {}
    for task in chosen:
        typer.echo(task.name)
        for outcome in run_checks(task, checkers.get(task.name)):
            typer.echo(str(outcome))
            failed += bool(outcome.faults)
    typer.echo(f"Failed checks: {failed}." if failed else "No check failed.")
    raise typer.Exit(1 if failed else 0)
