"""Decode text and pictures in turn. Every token passes through each context's cache once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor
from transformers import DynamicCache, TopPLogitsWarper

from zebra_cot.errors import InputError, check_known
from zebra_cot.trace import ANSWER_PREFIX, Part, Trace
from zebra_cot.trainers.models.protocol import DecodingOptions, Finish, StopReason

if TYPE_CHECKING:
    from zebra_cot.trainers.models.anole.model import Anole

TEMPERATURE = 0.7
# Each mix's own scales for the whole context and for its pictures alone.
GUIDANCE_SCALES = {"none": (1.0, 0.0), "meta": (3.0, 1.2), "twgi": (2.0, 1.2)}


@dataclass(frozen=True)
class AnoleDecodingOptions(DecodingOptions):
    """`guidance` names the mix of logits for pictures; None is the checkpoint's own.

    `image_temperature` follows `temperature` unless it is given. `image_fit` is how the prompt's
    pictures are made square, "pad" or "crop"; None is the checkpoint's own.
    """

    top_p: float = 0.9
    image_temperature: float | None = None
    guidance: str | None = None
    guidance_scale: float | None = None
    image_guidance_scale: float | None = None
    image_fit: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_amounts("top_p", "image_temperature", "guidance_scale", "image_guidance_scale")
        if not (self.top_p and self.top_p <= 1):
            raise InputError(f"top_p must be above 0 and at most 1, not {self.top_p}.")
        if self.guidance is not None:
            check_known("guidance", str(self.guidance), GUIDANCE_SCALES)
        if self.image_fit is not None:
            check_known("image_fit", str(self.image_fit), ("pad", "crop"))


def guidance_weights(
    mix: str, scale: float | None = None, image_scale: float | None = None
) -> tuple[float, float, float]:
    """Weights of the logits given the full context (F), its pictures (M), and nothing (U).

    "meta" is U + image_scale (M - U) + scale (F - M), and "twgi", after Thinking with Generated
    Images (Chern et al., 2025), is U + image_scale (M - U) + scale (F - U).
    """
    if mix == "none" and (scale, image_scale) != (None, None):
        raise InputError('Guidance scales need guidance="meta" or guidance="twgi".')
    full = GUIDANCE_SCALES[mix][0] if scale is None else scale
    pictures = GUIDANCE_SCALES[mix][1] if image_scale is None else image_scale
    if mix == "meta":
        pictures -= full
    return full, pictures, 1 - full - pictures


class Context:
    """A token sequence and its cache. Tokens wait until logits are asked for."""

    def __init__(self, model: "Anole", ids: Sequence[int]) -> None:
        self.model, self.waiting = model, list(ids)
        self.cache = DynamicCache(config=model.config)

    @torch.no_grad()
    def next_logits(self) -> Tensor:
        ids = torch.tensor([self.waiting], device=self.model.device)
        self.waiting = []
        output = self.model.model(input_ids=ids, cache=self.cache, use_cache=True)
        return self.model.lm_head(output.last_hidden_state[0, -1]).float().cpu()


@dataclass(frozen=True)
class Sampler:
    temperature: float
    top_p: float = 1.0
    generator: torch.Generator | None = None

    def pick(self, logits: Tensor) -> int:
        if self.temperature == 0:
            return int(logits.argmax())
        scores = TopPLogitsWarper(self.top_p)(
            None, (logits - logits.max())[None] / self.temperature
        )
        return int(torch.multinomial(scores[0].softmax(-1), 1, generator=self.generator))


def guided_logits(contexts: Sequence[Context], weights: Sequence[float]) -> Tensor:
    pairs = zip(contexts, weights, strict=True)
    return torch.stack([weight * one.next_logits() for one, weight in pairs if weight]).sum(0)


def draw(contexts: Sequence[Context], weights: Sequence[float], sampler: Sampler) -> list[int]:
    """Sample a picture's codes after begin-image, and add them and end-image to every context."""
    model = contexts[0].model
    code_ids = torch.tensor(model.vocabulary.code_ids)
    codes = []
    for _ in range(model.codes_per_image):
        codes.append(sampler.pick(guided_logits(contexts, weights)[code_ids]))
        for context in contexts:
            context.waiting.append(model.vocabulary.code_ids[codes[-1]])
    for context in contexts:
        context.waiting.append(model.vocabulary.end_image)
    return codes


def decode(model: "Anole", prompt: Trace, options: AnoleDecodingOptions) -> Iterator[Part | Finish]:
    vocabulary = model.vocabulary
    weights = guidance_weights(
        options.guidance or model.settings["guidance"],
        options.guidance_scale,
        options.image_guidance_scale,
    )
    writer, painter = _samplers(options)
    (layout,) = model.lay_out([prompt], end=False, fit=options.image_fit)
    picture_ids = {vocabulary.begin_image, *vocabulary.code_ids, vocabulary.end_image}
    full = Context(model, layout.ids)
    pictures = Context(model, [vocabulary.bos, *(i for i in layout.ids if i in picture_ids)])
    allowed = torch.tensor([*vocabulary.text_ids, vocabulary.eos, vocabulary.begin_image])

    text: list[int] = []
    written = drawn = 0
    refused = False
    while True:
        logits = full.next_logits()[allowed]
        token = int(allowed[writer.pick(logits)])
        if token == vocabulary.begin_image and drawn >= options.max_images:
            refused = True
            token = int(allowed[writer.pick(logits[:-1])])
        if token == vocabulary.begin_image:
            yield from _thought(vocabulary.decode(text))
            text = []
            contexts = [full, pictures, Context(model, [vocabulary.bos])]
            for context in contexts:
                context.waiting.append(token)
            yield model.render(draw(contexts, weights, painter))
            drawn += 1
        elif token == vocabulary.eos or written >= options.max_new_tokens:
            break
        else:
            text.append(token)
            full.waiting.append(token)
            written += 1

    closing = vocabulary.decode(text)
    thought, prefix, answer = closing.rpartition(ANSWER_PREFIX)
    # An answer that the limit cut short may be the start of another answer.
    answered = token == vocabulary.eos and bool(prefix and answer.strip())
    yield from _thought(thought if answered else closing)
    stop_reason: StopReason = "finished" if token == vocabulary.eos else "max_new_tokens"
    yield Finish(answer.strip() if answered else None, stop_reason, refused)


def _samplers(options: AnoleDecodingOptions) -> tuple[Sampler, Sampler]:
    generator = torch.Generator().manual_seed(options.torch_seed())
    text = TEMPERATURE if options.temperature is None else options.temperature
    image = text if options.image_temperature is None else options.image_temperature
    return Sampler(text, options.top_p, generator), Sampler(image, options.top_p, generator)


def _thought(text: str) -> list[str]:
    return [text.strip()] if text.strip() else []
