"""Autoregressive decoding of text and image codes, with a KV cache for each CFG context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from transformers import DynamicCache

from zebra_cot.errors import InputError, check_known
from zebra_cot.trace import ANSWER_PREFIX, Part, Trace
from zebra_cot.trainers.models.anole.network import AnoleNetwork
from zebra_cot.trainers.models.anole.options import IMAGE_FITS
from zebra_cot.trainers.models.options import check_range
from zebra_cot.trainers.models.protocol import DecodingOptions, Finish, StopReason
from zebra_cot.trainers.models.sampling import TokenSampler

TEMPERATURE = 0.7
# For each CFG formula, the default scales of the full context and of the pictures-only one.
GUIDANCE_SCALES = {"none": (1.0, 0.0), "meta": (3.0, 1.2), "twgi": (2.0, 1.2)}


@dataclass(frozen=True)
class AnoleDecodingOptions(DecodingOptions):
    """`guidance` names the CFG formula for image codes; None is the checkpoint's default.

    `image_temperature` follows `temperature` unless it is given. `image_fit` is how the prompt's
    pictures are made square, "pad" or "crop"; None is the checkpoint's default.
    """

    top_p: float = 0.9
    image_temperature: float | None = None
    guidance: str | None = None
    guidance_scale: float | None = None
    image_guidance_scale: float | None = None
    image_fit: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, "image_temperature", "guidance_scale", "image_guidance_scale")
        check_range(self, "top_p", high=1)
        if not self.top_p:
            raise InputError("top_p must be above 0. For greedy decoding, set temperature to 0.")
        if self.guidance is not None:
            check_known("guidance", str(self.guidance), GUIDANCE_SCALES)
        if self.image_fit is not None:
            check_known("image_fit", str(self.image_fit), IMAGE_FITS)


def guidance_weights(
    formula: str, scale: float | None = None, image_scale: float | None = None
) -> tuple[float, float, float]:
    """CFG weights of the full (F), pictures-only (M) and unconditional (U) logits.

    "meta" is U + image_scale (M - U) + scale (F - M), and "twgi", after Thinking with Generated
    Images (Chern et al., 2025), is U + image_scale (M - U) + scale (F - U).
    """
    if formula == "none" and (scale, image_scale) != (None, None):
        raise InputError('Guidance scales need guidance="meta" or guidance="twgi".')
    full = GUIDANCE_SCALES[formula][0] if scale is None else scale
    pictures = GUIDANCE_SCALES[formula][1] if image_scale is None else image_scale
    if formula == "meta":
        pictures -= full
    return full, pictures, 1 - full - pictures


class Context:
    """A token sequence and its KV cache. `pending` tokens are run by the next `next_logits`."""

    def __init__(self, model: AnoleNetwork, ids: Sequence[int]) -> None:
        self.model, self.pending = model, list(ids)
        self.cache = DynamicCache(config=model.config)

    @torch.no_grad()
    def next_logits(self) -> Tensor:
        ids = torch.tensor([self.pending], device=self.model.device)
        self.pending = []
        output = self.model.model(input_ids=ids, cache=self.cache, use_cache=True)
        return self.model.lm_head(output.last_hidden_state[0, -1]).float().cpu()


def guided_logits(contexts: Sequence[Context], weights: Sequence[float]) -> Tensor:
    pairs = zip(contexts, weights, strict=True)
    return torch.stack([weight * one.next_logits() for one, weight in pairs if weight]).sum(0)


def sample_codes(
    contexts: Sequence[Context], weights: Sequence[float], sampler: TokenSampler
) -> list[int]:
    """Sample a picture's codes after begin-image, and add them and end-image to every context."""
    model = contexts[0].model
    code_ids = torch.tensor(model.vocabulary.code_ids)
    codes = []
    for _ in range(model.codes_per_image):
        codes.append(sampler.sample(guided_logits(contexts, weights)[code_ids]))
        for context in contexts:
            context.pending.append(model.vocabulary.code_ids[codes[-1]])
    for context in contexts:
        context.pending.append(model.vocabulary.end_image)
    return codes


def decode(
    model: AnoleNetwork, prompt: Trace, options: AnoleDecodingOptions
) -> Iterator[Part | Finish]:
    vocabulary = model.vocabulary
    weights = guidance_weights(
        options.guidance or model.settings["guidance"],
        options.guidance_scale,
        options.image_guidance_scale,
    )
    generator = torch.Generator().manual_seed(options.torch_seed())
    temperature = TEMPERATURE if options.temperature is None else options.temperature
    text_sampler = image_sampler = TokenSampler(temperature, options.top_p, generator)
    if options.image_temperature is not None:
        image_sampler = replace(text_sampler, temperature=options.image_temperature)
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
        token = int(allowed[text_sampler.sample(logits)])
        if token == vocabulary.begin_image and drawn >= options.max_images:
            refused = True
            token = int(allowed[text_sampler.sample(logits[:-1])])
        if token == vocabulary.begin_image:
            yield from _thought(vocabulary.decode(text))
            text = []
            contexts = [full, pictures, Context(model, [vocabulary.bos])]
            for context in contexts:
                context.pending.append(token)
            yield model.render(sample_codes(contexts, weights, image_sampler))
            drawn += 1
        elif token == vocabulary.eos or written >= options.max_new_tokens:
            break
        else:
            text.append(token)
            full.pending.append(token)
            written += 1

    last_text = vocabulary.decode(text)
    thought, prefix, answer = last_text.rpartition(ANSWER_PREFIX)
    # A truncated answer does not count: "12" may be the start of "123".
    answered = token == vocabulary.eos and bool(prefix and answer.strip())
    yield from _thought(thought if answered else last_text)
    stop_reason: StopReason = "finished" if token == vocabulary.eos else "max_new_tokens"
    yield Finish(answer.strip() if answered else None, stop_reason, refused)


def _thought(text: str) -> list[str]:
    return [text.strip()] if text.strip() else []
