"""All that the trainer, the loader and the harness know about a model. Imports no torch.

A model family is a folder beside this file whose `__init__.py` sets `FAMILY = Family(...)` and
imports nothing heavy. Its model class is a `Reasoner` and a `PreTrainedModel`, in that order.
"""

import math
import secrets
from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from zebra_cot.errors import InputError, check_known
from zebra_cot.hashing import derive_seed
from zebra_cot.io.atomic import follow_umask
from zebra_cot.trace import Part, Trace
from zebra_cot.trainers.hub.upload import push_model
from zebra_cot.trainers.models.checkpoint import RUN_RECORD, Checkpoint, write_manifest
from zebra_cot.trainers.models.lineage import Lineage
from zebra_cot.trainers.models.options import FamilyOptions

if TYPE_CHECKING:
    from torch import nn

StopReason = Literal["finished", "max_new_tokens"]


@dataclass(frozen=True)
class TokenCounter:
    """The most tokens that a trace takes under a full-size model, and the paper's limit for it."""

    count: Callable[[Trace], int]
    training_limit: int


@dataclass(frozen=True)
class Family:
    """How to recognise and make one kind of model.

    `load(checkpoint, **options)` opens a checkpoint; the options are those of `load_model`.
    `nano(traces, args)` makes the preset "NAME-nano", with tokenizers fitted on `traces`.
    `nano_defaults` fills the `ZebraSFTConfig` fields that were left at None for that preset.
    """

    name: str
    recognises: Callable[[Checkpoint], bool]
    load: Callable[..., "Reasoner"]
    nano: Callable[[Sequence[Trace], Any], "Reasoner"] | None = None
    options: type[FamilyOptions] = FamilyOptions
    learning_rate: float = 1e-5
    max_length: int = 12_288
    nano_defaults: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class TrainingExample:
    """A row to learn from. Its noise and dropout must come from `seed` alone.

    The trainer derives that from the run's seed, the epoch and the row's id, so batching, the
    number of processes and resuming do not change a row's loss. A row that is `held_out` gets no
    dropout.
    """

    trace: Trace
    seed: int
    held_out: bool = False


@dataclass(frozen=True)
class TrainingBatch:
    """The input of one forward pass: `model(**inputs)["sums"]` maps names to scalar tensors.

    Each is a sum over `counts[name]` items, and is logged under its name as a mean over all ranks
    and steps. Every batch has the same names, with a count of 0 where it has no such item. The
    sums need not all be losses: a number of right guesses is logged as an accuracy.
    """

    inputs: dict[str, Any]
    counts: Mapping[str, float]
    tokens: int


@dataclass(frozen=True)
class DecodingOptions:
    """Limits and sampling settings that mean the same for every model.

    `max_new_tokens` counts text only. Past `max_images` the model goes on in words. A
    `temperature` of 0 is greedy, None the model's own default. A `seed` of None is a fresh one.
    """

    max_new_tokens: int = 2048
    max_images: int = 16
    temperature: float | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        for name in ("max_new_tokens", "max_images"):
            value = getattr(self, name)
            if not (isinstance(value, Integral) and int(value) >= 0):
                raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}.")
        if not isinstance(self.seed, Integral | None):
            raise InputError(f"seed must be a whole number, not {self.seed!r}.")
        self.check_amounts("temperature")

    def check_amounts(self, *names: str) -> None:
        """Each of these fields must be None, or a finite number that is not negative."""
        for name in names:
            value = getattr(self, name)
            if not (value is None or (isinstance(value, Real) and 0 <= float(value) < math.inf)):
                raise InputError(f"{name} must be a number, 0 or more, not {value!r}.")

    def torch_seed(self) -> int:
        return secrets.randbits(63) if self.seed is None else int(self.seed) % 2**64


@dataclass(frozen=True)
class Finish:
    """The last item of a stream. `image_refused`: the model chose to draw past `max_images`."""

    answer: str | None
    stop_reason: StopReason
    image_refused: bool = False


@dataclass(frozen=True)
class Reasoning(Trace):
    """A trace that a model wrote, with why it ended. `steps` leaves out any scaffold."""

    stop_reason: StopReason = "finished"
    image_refused: bool = False


# With ABC as its base, FSDP could not change the class of a model, as it must.
class Reasoner(metaclass=ABCMeta):
    """A model that thinks in text and pictures."""

    family_name: ClassVar[str]
    # For model cards: the licences of published weights by Hub id, and a sentence on any others.
    licenses: ClassVar[Mapping[str, str]] = {}
    terms: ClassVar[str] = ""
    # A subclass of `DecodingOptions` adds the family's own options, such as guidance.
    decoding_class: ClassVar[type[DecodingOptions]] = DecodingOptions
    # A regular expression for the modules that get LoRA adapters unless the user names others.
    lora_targets: str

    tokenizer: Any  # a transformers tokenizer
    # JSON values that travel with checkpoints and adapters, such as the image size and fit.
    # The family's loader sets defaults, and `load_model` lays the saved values over them.
    settings: dict[str, Any]
    lineage = Lineage()  # `load_model` and the trainer keep it up to date
    # Where `make_batch` keeps what the autoencoder made of each picture. The trainer sets it.
    image_cache: Any  # an ImageCache

    @property
    @abstractmethod
    def autoencoder(self) -> "nn.Module":
        """The frozen part between pixels and latents, which runs outside `forward`."""

    @property
    @abstractmethod
    def decoder_layers(self) -> "nn.ModuleList":
        """Blocks that each run exactly once in `forward`, so that they can be sharded."""

    @abstractmethod
    def prepare_training(self, options: Any) -> None:
        """Apply `options`, an instance of `Family.options`, and freeze what is never trained."""

    @abstractmethod
    def count_tokens(self, trace: Trace) -> int:
        """The most tokens that `trace` takes in training. Reads images' sizes, not their pixels."""

    @abstractmethod
    def make_batch(self, samples: Sequence[TrainingExample]) -> TrainingBatch:
        """Lay out and encode rows. Runs in the training process, without gradients.

        A picture is decoded only if its pixels are read.
        """

    @abstractmethod
    def loss_scales(self, counts: Mapping[str, float], args: FamilyOptions) -> dict[str, float]:
        """The factor of each sum in the loss: its weight over the count that normalises it.

        `counts` covers a whole optimiser step, on all ranks. Sums left out are only logged.
        """

    @abstractmethod
    def decode(self, prompt: Trace, options: Any) -> Iterator[Part | Finish]:
        """Continue `prompt` in the training layout: each new step once it is whole, then `Finish`.

        `options` is an instance of `decoding_class`.
        """

    def decode_batch(
        self, prompts: Sequence[Trace], seeds: Sequence[int | None], options: Any
    ) -> Iterator[tuple[int, Part | Finish]]:
        """As `decode`, with the place of each item's prompt. By default they take turns."""
        for place, (prompt, seed) in enumerate(zip(prompts, seeds, strict=True)):
            yield from ((place, item) for item in self.decode(prompt, replace(options, seed=seed)))

    def stream(
        self, question: Part | Sequence[Part], *, steps: Sequence[Part] = (), **options: Any
    ) -> Iterator[Part | Finish]:
        """As `reason`, but yield each thought and picture as it is made, and then a `Finish`."""
        return self.decode(_prompt(question, steps), self._decoding(options))

    def stream_batch(
        self,
        prompts: Sequence[Trace | Part | Sequence[Part]],
        *,
        seeds: Sequence[int | None] | None = None,
        **options: Any,
    ) -> Iterator[tuple[int, Part | Finish]]:
        """As `reason_batch`, but yield each item as it is made, after the place of its prompt."""
        traces, decoding = _prompts(prompts), self._decoding(options)
        seeds = _batch_seeds(decoding.seed, len(traces)) if seeds is None else seeds
        if len(seeds) != len(traces):
            raise InputError(f"There are {len(seeds)} seeds for {len(traces)} prompts.")
        return self.decode_batch(traces, seeds, decoding)

    def reason(
        self, question: Part | Sequence[Part], *, steps: Sequence[Part] = (), **options: Any
    ) -> Reasoning:
        """Answer `question`, going on from the thoughts and pictures in `steps` if there are any.

        The options are the fields of `decoding_class`: `max_new_tokens`, `max_images`,
        `temperature`, `seed` and the family's own.
        """
        prompt = _prompt(question, steps)
        return _reasoning(prompt, list(self.decode(prompt, self._decoding(options))))

    def reason_batch(
        self,
        prompts: Sequence[Trace | Part | Sequence[Part]],
        *,
        seeds: Sequence[int | None] | None = None,
        **options: Any,
    ) -> list[Reasoning]:
        """Answer several questions, or go on from traces' steps, together where the model can.

        Each gets what `reason` gives it with its own one of `seeds`. Without those, the first
        has `seed` and the others seeds derived from it, so that their samples are independent.
        """
        traces = _prompts(prompts)
        items: list[list[Part | Finish]] = [[] for _ in traces]
        for place, item in self.stream_batch(traces, seeds=seeds, **options):
            items[place].append(item)
        return list(map(_reasoning, traces, items))

    def save_pretrained(self, save_directory: str | Path, **options: Any) -> None:
        """Save the weights, and with them all else that `load_model` needs."""
        if options.get("push_to_hub"):
            # transformers would upload the weights before the rest is saved.
            raise InputError("To upload this model, call its push_to_hub(repo_id).")
        folder = Path(save_directory)
        if "base" in (Checkpoint(str(folder)).manifest() if folder.is_dir() else {}):
            raise InputError(f"{folder} holds an adapter. Save the whole model to another folder.")
        super().save_pretrained(save_directory, **options)  # type: ignore[misc]
        if options.get("is_main_process", True):
            self.tokenizer.save_pretrained(save_directory)
            write_manifest(folder, self.settings)
            self.lineage.write(folder)
            (folder / RUN_RECORD).unlink(missing_ok=True)  # it told of the weights that were here
            for weights in folder.glob("model*.safetensors"):
                follow_umask(weights)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Upload the model with a card. The options are those of transformers' method."""
        return push_model(self, repo_id, **options)

    def _decoding(self, options: Mapping[str, Any]) -> DecodingOptions:
        for name in options:
            check_known("option", name, [item.name for item in fields(self.decoding_class)])
        return self.decoding_class(**options)


def _batch_seeds(seed: int | None, count: int) -> list[int | None]:
    return [derive_seed(int(seed), n) if n and seed is not None else seed for n in range(count)]


def _reasoning(prompt: Trace, items: Sequence[Part | Finish]) -> Reasoning:
    added = [item for item in items if not isinstance(item, Finish)]
    (end,) = (item for item in items if isinstance(item, Finish))
    return Reasoning(prompt.question, added, end.answer, end.stop_reason, end.image_refused)


def _prompts(prompts: Sequence[Trace | Part | Sequence[Part]]) -> list[Trace]:
    if isinstance(prompts, Trace | Part):
        raise InputError("Give a list of questions, or call reason for one.")
    return [
        _prompt(one.question, one.steps) if isinstance(one, Trace) else _prompt(one, ())
        for one in prompts
    ]


def _prompt(question: Part | Sequence[Part], steps: Sequence[Part]) -> Trace:
    prompt = Trace([question] if isinstance(question, Part) else question, steps)
    if not any(prompt.question):
        raise InputError("The question is empty. Give it some text or an image.")
    return prompt
