"""The KV caches of decoding, for the three CFG branches. Each token is encoded once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import torch
from torch import Tensor

from zebra_cot.trainers.models.bagel.flow import Velocities
from zebra_cot.trainers.models.bagel.modeling.network import BagelNetwork
from zebra_cot.trainers.models.bagel.segments import Segment, SegmentKind, count_tokens
from zebra_cot.trainers.models.bagel.tokens import PackedTokens
from zebra_cot.trainers.models.layers.attention import KVCache


@dataclass
class Context:
    """One sequence. Added segments are pending until `prefill` puts them in the KV cache."""

    cache: KVCache = field(default_factory=KVCache)
    length: int = 0
    position: int = 0
    pending: list[Segment] = field(default_factory=list)
    pending_latents: list[Tensor] = field(default_factory=list)

    def add(self, segment: Segment) -> None:
        self.pending.append(segment)
        self.length += len(segment)
        self.position += segment.position_count


class CFGContexts:
    """One prompt's full context, and the two reduced ones that CFG uses.

    The one without the last text is a prefix of the full KV cache. The one without pictures has
    its own cache, which is filled only when a drawing needs it.
    """

    def __init__(self) -> None:
        self.full, self._text_only = Context(), Context()
        self._before_last_text = (0, 0)

    def add_text(self, segment: Segment) -> None:
        self._before_last_text = (self.full.length, self.full.position)
        self.full.add(segment)
        self._text_only.add(segment)

    def add_token(self, token: int) -> None:
        """Append a token to the last text."""
        segment = Segment(SegmentKind.TEXT, [token])
        self.full.add(segment)
        self._text_only.add(segment)

    def add_picture(self, segment: Segment, latents: Tensor | None = None) -> None:
        """A ViT segment, or a clean one with its latent tokens."""
        self.full.add(segment)
        if latents is not None:
            self.full.pending_latents.append(latents)
        self._before_last_text = (self.full.length, self.full.position)

    def branches(self) -> list[Context]:
        """The three CFG contexts. The full one must have no pending segments."""
        length, position = self._before_last_text
        no_text = Context(self.full.cache.prefix(length), length, position)
        return [self.full, no_text, self._text_only]


@torch.no_grad()
def prefill(network: BagelNetwork, contexts: Sequence[Context]) -> Tensor:
    """Run the pending segments of all `contexts` in one pass. Returns their last hidden states."""
    sequences = [context.pending for context in contexts]
    starts = [c.position - sum(segment.position_count for segment in c.pending) for c in contexts]
    tokens = PackedTokens.of(sequences, network.config, starts)
    no_latents = torch.empty(0, network.config.latent_size, device=network.device)
    latents = torch.cat([no_latents, *(x for context in contexts for x in context.pending_latents)])
    hidden, _ = network.hidden_states(
        tokens, latents, torch.zeros(len(latents)), [context.cache for context in contexts]
    )
    counts = [count_tokens(c.pending) - sum(map(len, c.pending_latents)) for c in contexts]
    for context in contexts:
        context.pending, context.pending_latents = [], []
    return hidden[[end - 1 for end in accumulate(counts)]]


def velocities(
    network: BagelNetwork, prompts: Sequence[CFGContexts], targets: Sequence[Segment]
) -> Velocities:
    """The velocity of a noised segment after each prompt. All CFG branches share one pass."""
    branches = [prompt.branches() for prompt in prompts]
    layouts: dict[int, PackedTokens] = {}

    @torch.no_grad()
    def predict(latents: Sequence[Tensor], time: float, count: int) -> list[Tensor]:
        contexts = [context for three in branches for context in three[:count]]
        if pending := [context for context in contexts if context.pending]:
            prefill(network, pending)
        if count not in layouts:
            sequences = [[target] for target in targets for _ in range(count)]
            starts = [context.position for context in contexts]
            layouts[count] = PackedTokens.of(sequences, network.config, starts).to(network.device)
        repeated = torch.cat([latent.repeat(count, 1) for latent in latents])
        _, hidden = network.hidden_states(
            layouts[count],
            repeated,
            repeated.new_full([len(repeated)], time),
            [context.cache for context in contexts],
        )
        predicted = network.llm2vae(hidden).to(network.device)
        pieces = predicted.split([count * len(latent) for latent in latents])
        return [piece.unflatten(0, (count, -1)) for piece in pieces]

    return predict
