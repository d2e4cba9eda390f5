"""The nano presets' image autoencoders: their training data, sizes and training loop."""

from collections.abc import Callable, Iterable, Sequence

import torch
from PIL import Image
from torch import Tensor, nn
from tqdm.auto import trange

from zebra_cot.errors import InputError
from zebra_cot.trace import Trace

MAX_DEFAULT_IMAGE_SIZE = 64
MAX_IMAGE_SIZE = 512
# Pictures are read until the sample has this many pixels at the model's size.
SAMPLE_PIXELS = 2_000_000
PIXELS_PER_STEP = 4608
LEARNING_RATE = 5e-3


def read_traces(
    traces: Sequence[Trace],
    image_size: int | None,
    texts_of: Callable[[Trace], Iterable[str]],
    resize: Callable[[Image.Image, int], Image.Image],
) -> tuple[list[str], list[Image.Image]]:
    """All the text, and the first pictures after `resize(picture, longest side)`."""
    if (image_size or 0) > MAX_IMAGE_SIZE:
        raise InputError(f"A nano preset takes an image_size of at most {MAX_IMAGE_SIZE}.")
    texts: list[str] = []
    images: list[Image.Image] = []
    pixels = 0
    for trace in traces:
        texts += texts_of(trace)
        for image in (*trace.problem_images, *trace.images):
            if pixels < SAMPLE_PIXELS:
                side = image_size or min(max(image.size), MAX_DEFAULT_IMAGE_SIZE)
                images.append(resize(image, side))
                pixels += images[-1].width * images[-1].height
    return texts, images or [Image.new("RGB", (8, 8), "white")]


def stride_for(side: int) -> int:
    """The patch size in pixels, for pictures of this side."""
    return 4 if side <= 32 else 8 if side <= 128 else 16


def fit(autoencoder: nn.Module, next_loss: Callable[[], Tensor], steps: int) -> None:
    weights = autoencoder.parameters()
    optimiser = torch.optim.Adam(weights, LEARNING_RATE, betas=(0.9, 0.95), fused=True)
    for step in trange(steps, desc="Fitting the image autoencoder", leave=False, delay=1):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(step / 10 + 0.1, 1 - step / steps)
        next_loss().backward()
        optimiser.step()
        optimiser.zero_grad()
