"""Batched decoding: autoregressive text, and pictures by rectified flow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from zebra_cot.errors import InputError
from zebra_cot.trace import Part, Trace
from zebra_cot.trainers.models.bagel.contexts import CFGContexts, prefill, velocities
from zebra_cot.trainers.models.bagel.flow import FlowSampler
from zebra_cot.trainers.models.bagel.modeling.network import BagelNetwork
from zebra_cot.trainers.models.bagel.pictures import Picture
from zebra_cot.trainers.models.bagel.processing import split_answer
from zebra_cot.trainers.models.bagel.segments import Segment, SegmentKind
from zebra_cot.trainers.models.protocol import DecodingOptions, Finish
from zebra_cot.trainers.models.sampling import TokenSampler

MAX_SIDE = 8192


@dataclass(frozen=True)
class BagelDecodingOptions(DecodingOptions):
    """The options of `FlowSampler`, where None is the checkpoint's default.

    A drawing has the shape of the latest picture, unless `image_size` gives a (width, height).
    Either is then resized to the checkpoint's limits, as pictures were in training.
    """

    denoising_steps: int | None = None
    time_shift: float | None = None
    text_guidance: float | None = None
    image_guidance: float | None = None
    guidance_interval: tuple[float, float] | None = None
    renorm: str | None = None
    renorm_floor: float | None = None
    image_size: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sampler({})
        match self.image_size:
            case None:
                pass
            case (int(width), int(height)) if 0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE:
                pass
            case _:
                raise InputError(f"image_size must be a width and a height from 1 to {MAX_SIDE}.")

    def sampler(self, defaults: Mapping[str, Any]) -> FlowSampler:
        chosen = {field.name: getattr(self, field.name) for field in fields(FlowSampler)}
        return FlowSampler(**{**defaults, **{k: v for k, v in chosen.items() if v is not None}})


class DecodeState:
    """The state of one prompt. It is writing, unless it `wants_to_draw` or `is_finished`."""

    def __init__(self, model: BagelNetwork, prompt: Trace, options: BagelDecodingOptions) -> None:
        self.model, self.processor, self.image_size = model, model.processor, options.image_size
        self.generator = torch.Generator().manual_seed(options.torch_seed())
        self.sampler = TokenSampler(options.temperature or 0, generator=self.generator)
        self.contexts = CFGContexts()
        self.tokens_left, self.images_left = options.max_new_tokens, options.max_images
        self.wants_to_draw = self.is_finished = self.image_refused = False
        side = self.processor.vae_resize["max_size"]
        self.latest_size = (side, side)
        # The text so far, or None where the next token decides between text and a picture.
        self.text_ids: list[int] | None = None
        segments = self.processor.lay_out(prompt)
        self.add(segments)
        if not segments[-1].labels:
            self.start_text()

    def add(self, segments: Sequence[Segment]) -> None:
        for segment in segments:
            if (picture := segment.picture) is None:
                self.contexts.add_text(segment)
            elif segment.kind == SegmentKind.CLEAN:
                (latents,) = self.model.encode_pictures([picture], [self.noise(picture)])
                self.contexts.add_picture(segment, latents)
            elif segment.kind == SegmentKind.VIT:
                self.contexts.add_picture(segment)
                self.latest_size = picture.image.size

    def noise(self, picture: Picture) -> Tensor:
        return torch.randn(picture.tokens, self.model.config.latent_size, generator=self.generator)

    def start_text(self) -> None:
        self.text_ids = []
        self.contexts.add_text(Segment(SegmentKind.TEXT, [self.processor.text_start]))

    def advance(self, logits: Tensor, banned: Tensor) -> Iterator[str | Finish]:
        """Sample the next token, and yield any step that it completes."""
        if self.text_ids is None:
            self._choose_text_or_picture(logits)
            return
        if self.tokens_left <= 0:
            yield from self._end_text(truncated=True)
            return
        self.tokens_left -= 1
        token = self.sampler.sample(logits.masked_fill(banned, -torch.inf))
        self.contexts.add_token(token)
        if token == self.processor.text_end:
            yield from self._end_text(truncated=False)
        else:
            self.text_ids.append(token)

    def blank_picture(self) -> Picture:
        return self.processor.for_vae(Image.new("1", self.image_size or self.latest_size))

    def add_drawing(self, image: Image.Image) -> None:
        self.images_left -= 1
        self.wants_to_draw = False
        self.add(self.processor.drawing_segments(image))
        self.start_text()

    def _choose_text_or_picture(self, logits: Tensor) -> None:
        choices = [self.processor.text_start, self.processor.vision_start]
        chose_picture = self.sampler.sample(logits[choices]) == 1
        self.wants_to_draw = chose_picture and self.images_left > 0
        if not self.wants_to_draw:
            self.image_refused |= chose_picture
            self.start_text()

    def _end_text(self, truncated: bool) -> Iterator[str | Finish]:
        thought, answer = split_answer(self.processor.tokenizer.decode(self.text_ids))
        self.text_ids = None
        if thought:
            yield thought
        self.is_finished = truncated or answer is not None
        if truncated:
            yield Finish(None, "max_new_tokens", self.image_refused)
        elif answer is not None:
            yield Finish(answer, "finished", self.image_refused)


@torch.no_grad()
def decode(
    model: BagelNetwork,
    prompts: Sequence[Trace],
    seeds: Sequence[int | None],
    options: BagelDecodingOptions,
) -> Iterator[tuple[int, Part | Finish]]:
    """A prompt that wants to draw waits until none is writing, so that denoising is batched."""
    sampler = options.sampler(model.settings["sampler"])
    if options.temperature is None:
        options = replace(options, temperature=model.settings["temperature"])
    banned = _banned_tokens(model)
    states = {
        index: DecodeState(model, prompt, replace(options, seed=seed))
        for index, (prompt, seed) in enumerate(zip(prompts, seeds, strict=True))
    }
    while states:
        if writers := {index: s for index, s in states.items() if not s.wants_to_draw}:
            hidden = prefill(model, [state.contexts.full for state in writers.values()])
            all_logits = model.get_output_embeddings()(hidden).float().cpu()
            for (index, state), logits in zip(writers.items(), all_logits, strict=True):
                yield from ((index, item) for item in state.advance(logits, banned))
        else:
            yield from zip(states, _draw(model, list(states.values()), sampler), strict=True)
        states = {index: state for index, state in states.items() if not state.is_finished}


def _draw(
    model: BagelNetwork, states: Sequence[DecodeState], sampler: FlowSampler
) -> list[Image.Image]:
    pictures = [state.blank_picture() for state in states]
    targets = [states[0].processor.picture_segment(SegmentKind.NOISED, x) for x in pictures]
    latents = sampler.sample(
        [s.noise(picture).to(model.device) for s, picture in zip(states, pictures, strict=True)],
        velocities(model, [state.contexts for state in states], targets),
    )
    images = [model.decode_picture(x, p.columns) for x, p in zip(latents, pictures, strict=True)]
    for state, image in zip(states, images, strict=True):
        state.add_drawing(image)
    return images


def _banned_tokens(model: BagelNetwork) -> Tensor:
    """The logits to mask inside a text: special tokens but its end, and vocabulary padding."""
    processor = model.processor
    banned = torch.arange(model.config.text_config.vocab_size) >= len(processor.tokenizer)
    banned[processor.tokenizer.all_special_ids] = True
    banned[[processor.text_start, processor.vision_start, processor.vision_end]] = True
    banned[processor.text_end] = False
    return banned
