"""Option handling that several commands share."""

import json
import signal
import sys
from collections.abc import Sequence
from typing import Any

from typer.core import TyperCommand

from zebra_cot.errors import InputError

MAX_OPTION_LENGTH = 1000


class ListOptionsCommand(TyperCommand):
    """Lets a list option take its values in a row, as in `--configs chess maze`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        list_flags = {
            flag
            for param in self.params
            if param.param_type_name == "option" and param.multiple
            for flag in param.opts
        }
        spelled_out: list[str] = []
        flag = None
        for arg in args:
            if arg.startswith("-"):
                flag = arg if arg in list_flags else None
            elif flag is not None and spelled_out[-1] != flag:
                spelled_out.append(flag)
            spelled_out.append(arg)
        return super().parse_args(ctx, spelled_out)


class WritingCommand(ListOptionsCommand):
    """Stops its workers and removes its scratch files on SIGTERM, as it does on Ctrl-C."""

    def invoke(self, ctx: Any) -> Any:
        earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            return super().invoke(ctx)
        finally:
            signal.signal(signal.SIGTERM, earlier)


def parse_options(flag: str, texts: Sequence[str] | None) -> dict[str, Any]:
    """The NAME=VALUE pairs given to `flag`. A value is JSON, a list such as 0.4,1, or a word."""
    options = {}
    for text in texts or ():
        if len(text) > MAX_OPTION_LENGTH:
            raise InputError(f"{flag} takes at most {MAX_OPTION_LENGTH:,} characters.")
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            # The text is not repeated, since it may be a key.
            raise InputError(f"{flag} takes NAME=VALUE. Put a value with spaces in quotes.")
        options[name.replace("-", "_")] = _parse_value(value)
    return options


def _parse_value(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    # JSON wants a digit before the point.
    listed = ",".join(f"0{x}" if x.startswith(".") else x for x in text.split(","))
    try:
        values = json.loads(f"[{listed}]")
    except (ValueError, RecursionError):
        return text
    return values[0] if len(values) == 1 else tuple(values)
