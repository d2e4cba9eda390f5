"""What the nano presets share: fitting a text tokenizer and an image autoencoder on the data."""

from collections.abc import Callable, Iterable, Sequence

import torch
from PIL import Image
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from torch import Tensor, nn
from tqdm.auto import trange

from zebra_cot.errors import InputError
from zebra_cot.trace import Trace

TEXT_TOKENS = 1024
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


def fit_tokenizer(texts: Iterable[str], reserved: Sequence[str], isolate: str) -> Tokenizer:
    """Byte-level BPE that merges across spaces, so that a stock phrase costs one token.

    Matches of the regular expression `isolate` are never merged with their neighbours. It must
    prevent merges from spelling a `reserved` token. Digits are isolated too, to help counting.
    """
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(rf"[\d\n]|{isolate}"), "isolated"),
            pre_tokenizers.Split(Regex(r"[.?!](?= )"), "merged_with_previous"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=len(reserved) + TEXT_TOKENS,
        min_frequency=2,
        special_tokens=list(reserved),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def stride_for(side: int) -> int:
    """The patch size in pixels, for pictures of this side."""
    return 4 if side <= 32 else 8 if side <= 128 else 16


def fit_autoencoder(autoencoder: nn.Module, next_loss: Callable[[], Tensor], steps: int) -> None:
    weights = autoencoder.parameters()
    optimiser = torch.optim.Adam(weights, LEARNING_RATE, betas=(0.9, 0.95), fused=True)
    for step in trange(steps, desc="Fitting the image autoencoder", leave=False, delay=1):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(step / 10 + 0.1, 1 - step / steps)
        next_loss().backward()
        optimiser.step()
        optimiser.zero_grad()
