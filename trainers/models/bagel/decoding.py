"""Write and draw in turn, for several questions at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import torch
from PIL import Image
from torch import Tensor

from zebra_cot.errors import InputError
from zebra_cot.trace import Part, Trace
from zebra_cot.trainers.models.bagel.contexts import History, read, velocities
from zebra_cot.trainers.models.bagel.flow import FlowSampler
from zebra_cot.trainers.models.bagel.pictures import Picture
from zebra_cot.trainers.models.bagel.processing import BagelProcessor, read_text
from zebra_cot.trainers.models.bagel.segments import Segment, SegmentKind
from zebra_cot.trainers.models.protocol import DecodingOptions, Finish

if TYPE_CHECKING:
    from zebra_cot.trainers.models.bagel.model import Bagel

MAX_SIDE = 8192


@dataclass(frozen=True)
class BagelDecodingOptions(DecodingOptions):
    """The options of `FlowSampler`, where None is the checkpoint's default.

    A drawing has the shape of the latest picture, unless `image_size` gives a (width, height).
    Either is then fitted to the checkpoint's limits, as pictures were in training.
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
    """One question's progress. It is writing, unless it `wants_to_draw` or `is_finished`."""

    def __init__(self, model: "Bagel", prompt: Trace, options: BagelDecodingOptions) -> None:
        self.model, self.processor, self.options = model, model.processor, options
        self.generator = torch.Generator().manual_seed(options.torch_seed())
        self.history = History()
        self.tokens_left, self.images_left = options.max_new_tokens, options.max_images
        self.wants_to_draw = self.is_finished = self.image_refused = False
        side = self.processor.vae_resize["max_size"]
        self.latest_size = (side, side)
        # The text so far, or None where the next token decides between text and a picture.
        self.written: list[int] | None = None
        segments = self.processor.lay_out(prompt)
        self.add(segments)
        if not segments[-1].labels:
            self.start_text()

    def add(self, segments: Sequence[Segment]) -> None:
        for segment in segments:
            if (picture := segment.picture) is None:
                self.history.add_text(segment)
            elif segment.kind == SegmentKind.CLEAN:
                (latents,) = self.model.encode_pictures([picture], [self.noise(picture)])
                self.history.add_picture(segment, latents)
            elif segment.kind == SegmentKind.VIT:
                self.history.add_picture(segment)
                self.latest_size = picture.image.size

    def noise(self, picture: Picture) -> Tensor:
        return torch.randn(picture.tokens, self.model.config.latent_size, generator=self.generator)

    def start_text(self) -> None:
        self.written = []
        self.history.add_text(Segment(SegmentKind.TEXT, [self.processor.text_start]))

    def advance(self, logits: Tensor, unwritable: Tensor) -> Iterator[str | Finish]:
        """Choose the next token, and yield what that completes."""
        if self.written is None:
            self._decide(logits)
            return
        if self.tokens_left <= 0:
            yield from self._end_text(cut_short=True)
            return
        self.tokens_left -= 1
        token = self._choose(logits.masked_fill(unwritable, -torch.inf))
        self.history.add_token(token)
        if token == self.processor.text_end:
            yield from self._end_text(cut_short=False)
        else:
            self.written.append(token)

    def canvas(self) -> Picture:
        return self.processor.for_vae(Image.new("1", self.options.image_size or self.latest_size))

    def add_drawing(self, image: Image.Image) -> None:
        self.images_left -= 1
        self.wants_to_draw = False
        self.add(self.processor.drawing_segments(image))
        self.start_text()

    def _decide(self, logits: Tensor) -> None:
        draws = self._choose(logits[[self.processor.text_start, self.processor.vision_start]]) == 1
        self.wants_to_draw = draws and self.images_left > 0
        if not self.wants_to_draw:
            self.image_refused |= draws
            self.start_text()

    def _end_text(self, cut_short: bool) -> Iterator[str | Finish]:
        thought, answer = read_text(self.processor.tokenizer.decode(self.written))
        self.written = None
        if thought:
            yield thought
        if cut_short or answer is not None:
            self.is_finished = True
            if cut_short:
                yield Finish(None, "max_new_tokens", self.image_refused)
            else:
                yield Finish(answer, "finished", self.image_refused)

    def _choose(self, logits: Tensor) -> int:
        temperature = self.options.temperature
        if temperature is None:
            temperature = self.model.settings["temperature"]
        if temperature == 0:
            return int(logits.argmax())
        chances = ((logits - logits.max()) / temperature).softmax(0)
        return int(torch.multinomial(chances, 1, generator=self.generator))


@torch.no_grad()
def decode(
    model: "Bagel",
    prompts: Sequence[Trace],
    seeds: Sequence[int | None],
    options: BagelDecodingOptions,
) -> Iterator[tuple[int, Part | Finish]]:
    """Those who want to draw wait for the others' texts to end, so that they draw together."""
    sampler = options.sampler(model.settings["sampler"])
    unwritable = _unwritable(model.processor, model.config.text_config.vocab_size)
    threads = {
        place: DecodeState(model, prompt, replace(options, seed=seed))
        for place, (prompt, seed) in enumerate(zip(prompts, seeds, strict=True))
    }
    while threads:
        if writers := {place: t for place, t in threads.items() if not t.wants_to_draw}:
            states = read(model, [thread.history.whole for thread in writers.values()])
            all_logits = model.get_output_embeddings()(states).float().cpu()
            for (place, thread), logits in zip(writers.items(), all_logits, strict=True):
                yield from ((place, item) for item in thread.advance(logits, unwritable))
        else:
            yield from zip(threads, _draw(model, list(threads.values()), sampler), strict=True)
        threads = {place: thread for place, thread in threads.items() if not thread.is_finished}


def _draw(
    model: "Bagel", threads: Sequence[DecodeState], sampler: FlowSampler
) -> list[Image.Image]:
    pictures = [thread.canvas() for thread in threads]
    canvases = [
        model.processor.picture_segment(SegmentKind.NOISED, picture) for picture in pictures
    ]
    latents = sampler.sample(
        [t.noise(picture).to(model.device) for t, picture in zip(threads, pictures, strict=True)],
        velocities(model, [thread.history for thread in threads], canvases),
    )
    images = [model.decode_picture(x, p.columns) for x, p in zip(latents, pictures, strict=True)]
    for thread, image in zip(threads, images, strict=True):
        thread.add_drawing(image)
    return images


def _unwritable(processor: BagelProcessor, vocabulary_size: int) -> Tensor:
    """Inside a text: markers other than its end, and the rows that pad the vocabulary."""
    unwritable = torch.arange(vocabulary_size) >= len(processor.tokenizer)
    unwritable[processor.tokenizer.all_special_ids] = True
    unwritable[[processor.text_start, processor.vision_start, processor.vision_end]] = True
    unwritable[processor.text_end] = False
    return unwritable
