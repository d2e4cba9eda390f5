"""SigLIP at native resolution: it takes the packed patches of pictures of any sizes."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from transformers import SiglipVisionConfig
from transformers.models.siglip.modeling_siglip import SiglipAttention, SiglipEncoderLayer

from zebra_cot.trainers.models.layers.attention import sdpa


class _AttentionByPicture(SiglipAttention):
    def forward(
        self, hidden_states: Tensor, attention_mask: None, lengths: Sequence[int]
    ) -> tuple[Tensor, None]:
        # Batch adjacent pictures of one size. With none, an empty batch keeps the gradients.
        batches = [(len(list(same)), length) for length, same in groupby(lengths)] or [(0, 1)]
        pieces = (
            project(hidden_states).split([count * length for count, length in batches])
            for project in (self.q_proj, self.k_proj, self.v_proj)
        )
        attended = []
        for batch, *qkv in zip(batches, *pieces, strict=True):
            q, k, v = (x.view(*batch, self.num_heads, self.head_dim).transpose(1, 2) for x in qkv)
            mixed = sdpa(q, k, v) if len(q) else q + k + v
            attended.append(mixed.transpose(1, 2).reshape(-1, self.embed_dim))
        return self.out_proj(torch.cat(attended)), None


class BagelVisionTransformer(nn.Module):
    def __init__(self, config: SiglipVisionConfig) -> None:
        super().__init__()
        width, grid = config.hidden_size, config.image_size // config.patch_size
        self.embeddings = nn.ModuleDict(
            {
                "patch_embedding": nn.Linear(config.num_channels * config.patch_size**2, width),
                "position_embedding": nn.Embedding(grid**2, width),
            }
        )
        layers = nn.ModuleList(SiglipEncoderLayer(config) for _ in range(config.num_hidden_layers))
        for layer in layers:
            layer.self_attn = _AttentionByPicture(config)
        self.encoder: Any = nn.ModuleDict({"layers": layers})
        self.post_layernorm = nn.LayerNorm(width, config.layer_norm_eps)

    def forward(self, patches: Tensor, grid_ids: Tensor, lengths: Sequence[int]) -> Tensor:
        """`lengths` counts each picture's patches."""
        positions = self.embeddings["position_embedding"](grid_ids)
        hidden = self.embeddings["patch_embedding"](patches.to(positions.dtype)) + positions
        for layer in self.encoder.layers:
            hidden = layer(hidden, None, lengths=lengths)
        return self.post_layernorm(hidden)
