"""Attention over packed sequences, without a dense attention mask over the whole pack."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention.flex_attention import BlockMask, flex_attention

# Short spans share one SDPA call, and so one mask, up to this many tokens.
MAX_MASKED_QUERIES = 256
FLEX_BLOCK = 128
# Triton's matrix product needs this many columns.
MIN_FLEX_HEAD_SIZE = 16
# Each device, dtype, number of heads and gradient mode compiles a kernel of its own.
MAX_FLEX_KERNELS = 128


class Span(NamedTuple):
    """Consecutive tokens of a sequence. They attend to all earlier spans that are not `private`.

    Within the span, attention is `causal` or bidirectional.
    """

    length: int
    causal: bool = True
    private: bool = False


# Takes the layer's index, then queries, keys and values as [1, heads, tokens, head size].
Attention = Callable[[int, Tensor, Tensor, Tensor], Tensor]


@contextmanager
def without_cudnn_attention() -> Iterator[None]:
    """Keep SDPA from choosing cuDNN inside the block, unless the user has chosen its backends.

    PyTorch prefers cuDNN on Hopper and Blackwell, where it builds a new plan for each sequence
    length, and our lengths change at every step. Wrap the SDPA call itself: a checkpointed layer
    runs again in the backward pass, and must get the same backend then.
    """
    cuda = torch.backends.cuda
    if not (cuda.cudnn_sdp_enabled() and cuda.math_sdp_enabled()):
        yield
        return
    cuda.enable_cudnn_sdp(False)
    try:
        yield
    finally:
        cuda.enable_cudnn_sdp(True)


def sdpa(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None, **options: Any) -> Tensor:
    with without_cudnn_attention():
        return F.scaled_dot_product_attention(q, k, v, mask, **options)


@dataclass
class KVCache:
    """One sequence's keys and values by layer. Tensors are never modified in place."""

    layers: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)

    def prefix(self, length: int) -> "KVCache":
        """A view of the first `length` tokens. The two caches can grow independently."""
        return KVCache(
            {layer: (k[:, :, :length], v[:, :, :length]) for layer, (k, v) in self.layers.items()}
        )


@dataclass(frozen=True)
class AttentionSpans:
    """An attention mask in O(n) memory: each token's sequence start, span start and key limit."""

    sequence_start: Tensor
    span_start: Tensor
    end: Tensor
    private: Tensor

    @classmethod
    def of(cls, sequences: Sequence[Sequence[Span]], device: torch.device) -> "AttentionSpans":
        table, start = [], 0
        for spans in sequences:
            sequence_start = start
            for span in spans:
                table.append((sequence_start, start, *span))
                start += span.length
        by_span = torch.tensor(table)
        columns = by_span.repeat_interleave(by_span[:, 2], 0).T.to(device)
        sequence_starts, starts, lengths, causal, private = (x.contiguous() for x in columns)
        causal_ends = torch.arange(1, start + 1, device=device)
        ends = torch.where(causal.bool(), causal_ends, starts + lengths)
        return cls(sequence_starts, starts, ends, private.bool())

    def attends(self, query: Tensor, key: Tensor) -> Tensor:
        in_range = (key >= self.sequence_start[query]) & (key < self.end[query])
        return in_range & (~self.private[key] | (key >= self.span_start[query]))


class _Chunk:
    """Consecutive spans of one sequence that share one SDPA call."""

    def __init__(self, spans: Sequence[Span], device: torch.device) -> None:
        self.length = sum(span.length for span in spans)
        self.is_cached = not all(span.private for span in spans)
        self.mask: Tensor | None = None
        self.kept: Tensor | None = None
        self.is_causal = len(spans) == 1 and spans[0].causal and self.length > 1
        if len(spans) > 1:
            bounds = AttentionSpans.of([spans], device)
            indices = torch.arange(self.length, device=device)
            self.mask = bounds.attends(indices[:, None], indices)
            if any(span.private for span in spans):
                self.kept = indices[~bounds.private]

    def attend(self, q: Tensor, k: Tensor, v: Tensor, layer: int, past_kv: KVCache) -> Tensor:
        """Attend to the KV cache and to the chunk, then cache the chunk's public spans."""
        if layer in past_kv.layers:
            past_k, past_v = past_kv.layers[layer]
            k, v = torch.cat([past_k, k], 2), torch.cat([past_v, v], 2)
        past = k.shape[2] - self.length
        if self.kept is not None:
            kept = torch.cat([torch.arange(past, device=k.device), past + self.kept.to(k.device)])
            past_kv.layers[layer] = k[:, :, kept], v[:, :, kept]
        elif self.is_cached:
            past_kv.layers[layer] = k, v
        mask = None
        if self.mask is not None:
            mask = F.pad(self.mask.to(q.device), (past, 0), value=True)
        elif self.is_causal and past:
            mask = q.new_ones(self.length, k.shape[2], dtype=torch.bool).tril(past)
        if mask is not None and q.is_cuda:
            # The only fused CUDA kernel that takes a mask does not support grouped-query attention.
            k, v = (x.repeat_interleave(q.shape[1] // x.shape[1], 1) for x in (k, v))
        return sdpa(
            q, k, v, mask, is_causal=self.is_causal and not past, enable_gqa=q.shape[1] > k.shape[1]
        )


def _chunks(spans: Sequence[Span]) -> Iterator[list[Span]]:
    chunk: list[Span] = []
    for span in spans:
        if chunk and sum(member.length for member in chunk) + span.length > MAX_MASKED_QUERIES:
            yield chunk
            chunk = []
        chunk.append(span)
    if chunk:
        yield chunk


def sdpa_attention(
    sequences: Sequence[Sequence[Span]],
    device: torch.device,
    caches: Sequence[KVCache] | None = None,
) -> Attention:
    """SDPA, one sequence at a time. Each reads and extends its KV cache, if given."""
    chunks = [
        (index, _Chunk(chunk, device))
        for index, spans in enumerate(sequences)
        for chunk in _chunks(spans)
    ]
    lengths = [chunk.length for _, chunk in chunks]

    def attend(layer: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        past_kvs = caches or [KVCache() for _ in sequences]
        pieces = zip(chunks, *(tensor.split(lengths, 2) for tensor in (q, k, v)), strict=True)
        return torch.cat(
            [chunk.attend(q, k, v, layer, past_kvs[index]) for (index, chunk), q, k, v in pieces], 2
        )

    return attend


def block_mask(sequences: Sequence[Sequence[Span]], device: torch.device) -> BlockMask:
    """Computed per block, since `create_block_mask` visits every pair of tokens."""
    length = sum(span.length for spans in sequences for span in spans)
    # The kernel queries whole blocks, so pad to the end of the last one.
    bounds = AttentionSpans.of([*sequences, [Span(-length % FLEX_BLOCK)]], device)
    starts, span_starts, ends, private = (
        column.view(-1, FLEX_BLOCK)
        for column in (bounds.sequence_start, bounds.span_start, bounds.end, bounds.private)
    )
    first = torch.arange(len(ends), device=device) * FLEX_BLOCK
    last = first + FLEX_BLOCK - 1
    any_pair = (last >= starts[:, :1]) & (first < ends[:, -1:])
    any_pair &= ~private.all(1) | (last >= span_starts[:, :1])
    all_pairs = (first >= starts[:, -1:]) & (last < ends[:, :1])
    all_pairs &= ~private.any(1) | (first >= span_starts[:, -1:])

    def to_indices(blocks: Tensor) -> tuple[Tensor, Tensor]:
        flags = blocks.int()[None, None]
        return flags.sum(-1).int(), flags.argsort(dim=-1, descending=True, stable=True).int()

    return BlockMask.from_kv_blocks(
        *to_indices(any_pair & ~all_pairs),
        *to_indices(all_pairs),
        BLOCK_SIZE=FLEX_BLOCK,
        mask_mod=lambda batch, head, query, key: bounds.attends(query, key),
        seq_lengths=(length, length),
    )


@cache
def _flex_kernel() -> Callable[..., Tensor]:
    """Without `fullgraph`, a call past the limit would run eagerly and build the dense scores."""
    # The typed overloads of `torch.compile` lack `recompile_limit`.
    options: dict[str, Any] = {"recompile_limit": MAX_FLEX_KERNELS}
    return torch.compile(flex_attention, dynamic=True, fullgraph=True, **options)


def flex_block_attention(sequences: Sequence[Sequence[Span]]) -> Attention:
    """The whole pack in one kernel. PyTorch has its backward pass on CUDA only."""
    # A model spread over several devices needs the mask on each.
    mask_on = cache(lambda device: block_mask(sequences, device))

    def attend(layer: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        return _flex_kernel()(q, k, v, block_mask=mask_on(q.device), enable_gqa=True)

    return attend


def packed_attention(
    sequences: Sequence[Sequence[Span]],
    device: torch.device,
    caches: Sequence[KVCache] | None = None,
) -> Attention:
    """FlexAttention on CUDA, unless there is a KV cache or heads are too small. Else SDPA."""
    if caches is not None or device.type != "cuda":
        return sdpa_attention(sequences, device, caches)
    flex = flex_block_attention(sequences)

    def attend(layer: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        is_small = q.shape[-1] < MIN_FLEX_HEAD_SIZE
        return (sdpa_attention(sequences, q.device) if is_small else flex)(layer, q, k, v)

    return attend
