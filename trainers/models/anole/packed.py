"""Let transformers' Chameleon read rows laid end to end, with no mask over the whole pack."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from zebra_cot.trainers.models.layers.attention import (
    Attention,
    Span,
    packed_attention,
    without_cudnn_attention,
)

# Both name `_attend`. The second also tells `make_batch` to pack.
UNPACKED_ATTENTION = "zebra_unpacked"
PACKED_ATTENTION = "zebra_packed"


def pack_inputs(lengths: Sequence[int], device: torch.device) -> dict[str, Any]:
    """Further arguments for a ChameleonModel whose attention is `PACKED_ATTENTION`."""
    return {
        "position_ids": torch.cat([torch.arange(n, device=device) for n in lengths])[None],
        # transformers makes no mask of its own when it is given one with four dimensions.
        "attention_mask": torch.empty(0, 0, 0, 0, device=device),
        "pack_attention": packed_attention([[Span(length)] for length in lengths], device),
    }


def _attend(
    module: Any,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None,
    pack_attention: Attention | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if pack_attention is None:
        with without_cudnn_attention():
            return sdpa_attention_forward(module, q, k, v, mask, **options)
    # Under autocast the norms give float32, and the kernels want one type.
    return pack_attention(module.layer_idx, q.to(v.dtype), k.to(v.dtype), v).transpose(1, 2), None


for _name in (UNPACKED_ATTENTION, PACKED_ATTENTION):
    AttentionInterface.register(_name, _attend)
    AttentionMaskInterface.register(_name, sdpa_mask)
