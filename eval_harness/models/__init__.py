"""Open the model to evaluate: an API model, a checkpoint, a loaded model or a function."""

import re
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from zebra_cot import trainers
from zebra_cot.clients.base import Model, ModelOptions
from zebra_cot.clients.providers import PROVIDERS, open_api_model
from zebra_cot.errors import InputError
from zebra_cot.eval_harness.eval_sets import EvalSet
from zebra_cot.eval_harness.models.function import FunctionModel
from zebra_cot.eval_harness.models.reasoner import ReasonerModel
from zebra_cot.trace import Trace

if TYPE_CHECKING:
    from zebra_cot.trainers import Reasoner

ModelLike: TypeAlias = "str | PathLike[str] | Reasoner | Callable[[Trace], str | Trace]"

_KINDS = sorted([*PROVIDERS, "hf"])


def open_model(model: ModelLike, options: ModelOptions, eval_sets: Sequence[EvalSet] = ()) -> Model:
    """A model that draws gets default limits that leave room for the solutions of `eval_sets`."""
    if isinstance(model, str | PathLike):
        return _open_named(str(model), options, eval_sets)
    if isinstance(model, trainers.Reasoner):
        return ReasonerModel(model, options, eval_sets)
    return FunctionModel(model, options)


def _open_named(name: str, options: ModelOptions, eval_sets: Sequence[EvalSet]) -> Model:
    prefixed = None if Path(name).exists() else re.fullmatch(r"(\w{2,}):(.*)", name)
    if not prefixed and trainers.is_reasoner(name):
        return ReasonerModel(name, options, eval_sets)
    kind, name = (prefixed[1].lower(), prefixed[2].strip()) if prefixed else ("hf", name)
    if kind not in _KINDS or not name:
        kinds = ", ".join(f"{known}:NAME" for known in _KINDS)
        raise InputError(f"'{kind}:{name}' is not a model. Give a folder, a Hub id, {kinds}.")
    if kind in PROVIDERS:
        return open_api_model(kind, name, options)
    from zebra_cot.eval_harness.models.huggingface import TransformersModel  # loads torch

    return TransformersModel(name, options)
