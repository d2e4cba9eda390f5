"""Qwen2 as a Mixture of Transformers: two experts with separate weights and joint attention.

The generation expert takes the VAE latents (`latent`), and the understanding expert takes text and
ViT tokens (`text`). The two tensors are interleaved only for attention. Attribute names are the
checkpoints' tensor names, where `_moe_gen` marks the generation expert.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from transformers import Qwen2Config
from transformers.modeling_layers import GradientCheckpointingLayer
from transformers.models.qwen2.modeling_qwen2 import (
    Qwen2MLP,
    Qwen2RMSNorm,
    Qwen2RotaryEmbedding,
    apply_rotary_pos_emb,
)

from zebra_cot.trainers.models.layers.attention import Attention

GENERATION_EXPERT = "_moe_gen"


class _TwoExperts(nn.Module):
    def add_per_expert(self, **builders: Callable[[], nn.Module]) -> None:
        for name, build in builders.items():
            self.add_module(name, build())
            self.add_module(name + GENERATION_EXPERT, build())


def _can_skip(tokens: Tensor) -> bool:
    # In training an expert runs even on no tokens, so that all ranks have the same gradients.
    return len(tokens) == 0 and not torch.is_grad_enabled()


class TwoExpertAttention(_TwoExperts):
    def __init__(self, config: Qwen2Config) -> None:
        super().__init__()
        width = config.hidden_size
        self.head_size = width // config.num_attention_heads
        kv_width = config.num_key_value_heads * self.head_size
        self.add_per_expert(
            q_proj=lambda: nn.Linear(width, width),
            k_proj=lambda: nn.Linear(width, kv_width),
            v_proj=lambda: nn.Linear(width, kv_width),
            o_proj=lambda: nn.Linear(width, width, bias=False),
            q_norm=lambda: Qwen2RMSNorm(self.head_size, config.rms_norm_eps),
            k_norm=lambda: Qwen2RMSNorm(self.head_size, config.rms_norm_eps),
        )

    def project(self, hidden: Tensor, expert: str) -> tuple[Tensor, Tensor, Tensor]:
        q, k, v = (
            getattr(self, name + expert)(hidden).unflatten(1, (-1, self.head_size))
            for name in ("q_proj", "k_proj", "v_proj")
        )
        return getattr(self, "q_norm" + expert)(q), getattr(self, "k_norm" + expert)(k), v


class BagelDecoderLayer(_TwoExperts, GradientCheckpointingLayer):
    def __init__(self, config: Qwen2Config, index: int) -> None:
        super().__init__()
        self.index = index
        self.self_attn = TwoExpertAttention(config)
        self.add_per_expert(
            input_layernorm=lambda: Qwen2RMSNorm(config.hidden_size, config.rms_norm_eps),
            post_attention_layernorm=lambda: Qwen2RMSNorm(config.hidden_size, config.rms_norm_eps),
            mlp=lambda: Qwen2MLP(config),
        )

    def forward(
        self,
        text: Tensor,
        latent: Tensor,
        rope: tuple[Tensor, Tensor],
        order: tuple[Tensor, Tensor],
        attention: Attention,
    ) -> tuple[Tensor, Tensor]:
        """`order` holds the indices that interleave the two experts' tokens, and their inverse."""
        streams = {"": text, GENERATION_EXPERT: latent}
        active = {expert: hidden for expert, hidden in streams.items() if not _can_skip(hidden)}
        projected = [
            self.self_attn.project(getattr(self, "input_layernorm" + expert)(hidden), expert)
            for expert, hidden in active.items()
        ]
        interleave, separate = order
        q, k, v = (
            torch.cat(per_expert).index_select(0, interleave).transpose(0, 1)[None]
            for per_expert in zip(*projected, strict=True)
        )
        q, k = apply_rotary_pos_emb(q, k, *rope)
        # Under autocast the norms give float32, and the kernels need one dtype.
        attended = attention(self.index, q.to(v.dtype), k.to(v.dtype), v)
        attended = attended[0].transpose(0, 1).flatten(1).index_select(0, separate)
        outputs = attended.split([len(hidden) for hidden in active.values()])
        for (expert, hidden), output in zip(active.items(), outputs, strict=True):
            hidden = hidden + getattr(self.self_attn, "o_proj" + expert)(output)
            normed = getattr(self, "post_attention_layernorm" + expert)(hidden)
            streams[expert] = hidden + getattr(self, "mlp" + expert)(normed)
        return streams[""], streams[GENERATION_EXPERT]


class BagelDecoder(nn.Module):
    def __init__(self, config: Qwen2Config) -> None:
        super().__init__()
        self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size)
        self.layers = nn.ModuleList(
            BagelDecoderLayer(config, index) for index in range(config.num_hidden_layers)
        )
        self.norm = Qwen2RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.norm_moe_gen = Qwen2RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.rotary_emb = Qwen2RotaryEmbedding(config)

    def forward(
        self,
        text: Tensor,
        latent: Tensor,
        positions: Tensor,
        order: tuple[Tensor, Tensor],
        attention: Attention,
    ) -> tuple[Tensor, Tensor]:
        rope = self.rotary_emb(text, positions[None])
        for layer in self.layers:
            text, latent = layer(text, latent, rope, order, attention)
        return self.norm(text), self.norm_moe_gen(latent)
