"""The preset anole-nano: about a million parameters, with tokenizers fitted on the data."""

import math
from collections.abc import Sequence

import torch
from PIL import Image
from transformers import ChameleonConfig

from zebra_cot.trace import Trace
from zebra_cot.trainers.models.anole.layout import BOS, CODE_PREFIX, CONTROL_TOKENS, PAD, code_name
from zebra_cot.trainers.models.anole.model import Anole
from zebra_cot.trainers.models.anole.nano_vqgan import cluster_patches, fit_vqgan
from zebra_cot.trainers.models.anole.options import AnoleOptions
from zebra_cot.trainers.models.anole.pixels import to_pixels, to_square
from zebra_cot.trainers.models.nano.images import (
    MAX_DEFAULT_IMAGE_SIZE,
    SAMPLE_PIXELS,
    check_image_size,
    stride_for,
)
from zebra_cot.trainers.models.nano.text import fit_tokenizer


def make_nano(traces: Sequence[Trace], options: AnoleOptions) -> Anole:
    check_image_size(options.image_size)
    texts, images = _read(traces, options)
    side = options.image_size or max(max(image.size) for image in images)
    stride = stride_for(side)
    size = math.ceil(side / stride) * stride
    pixels = torch.stack([to_pixels(to_square(image, size, "pad")) for image in images])
    centres = cluster_patches(pixels, stride)
    reserved = [*CONTROL_TOKENS, *map(code_name, range(len(centres)))]
    tokenizer = fit_tokenizer(texts, reserved, apart=f"<|{CODE_PREFIX}")
    config = ChameleonConfig(
        vocab_size=tokenizer.get_vocab_size(),
        vocabulary_map=tokenizer.get_vocab(),
        bos_token_id=tokenizer.token_to_id(BOS),
        pad_token_id=tokenizer.token_to_id(PAD),
        hidden_size=128,
        intermediate_size=384,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_key_value_heads=4,
        rope_parameters={"rope_type": "default", "rope_theta": 100.0},
        initializer_range=0.05,
        vq_config={
            "resolution": size,
            "base_channels": 32,
            "channel_multiplier": [1] * stride.bit_length(),
            "num_res_blocks": 1,
            "latent_channels": 16,
            "embed_dim": 16,
            "num_embeddings": len(centres),
        },
    )
    model = Anole(config)
    _attend_by_offset(model)
    model.set_tokenizer(tokenizer)
    # Guidance sharpens photographs, and spoils drawings that have one right answer.
    model.settings["guidance"] = "none"
    fit_vqgan(model.model.vqmodel, pixels, centres, options.nano_fit_steps)
    return model


def _attend_by_offset(model: Anole) -> None:
    """Give queries and keys a constant part, which RoPE turns into attention at fixed offsets.

    A drawing mostly copies from one picture's length back. From biases of zero, and with a large
    RoPE base, that offset is slow to find.
    """
    for layer in model.model.layers:
        torch.nn.init.normal_(layer.self_attn.q_norm.bias, std=1.5)
        torch.nn.init.normal_(layer.self_attn.k_norm.bias, std=1.5)


def _read(traces: Sequence[Trace], options: AnoleOptions) -> tuple[list[str], list[Image.Image]]:
    """All the text, and a sample of the pictures: square, and no larger than the model's."""
    texts: list[str] = []
    images: list[Image.Image] = []
    pixels = 0
    for trace in traces:
        for part in (*trace.question, *trace.response):
            if isinstance(part, str):
                texts.append(part)
            elif pixels < SAMPLE_PIXELS:
                size = options.image_size or min(max(part.size), MAX_DEFAULT_IMAGE_SIZE)
                images.append(to_square(part, size, options.image_fit or "pad"))
                pixels += size**2
    return texts, images or [Image.new("RGB", (8, 8), "white")]
