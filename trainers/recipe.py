"""Run a training recipe: a YAML file of flags, which flags on the command line override."""

import json
import re
from argparse import ArgumentError, ArgumentTypeError
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import fields
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from transformers import HfArgumentParser
from transformers.hf_argparser import string_to_bool

from zebra_cot.errors import InputError
from zebra_cot.io.limits import LimitError, check_yaml, read_at_most
from zebra_cot.trainers.config import ZebraSFTConfig
from zebra_cot.trainers.core.saving.output_folder import (
    TrainingFolder,
    locked_for_all_ranks,
    on_saving_ranks,
)
from zebra_cot.trainers.core.saving.overwrite_guard import check_unused
from zebra_cot.trainers.core.saving.resuming import find_checkpoint
from zebra_cot.trainers.data.sources import Sources
from zebra_cot.trainers.sft.trainer import ZebraSFTTrainer

MAX_RECIPE_BYTES = 100_000
MAPPING_FLAGS = ("generate", "model_init_kwargs", "sample_options", "weights")
# What `--eval_split none` does, since a flag cannot otherwise unset what a recipe sets.
NO_EVALUATION = {
    "eval_split": None,
    "eval_rows": None,
    "eval_by_config": False,
    "eval_strategy": "no",
}


class _Loader(yaml.SafeLoader):
    """Reads 1e-5 as a number, where YAML 1.1 would want 1.0e-5."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


class _Parser(HfArgumentParser):
    """Corrects the types that `HfArgumentParser` infers for some flags."""

    def add_argument(self, *flags: Any, **options: Any) -> Any:
        action = super().add_argument(*flags, **options)
        if action.dest == "fsdp":
            action.type = string_to_bool  # it is declared as text, where "True" is an error
        if action.dest in MAPPING_FLAGS:
            action.type = _mapping
        if action.type is string_to_bool:
            # Otherwise a switch that defaults to None, such as --bf16, would need a value.
            action.nargs, action.const = "?", True
        return action


def run(recipe: Path | None, flags: Sequence[str]) -> ZebraSFTTrainer:
    sources, args = parse(recipe, flags)
    resume = args.resume_from_checkpoint
    resume = True if resume in ("true", "True", "last") else resume
    on_saving_ranks(args, partial(_check_output, args, resume))
    rows = sources.train_rows(args.seed, in_order=args.train_sampling_strategy == "sequential")
    held_out = sources.held_out_rows()
    trainer = ZebraSFTTrainer(str(sources.model), args, rows, held_out)
    with locked_for_all_ranks(args):
        trainer.train(resume)
        if held_out is not None:
            trainer.save_metrics("eval", trainer.evaluate())
    return trainer


def _check_output(args: ZebraSFTConfig, resume: str | bool | None) -> None:
    """Fail early. `train` checks this too, but only after the model and rows have loaded."""
    output = Path(args.output_dir).resolve()
    with TrainingFolder(output).locked() if output.exists() else nullcontext():
        if not resume:
            check_unused(args)
        else:
            find_checkpoint(output, resume)


def parse(recipe: Path | None, flags: Sequence[str]) -> tuple[Sources, ZebraSFTConfig]:
    parser = _Parser((Sources, ZebraSFTConfig), exit_on_error=False, allow_abbrev=False)
    stored = _recipe_flags(recipe) if recipe else []
    try:
        known, unknown = parser.parse_known_args([*stored, *flags])
    except ArgumentError as error:
        raise InputError(f"Bad setting: {error}.") from error
    if unknown:
        raise _unknown_setting(unknown[0])
    values = vars(known)
    # Flags win, so --dataset unsets the recipe's generate, and --generate its dataset.
    flagged = vars(parser.parse_known_args(flags)[0])
    if flagged["dataset"] is not None or flagged["generate"] is not None:
        values |= {name: flagged[name] for name in ("dataset", "generate")}
    if values["eval_split"] in ("none", "None"):
        values |= NO_EVALUATION
    if values["resume_from_checkpoint"] in ("false", "False"):
        values["resume_from_checkpoint"] = None  # it is declared as text, and would name a folder
    sources = Sources(**{item.name: values[item.name] for item in fields(Sources)})
    for name in ("model", "output_dir"):
        if values[name] is None:
            raise InputError(f"No {name} was given. Add `{name}:` to the recipe, or pass --{name}.")
    if values["eval_strategy"] != "no" and sources.eval_split is None:
        raise InputError("eval_strategy needs an eval_split, such as validation.")
    try:
        settings = {name: x for name, x in values.items() if not hasattr(sources, name)}
        return sources, ZebraSFTConfig(**settings)
    except ValueError as error:
        raise InputError(f"Bad setting: {error}") from error


def _recipe_flags(recipe: Path) -> list[str]:
    """Convert a recipe to flags, so that argparse validates both."""
    data = read_at_most(recipe, MAX_RECIPE_BYTES)
    try:
        check_yaml(data)
        document, settings = yaml.compose(data, _Loader), yaml.load(data, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"Cannot read {recipe} as YAML: {error}") from error
    if document is None or not isinstance(settings, dict):
        raise InputError(f"{recipe} must hold settings, one a line, such as `model: anole-nano`.")
    for name, uses in Counter(_normalise(key.value) for key, _ in document.value).items():
        if uses > 1:
            raise InputError(f"{recipe} sets {name} twice. Keep one.")
    return [flag for key, value in settings.items() for flag in _flag(_normalise(key), value)]


def _mapping(text: str) -> Any:
    """A flag's value such as {maze: 3, chess: 1}, in YAML and so also in JSON."""
    try:
        check_yaml(text)
        return yaml.load(text, _Loader)
    except LimitError as error:
        raise ArgumentTypeError(str(error)) from error
    except yaml.YAMLError as error:
        raise ArgumentTypeError(f"cannot read {text!r:.80} as YAML") from error


def _normalise(key: object) -> str:
    return str(key).lower().replace("-", "_")


def _flag(name: str, value: Any) -> list[str]:
    if name not in _setting_names():
        raise _unknown_setting(name)
    if value is None:
        return []
    if isinstance(value, list):
        return [f"--{name}", *map(str, value)]
    if value is False and name.endswith("strategy"):
        value = "no"  # which YAML reads as a boolean
    return [f"--{name}={json.dumps(value, default=str) if isinstance(value, dict) else value}"]


def _setting_names() -> list[str]:
    return [item.name for kind in (Sources, ZebraSFTConfig) for item in fields(kind) if item.init]


def _unknown_setting(flag: str) -> InputError:
    name = _normalise(flag.lstrip("-").partition("=")[0])
    hint = "".join(f" Did you mean {x}?" for x in get_close_matches(name, _setting_names(), n=1))
    return InputError(f"Unknown setting {name!r}.{hint} Settings are ZebraSFTConfig's fields.")
