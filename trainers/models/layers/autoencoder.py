"""The convolutional encoder and decoder of a VQGAN or a VAE.

They follow "Taming Transformers" (Esser et al., 2021). Attribute names here are the tensor
names in published checkpoints, so they cannot change.
"""

from collections import OrderedDict
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor, nn

from zebra_cot.trainers.models.layers.attention import sdpa

RGB = 3


def to_image(pixels: Tensor) -> Image.Image:
    """From a decoder's [3, height, width] output, which is clamped to [-1, 1]."""
    levels = (pixels.float().clamp(-1, 1) + 1) / 2 * 255
    return Image.fromarray(levels.permute(1, 2, 0).to("cpu", torch.uint8).numpy())


def sequence(**layers: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(layers))


def _norm(channels: int) -> nn.GroupNorm:
    return nn.GroupNorm(32, channels, eps=1e-6)


def _conv(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1)


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.norm1, self.conv1 = _norm(inputs), _conv(inputs, outputs)
        self.norm2, self.conv2 = _norm(outputs), _conv(outputs, outputs)
        self.nin_shortcut = nn.Identity() if inputs == outputs else nn.Conv2d(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.conv1(F.silu(self.norm1(x)))
        return self.nin_shortcut(x) + self.conv2(F.silu(self.norm2(hidden)))


class AttentionBlock(nn.Module):
    """Single-head self-attention over all positions of a feature map."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = _norm(channels)
        self.q, self.k, self.v, self.proj_out = (nn.Conv2d(channels, channels, 1) for _ in range(4))

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.norm(x)
        q, k, v = (
            layer(hidden).flatten(2).mT.unsqueeze(1).contiguous()
            for layer in (self.q, self.k, self.v)
        )
        return x + self.proj_out(sdpa(q, k, v).mT.reshape(x.shape))


def _downsample(channels: int) -> nn.Sequential:
    return sequence(pad=nn.ZeroPad2d((0, 1, 0, 1)), conv=nn.Conv2d(channels, channels, 3, stride=2))


def _upsample(channels: int) -> nn.Sequential:
    return sequence(nearest=nn.Upsample(scale_factor=2), conv=_conv(channels, channels))


def _middle(channels: int) -> nn.Sequential:
    return sequence(
        block_1=ResidualBlock(channels, channels),
        attn_1=AttentionBlock(channels),
        block_2=ResidualBlock(channels, channels),
    )


def _level(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    stack = (ResidualBlock(outputs if index else inputs, outputs) for index in range(blocks))
    return sequence(block=nn.Sequential(*stack))


class Encoder(nn.Module):
    """Pixels to `out_channels` feature maps, halved in size at every level but the last.

    Level i is `base_channels * multipliers[i]` wide. A VAE asks for twice its latent channels.
    """

    def __init__(
        self, *, base_channels: int, multipliers: Sequence[int], blocks: int, out_channels: int
    ) -> None:
        super().__init__()
        widths = [base_channels * multiplier for multiplier in multipliers]
        self.conv_in = _conv(RGB, base_channels)
        self.down = nn.Sequential()
        for index, width in enumerate(widths):
            level = _level(widths[index - 1] if index else base_channels, width, blocks)
            if index < len(widths) - 1:
                level.add_module("downsample", _downsample(width))
            self.down.append(level)
        self.mid = _middle(widths[-1])
        self.norm_out, self.conv_out = _norm(widths[-1]), _conv(widths[-1], out_channels)

    def forward(self, pixels: Tensor) -> Tensor:
        hidden = self.mid(self.down(self.conv_in(pixels)))
        return self.conv_out(F.silu(self.norm_out(hidden)))


class Decoder(nn.Module):
    """Latents to unclamped pixels. `blocks` is the encoder's count; a level here has one more."""

    def __init__(
        self, *, base_channels: int, multipliers: Sequence[int], blocks: int, in_channels: int
    ) -> None:
        super().__init__()
        widths = [base_channels * multiplier for multiplier in multipliers]
        self.conv_in = _conv(in_channels, widths[-1])
        self.mid = _middle(widths[-1])
        # Stored from the finest level to the coarsest, and run in the other order.
        self.up = nn.ModuleList()
        for index, width in enumerate(widths):
            level = _level(widths[min(index + 1, len(widths) - 1)], width, blocks + 1)
            if index:
                level.add_module("upsample", _upsample(width))
            self.up.append(level)
        self.norm_out, self.conv_out = _norm(widths[0]), _conv(widths[0], RGB)

    def forward(self, latents: Tensor) -> Tensor:
        hidden = self.mid(self.conv_in(latents))
        for level in reversed(self.up):
            hidden = level(hidden)
        return self.conv_out(F.silu(self.norm_out(hidden)))
