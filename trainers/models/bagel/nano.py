"""The preset bagel-nano: Bagel at about a million parameters, with a tokenizer and a VAE fitted
on the data."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor, nn
from transformers import PreTrainedTokenizerFast

from zebra_cot.errors import InputError
from zebra_cot.trace import ANSWER_PREFIX, Trace
from zebra_cot.trainers.models.bagel.model import Bagel
from zebra_cot.trainers.models.bagel.modeling.config import BagelConfig
from zebra_cot.trainers.models.bagel.modeling.language import DRAWING_EXPERT
from zebra_cot.trainers.models.bagel.modeling.vae import BagelVAE
from zebra_cot.trainers.models.bagel.options import BagelOptions
from zebra_cot.trainers.models.bagel.pictures import Resize
from zebra_cot.trainers.models.bagel.processing import MARKERS
from zebra_cot.trainers.models.nano.images import (
    MAX_DEFAULT_IMAGE_SIZE,
    PIXELS_PER_STEP,
    SAMPLE_PIXELS,
    check_image_size,
    fit,
    stride_for,
)
from zebra_cot.trainers.models.nano.text import fit_tokenizer

# Enough to keep latents smooth, so that the decoder forgives a drawing that is slightly off.
KL_WEIGHT = 2e-3
# The decoder also learns to undo noise of up to this share of the latents' spread. A model reads
# its own drawings, so errors that the decoder lets through add up from step to step.
DECODER_NOISE = 0.7


def make_nano(traces: Sequence[Trace], options: BagelOptions) -> Bagel:
    check_image_size(options.image_size)
    texts, images = _read(traces, options.image_size or MAX_DEFAULT_IMAGE_SIZE)
    side = options.image_size or max(max(image.size) for image in images)
    stride = stride_for(side)
    if (options.image_size or 0) % stride:
        raise InputError(f"image_size must be a multiple of {stride} for this model.")
    grid = math.ceil(side / stride)
    # The tags get a token each, and any other "<" stays apart so that no merge spells a marker.
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=fit_tokenizer(texts, MARKERS, apart="</?(?:think|answer)>|<"),
        eos_token=MARKERS[1],
        pad_token=MARKERS[1],
    )
    model = Bagel(nano_config(len(tokenizer), grid, stride))
    model.tokenizer = tokenizer
    resize = {"max_size": grid * stride, "min_size": stride, "stride": stride}
    model.settings |= {
        "system_prompt": "",
        "vae_resize": resize,
        "vit_resize": resize,
        "sampler": {"denoising_steps": 16, "text_guidance": 1.0},
    }
    _initialise(model, grid)
    fit_vae(
        model.vae, [Resize(**resize)(image).pixels() for image in images], options.nano_fit_steps
    )
    return model


@torch.no_grad()
def _initialise(model: Bagel, grid: int) -> None:
    """Start a drawing's tokens off looking at their own and nearby cells of earlier pictures."""
    # transformers' narrow initialisation would drown a picture's content in its position table.
    for part in (model.vae, model.connector, model.vae2llm, model.time_embedder):
        for module in part.modules():
            if isinstance(module, nn.Linear | nn.Conv2d):
                module.reset_parameters()
    model.connector.fc2.weight *= 3
    # Over so few cells most of Bagel's sines hardly change. These are short enough to tell cells
    # apart, and long enough for neighbours to be alike. Both encoders share them.
    cells = torch.cartesian_prod(torch.arange(grid), torch.arange(grid)).float()
    angles = cells @ (1.2 * torch.randn(2, model.config.text_config.hidden_size // 2))
    for positions in (model.vit_pos_embed, model.latent_pos_embed):
        positions.pos_embed.copy_(torch.cat([angles.sin(), angles.cos()], 1))
    # With one matrix for both experts' queries and keys, a token attends to those like itself.
    for layer in model.decoder_layers:
        attention: Any = layer.self_attn
        for expert in ("", DRAWING_EXPERT):
            for name in "qk":
                getattr(attention, f"{name}_proj{expert}").weight.copy_(attention.k_proj.weight)
                getattr(attention, f"{name}_norm{expert}").weight.fill_(1.4)


def nano_config(vocabulary_size: int, grid: int, stride: int) -> BagelConfig:
    return BagelConfig(
        text_config={
            "vocab_size": vocabulary_size,
            "hidden_size": 128,
            "intermediate_size": 256,
            "num_hidden_layers": 4,
            "num_attention_heads": 4,
            "num_key_value_heads": 4,
            "rope_parameters": {"rope_type": "default", "rope_theta": 1000.0},
        },
        vision_config={
            "hidden_size": 64,
            "intermediate_size": 128,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "image_size": grid * stride,
            "patch_size": stride,
        },
        vae_config={
            "base_channels": 32,
            "multipliers": [1] * (stride.bit_length() - 1),
            "blocks": 1,
            "latent_channels": stride,
        },
        latent_grid=grid,
        vit_grid=grid,
    )


def _read(traces: Sequence[Trace], side: int) -> tuple[list[str], list[Image.Image]]:
    """All the text in the model's wording, and a sample of the pictures, no larger than `side`."""
    texts: list[str] = []
    images: list[Image.Image] = []
    pixels = 0
    for trace in traces:
        texts += [f"Question: {part}" for part in trace.question if isinstance(part, str)]
        texts += [f"<think>{thought}</think>" for thought in trace.thoughts]
        texts.append(f"<answer>{ANSWER_PREFIX} {trace.answer}</answer>")
        for image in (*trace.problem_images, *trace.images):
            if pixels < SAMPLE_PIXELS:
                images.append(Resize(side, 1, 1)(image).resized())
                pixels += images[-1].width * images[-1].height
    return texts, images or [Image.new("RGB", (8, 8), "white")]


def fit_vae(vae: BagelVAE, pictures: Sequence[Tensor], steps: int) -> None:
    """Fit the autoencoder, then set its scale and shift so that latents are about standard."""
    by_shape = defaultdict(list)
    for picture in pictures:
        by_shape[picture.shape].append(picture)
    stacks = {shape: torch.stack(alike) for shape, alike in by_shape.items()}

    def batch() -> Tensor:
        stack = stacks[pictures[int(torch.randint(len(pictures), ()))].shape]
        return stack[torch.randperm(len(stack))[: max(1, PIXELS_PER_STEP // stack[0, 0].numel())]]

    def next_loss() -> Tensor:
        pixels = batch()
        mean, log_variance = vae.posterior(pixels)
        latents = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        noise = DECODER_NOISE * latents.std() * torch.rand(len(latents), 1, 1, 1)
        painted = vae.decoder(latents + noise * torch.randn_like(latents))
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).mean() / 2
        return F.l1_loss(painted, pixels) + F.mse_loss(painted, pixels) + KL_WEIGHT * divergence

    fit(vae, next_loss, steps)
    with torch.no_grad():
        posteriors = [vae.posterior(batch()) for _ in range(8)]
    mean, log_variance = (
        torch.cat([x.flatten() for x in xs]) for xs in zip(*posteriors, strict=True)
    )
    vae.config.shift = float(mean.mean())
    vae.config.scale = float((mean.var() + log_variance.exp().mean()).rsqrt())
