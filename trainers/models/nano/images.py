"""What the presets' image autoencoders share: their sizes, and the loop that fits them."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from tqdm.auto import trange

from zebra_cot.errors import InputError

MAX_DEFAULT_IMAGE_SIZE = 64
MAX_IMAGE_SIZE = 512
# Pictures are read until the sample has this many pixels at the model's size.
SAMPLE_PIXELS = 2_000_000
PIXELS_PER_STEP = 4608
LEARNING_RATE = 5e-3


def check_image_size(size: int | None) -> None:
    if (size or 0) > MAX_IMAGE_SIZE:
        raise InputError(f"A nano preset takes an image_size of at most {MAX_IMAGE_SIZE}.")


def stride_for(side: int) -> int:
    """The side of the square that one token covers, in pictures of this side."""
    return 4 if side <= 32 else 8 if side <= 128 else 16


def fit(autoencoder: nn.Module, next_loss: Callable[[], Tensor], steps: int) -> None:
    weights = autoencoder.parameters()
    optimiser = torch.optim.Adam(weights, LEARNING_RATE, betas=(0.9, 0.95), fused=True)
    for step in trange(steps, desc="Fitting the image autoencoder", leave=False, delay=1):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(step / 10 + 0.1, 1 - step / steps)
        next_loss().backward()
        optimiser.step()
        optimiser.zero_grad()
