import os
from functools import cache, partial

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st

from zebra_cot.trainers.models.layers import attention
from zebra_cot.trainers.models.layers.attention import (
    FLEX_BLOCK,
    KVCache,
    Span,
    block_mask,
    sdpa_attention,
)

CPU = torch.device("cpu")
PACK = [
    [Span(70), Span(300, False, True), Span(300, False), Span(9), Span(900, False, True), Span(1)],
    [Span(1100)],
    [Span(5, False), Span(1200), Span(40, False, True)],
]
packs = st.lists(
    st.lists(
        st.builds(Span, st.integers(1, 300), st.booleans(), st.booleans()), min_size=1, max_size=5
    ),
    min_size=1,
    max_size=3,
)


def dense_mask(sequences):
    """The rule, span by span, written apart from the code under test."""
    rows = []
    for spans in sequences:
        size = sum(span.length for span in spans)
        mask, start = torch.zeros(size, size, dtype=torch.bool), 0
        for length, causal, private in spans:
            end, square = start + length, torch.ones(length, length, dtype=torch.bool)
            mask[start:end, start:end] = square.tril() if causal else square
            mask[end:, start:end] = not private
            start = end
        rows.append(mask)
    return torch.block_diag(*rows)


def inputs(sequences, device=CPU):
    size = sum(span.length for spans in sequences for span in spans)
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(1, heads, size, 16, generator=generator).to(device) for heads in (4, 2, 2)]


def dense_attention(sequences, q, k, v):
    mask = dense_mask(sequences).to(q.device)
    return F.scaled_dot_product_attention(q, k, v, mask, enable_gqa=True)


@given(packs)
@settings(max_examples=20)
def test_sdpa_follows_the_rule(sequences):
    qkv = inputs(sequences)
    found = sdpa_attention(sequences, CPU)(0, *qkv)
    torch.testing.assert_close(found, dense_attention(sequences, *qkv))


def test_a_cache_continues_a_sequence_and_forgets_private_spans():
    spans, cache = PACK[0] + PACK[2], KVCache()
    qkv = inputs([spans])
    pieces = zip(spans, *(x.split([span.length for span in spans], 2) for x in qkv), strict=True)
    found = [sdpa_attention([[span]], CPU, [cache])(0, *piece) for span, *piece in pieces]
    torch.testing.assert_close(torch.cat(found, 2), dense_attention([spans], *qkv))
    assert cache.layers[0][0].shape[2] == sum(span.length for span in spans if not span.private)


@given(packs)
@settings(max_examples=30)
def test_the_block_mask_follows_the_rule(sequences):
    mask, wanted = block_mask(sequences, CPU), dense_mask(sequences)

    def by_token(counts, indices):
        listed = torch.arange(indices.shape[-1]) < counts[0, 0, :, None]
        blocks = torch.zeros_like(listed).scatter(1, indices[0, 0].long(), listed)
        return blocks.repeat_interleave(FLEX_BLOCK, 0).repeat_interleave(FLEX_BLOCK, 1)

    partial = by_token(mask.kv_num_blocks, mask.kv_indices)
    full = by_token(mask.full_kv_num_blocks, mask.full_kv_indices)
    indices = torch.arange(len(full))
    found = full | (partial & mask.mask_mod(0, 0, indices[:, None], indices))
    assert not (partial & full).any()
    assert torch.equal(found[: len(wanted), : len(wanted)], wanted)


def test_a_pack_of_60_000_tokens_needs_no_dense_mask(monkeypatch):
    picture = [Span(62), Span(1026, False, True), Span(1026, False), Span(1371, False)]
    sequences = [picture * 12, picture * 5, [Span(755)]]
    mask = block_mask(sequences, CPU)
    assert mask.shape[-1] == 60_000
    assert mask.sparsity() > 75
    sizes = []

    def record(q, k, v, mask, **options):
        sizes.append(0 if mask is None else mask.numel())
        return q

    monkeypatch.setattr(attention.F, "scaled_dot_product_attention", record)
    sdpa_attention(sequences, CPU)(0, *inputs(sequences))
    assert 0 < max(sizes) < 62 * 30_000


@pytest.mark.skipif("ZEBRA_COMPILE" not in os.environ, reason="compiles C++; set ZEBRA_COMPILE")
def test_compiled_flex_attention_on_a_cpu():
    qkv = inputs(PACK)
    found = attention.flex_block_attention(PACK)(0, *qkv)
    torch.testing.assert_close(found, dense_attention(PACK, *qkv), atol=1e-4, rtol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU, and ZEBRA_CUDA set")
@pytest.mark.parametrize("sequences", [PACK, PACK[:2], [[Span(3)]]])
def test_flex_attention_and_its_gradients_on_cuda(sequences):
    qkv = [x.requires_grad_() for x in inputs(sequences, "cuda")]
    found = attention.packed_attention(sequences, qkv[0].device)(0, *qkv)
    wanted = dense_attention(sequences, *qkv)
    torch.testing.assert_close(found, wanted, atol=1e-2, rtol=0)
    gradients = [torch.autograd.grad(x.square().sum(), qkv) for x in (found, wanted)]
    torch.testing.assert_close(*gradients, atol=5e-2, rtol=1e-2)


def test_flex_attention_stays_compiled_past_the_default_limit_of_8_kernels(monkeypatch):
    """Uncompiled, it builds the dense scores, which for a pack of 40,000 tokens take 179 GB."""
    compiled = []

    def backend(graph, _):
        compiled.append(graph)
        return lambda *inputs: (torch.zeros(1),)

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
    monkeypatch.setattr(attention, "_flex_kernel", cache(attention._flex_kernel.__wrapped__))
    attend = attention.flex_block_attention([[Span(3)]])
    for heads in range(1, 10):
        attend(0, *torch.zeros(3, 1, heads, 3, 16))
    torch.compiler.reset()
    assert len(compiled) == 9


def test_on_cuda_heads_too_small_for_flex_attention_use_sdpa():
    qkv = [x[..., :8] for x in inputs(PACK)]
    found = attention.packed_attention(PACK, torch.device("cuda"))(0, *qkv)
    torch.testing.assert_close(found, dense_attention(PACK, *qkv), atol=1e-4, rtol=0)
