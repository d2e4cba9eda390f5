"""Attention over sequences laid end to end: none across them, and no mask as large as the pack."""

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


class Span(NamedTuple):
    """A stretch of a sequence. Its tokens see all earlier spans that are not `private`.

    Within the span they see the tokens up to themselves if it is `causal`, and else all.
    """

    length: int
    causal: bool = True
    private: bool = False


# Takes the layer's index, then queries, keys and values as [1, heads, tokens, head size].
Attention = Callable[[int, Tensor, Tensor, Tensor], Tensor]


@contextmanager
def without_cudnn_attention() -> Iterator[None]:
    """Keep SDPA from choosing cuDNN inside the block, unless the user has chosen its backends.

    PyTorch prefers cuDNN on Hopper and Blackwell, where it plans anew for each length, and ours
    change at every step. Wrap the call itself: a checkpointed layer runs again in the backward
    pass, and must get the same backend then.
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
    """One sequence's keys and values by layer. Tensors are replaced and never written to."""

    layers: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)

    def prefix(self, length: int) -> "KVCache":
        """The first `length` tokens, in the same memory. Each cache can grow on its own."""
        return KVCache(
            {layer: (k[:, :, :length], v[:, :, :length]) for layer, (k, v) in self.layers.items()}
        )


@dataclass(frozen=True)
class AttentionSpans:
    """For each token: where its sequence and span start, and the end of what it sees."""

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

    def sees(self, query: Tensor, key: Tensor) -> Tensor:
        in_reach = (key >= self.sequence_start[query]) & (key < self.end[query])
        return in_reach & (~self.private[key] | (key >= self.span_start[query]))


class _Run:
    """Consecutive spans of one sequence that go through SDPA together."""

    def __init__(self, spans: Sequence[Span], device: torch.device) -> None:
        self.length = sum(span.length for span in spans)
        self.is_context = not all(span.private for span in spans)
        self.mask: Tensor | None = None
        self.kept: Tensor | None = None
        self.is_causal = len(spans) == 1 and spans[0].causal and self.length > 1
        if len(spans) > 1:
            sight, places = (
                AttentionSpans.of([spans], device),
                torch.arange(self.length, device=device),
            )
            self.mask = sight.sees(places[:, None], places)
            if any(span.private for span in spans):
                self.kept = places[~sight.private]

    def attend(self, q: Tensor, k: Tensor, v: Tensor, layer: int, context: KVCache) -> Tensor:
        """Attend to the context and to the run itself, then add the run to the context."""
        if layer in context.layers:
            past_k, past_v = context.layers[layer]
            k, v = torch.cat([past_k, k], 2), torch.cat([past_v, v], 2)
        past = k.shape[2] - self.length
        if self.kept is not None:
            kept = torch.cat([torch.arange(past, device=k.device), past + self.kept.to(k.device)])
            context.layers[layer] = k[:, :, kept], v[:, :, kept]
        elif self.is_context:
            context.layers[layer] = k, v
        mask = None
        if self.mask is not None:
            mask = F.pad(self.mask.to(q.device), (past, 0), value=True)
        elif self.is_causal and past:
            mask = q.new_ones(self.length, k.shape[2], dtype=torch.bool).tril(past)
        if mask is not None and q.is_cuda:
            # On CUDA the only fused kernel that takes a mask wants a key for every head.
            k, v = (x.repeat_interleave(q.shape[1] // x.shape[1], 1) for x in (k, v))
        return sdpa(
            q, k, v, mask, is_causal=self.is_causal and not past, enable_gqa=q.shape[1] > k.shape[1]
        )


def _runs(spans: Sequence[Span]) -> Iterator[list[Span]]:
    run: list[Span] = []
    for span in spans:
        if run and sum(member.length for member in run) + span.length > MAX_MASKED_QUERIES:
            yield run
            run = []
        run.append(span)
    if run:
        yield run


def sdpa_attention(
    sequences: Sequence[Sequence[Span]],
    device: torch.device,
    caches: Sequence[KVCache] | None = None,
) -> Attention:
    """Sequence by sequence. Each continues from its cache, if given, and extends it."""
    runs = [
        (place, _Run(run, device)) for place, spans in enumerate(sequences) for run in _runs(spans)
    ]
    lengths = [run.length for _, run in runs]

    def attend(layer: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        contexts = caches or [KVCache() for _ in sequences]
        pieces = zip(runs, *(tensor.split(lengths, 2) for tensor in (q, k, v)), strict=True)
        return torch.cat(
            [run.attend(q, k, v, layer, contexts[place]) for (place, run), q, k, v in pieces], 2
        )

    return attend


def block_mask(sequences: Sequence[Sequence[Span]], device: torch.device) -> BlockMask:
    """Worked out block by block, since `create_block_mask` visits every pair of tokens."""
    length = sum(span.length for spans in sequences for span in spans)
    # The kernel asks about whole blocks, so the tables must reach the end of the last one.
    sight = AttentionSpans.of([*sequences, [Span(-length % FLEX_BLOCK)]], device)
    starts, span_starts, ends, private = (
        column.view(-1, FLEX_BLOCK)
        for column in (sight.sequence_start, sight.span_start, sight.end, sight.private)
    )
    first = torch.arange(len(ends), device=device) * FLEX_BLOCK
    last = first + FLEX_BLOCK - 1
    some = (last >= starts[:, :1]) & (first < ends[:, -1:])
    some &= ~private.all(1) | (last >= span_starts[:, :1])
    every = (first >= starts[:, -1:]) & (last < ends[:, :1])
    every &= ~private.any(1) | (first >= span_starts[:, -1:])

    def listed(blocks: Tensor) -> tuple[Tensor, Tensor]:
        flags = blocks.int()[None, None]
        return flags.sum(-1).int(), flags.argsort(dim=-1, descending=True, stable=True).int()

    return BlockMask.from_kv_blocks(
        *listed(some & ~every),
        *listed(every),
        BLOCK_SIZE=FLEX_BLOCK,
        mask_mod=lambda batch, head, query, key: sight.sees(query, key),
        seq_lengths=(length, length),
    )


@cache
def _flex_kernel() -> Callable[..., Tensor]:
    return torch.compile(flex_attention, dynamic=True)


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
    """FlexAttention for whole rows on CUDA, and SDPA for all else."""
    if caches is None and device.type == "cuda":
        return flex_block_attention(sequences)
    return sdpa_attention(sequences, device, caches)
