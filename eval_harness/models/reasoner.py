"""A model of one of our families. It continues a scaffold in its training layout, and may draw."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

from zebra_cot import trainers
from zebra_cot.clients.base import ModelOptions, Reply, encode_parts
from zebra_cot.clients.prompts import Prompt
from zebra_cot.errors import InputError, check_known
from zebra_cot.eval_harness.eval_sets import EvalSet
from zebra_cot.eval_harness.models.function import object_identity
from zebra_cot.hashing import digest
from zebra_cot.trace import Trace
from zebra_cot.trainers.models.identity import weights_hash
from zebra_cot.trainers.models.loading import dtype_name, model_identity

if TYPE_CHECKING:
    from zebra_cot.trainers import Reasoner

_SHARED = ("max_new_tokens", "max_images", "temperature")
# A model may take this many times the length of the longest true solution.
HEADROOM = 1.25


class ReasonerModel:
    concurrency = 1

    def __init__(
        self, model: "str | Reasoner", options: ModelOptions, eval_sets: Sequence[EvalSet] = ()
    ) -> None:
        label = model if isinstance(model, str) else type(model).__name__
        options.reject_unsupported(label, "processor_options", "base_url", "api_key_env")
        self._reasoner, identity = _open(model, options)
        decoding = self._reasoner.decoding_class
        for name in options.options:
            check_known("option", name, [f.name for f in fields(decoding) if f.name != "seed"])
        given = {name: getattr(options, name) for name in _SHARED}
        self._decoding = {name: value for name, value in given.items() if value is not None}
        self._decoding = _limits(self._reasoner, eval_sets) | self._decoding | {**options.options}
        try:
            in_effect = asdict(decoding(**self._decoding))
        except TypeError as error:
            raise InputError(f"An --option has a value of the wrong type: {error}.") from error
        del in_effect["seed"]
        # Record the checkpoint's own settings too, unless an option overrides them.
        in_effect |= {k: v for k, v in self._reasoner.settings.items() if in_effect.get(k) is None}
        in_effect["dtype"] = dtype_name(self._reasoner)
        self.lineage = self._reasoner.lineage
        self.name = options.name or label
        # A JSON round trip, so that these compare equal to the settings in results.json.
        self.settings: dict[str, Any] = {"kind": "reasoner", **json.loads(json.dumps(in_effect))}
        self.fingerprint = digest(self.settings, identity)

    def reply(self, prompt: Prompt, seed: int) -> Reply:
        given = prompt.decoded()
        added = self._reasoner.reason(
            given.question, steps=given.steps, seed=seed, **self._decoding
        )
        whole = Trace(given.question, (*given.steps, *added.steps), added.answer)
        before = self._reasoner.count_tokens(given)
        return Reply(
            encode_parts(added.response),
            truncated=added.stop_reason != "finished",
            input_tokens=before,
            output_tokens=self._reasoner.count_tokens(whole) - before,
        )


def _limits(reasoner: "Reasoner", eval_sets: Sequence[EvalSet]) -> dict[str, int]:
    """The default limits, doubled until the longest solution fits in any view.

    Fixed limits would cut off long problems, and look like a failure to generalise. Doubling gives
    few values, so that most changes to the dataset keep the cached replies.
    """
    longest = [eval_set.longest_solution() for eval_set in eval_sets]
    texts = [Trace((), [solution.text]) for solution in longest if solution.text]
    needs = {
        "max_images": max((solution.pictures for solution in longest), default=0),
        "max_new_tokens": max(map(reasoner.count_tokens, texts), default=0),
    }
    limits = {name: getattr(reasoner.decoding_class, name) for name in needs}
    for name, need in needs.items():
        while 0 < limits[name] < HEADROOM * need:
            limits[name] *= 2
    return limits


def _open(model: Any, options: ModelOptions) -> "tuple[Reasoner, str]":
    """The model and its identity."""
    if isinstance(model, str):
        return trainers.load_model(model, dtype=options.dtype), model_identity(model)
    options.reject_unsupported("a model that is already loaded", "dtype")
    return model, digest(object_identity(options.name), weights_hash(model))
