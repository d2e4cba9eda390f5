"""What a model has read so far while decoding. Nothing is encoded twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import torch
from torch import Tensor

from zebra_cot.trainers.models.bagel.flow import Velocities
from zebra_cot.trainers.models.bagel.modeling.network import BagelNetwork
from zebra_cot.trainers.models.bagel.segments import Segment, SegmentKind, count_tokens
from zebra_cot.trainers.models.bagel.tokens import Tokens
from zebra_cot.trainers.models.layers.attention import KVCache


@dataclass
class Context:
    """One sequence. Added segments wait until `read` puts them in the cache."""

    cache: KVCache = field(default_factory=KVCache)
    length: int = 0
    position: int = 0
    unread: list[Segment] = field(default_factory=list)
    unread_latents: list[Tensor] = field(default_factory=list)

    def add(self, segment: Segment) -> None:
        self.unread.append(segment)
        self.length += len(segment)
        self.position += segment.advance


class History:
    """One question's context, and the two poorer ones that guidance compares it with.

    The one without the last text is a prefix of the whole. The one without pictures has a cache
    of its own, which is filled only when a drawing needs it.
    """

    def __init__(self) -> None:
        self.whole, self._text_only = Context(), Context()
        self._before_last_text = (0, 0)

    def add_text(self, segment: Segment) -> None:
        self._before_last_text = (self.whole.length, self.whole.position)
        self.whole.add(segment)
        self._text_only.add(segment)

    def add_token(self, token: int) -> None:
        """Lengthen the last text."""
        segment = Segment(SegmentKind.TEXT, [token])
        self.whole.add(segment)
        self._text_only.add(segment)

    def add_picture(self, segment: Segment, latents: Tensor | None = None) -> None:
        """A ViT segment, or a clean one with its latent tokens."""
        self.whole.add(segment)
        if latents is not None:
            self.whole.unread_latents.append(latents)
        self._before_last_text = (self.whole.length, self.whole.position)

    def branches(self) -> list[Context]:
        """The three contexts of guidance. The whole one must have been read."""
        length, position = self._before_last_text
        no_text = Context(self.whole.cache.prefix(length), length, position)
        return [self.whole, no_text, self._text_only]


@torch.no_grad()
def read(network: BagelNetwork, contexts: Sequence[Context]) -> Tensor:
    """Read the unread segments of all `contexts` in one pass. Gives each one's last state."""
    sequences = [context.unread for context in contexts]
    starts = [c.position - sum(segment.advance for segment in c.unread) for c in contexts]
    tokens = Tokens.of(sequences, network.config, starts)
    no_latents = torch.empty(0, network.config.latent_size, device=network.device)
    latents = torch.cat([no_latents, *(x for context in contexts for x in context.unread_latents)])
    plain, _ = network.hidden_states(
        tokens, latents, torch.zeros(len(latents)), [context.cache for context in contexts]
    )
    plain_counts = [count_tokens(c.unread) - sum(map(len, c.unread_latents)) for c in contexts]
    for context in contexts:
        context.unread, context.unread_latents = [], []
    return plain[[end - 1 for end in accumulate(plain_counts)]]


def velocities(
    network: BagelNetwork, histories: Sequence[History], canvases: Sequence[Segment]
) -> Velocities:
    """The flow for one noised segment after each history. All branches go in one pass."""
    branches = [history.branches() for history in histories]
    layouts: dict[int, Tokens] = {}

    @torch.no_grad()
    def predict(latents: Sequence[Tensor], time: float, count: int) -> list[Tensor]:
        contexts = [context for three in branches for context in three[:count]]
        if unread := [context for context in contexts if context.unread]:
            read(network, unread)
        if count not in layouts:
            sequences = [[canvas] for canvas in canvases for _ in range(count)]
            starts = [context.position for context in contexts]
            layouts[count] = Tokens.of(sequences, network.config, starts).to(network.device)
        repeated = torch.cat([latent.repeat(count, 1) for latent in latents])
        _, hidden = network.hidden_states(
            layouts[count],
            repeated,
            repeated.new_full([len(repeated)], time),
            [context.cache for context in contexts],
        )
        found = network.llm2vae(hidden).to(network.device)
        pieces = found.split([count * len(latent) for latent in latents])
        return [piece.unflatten(0, (count, -1)) for piece in pieces]

    return predict
