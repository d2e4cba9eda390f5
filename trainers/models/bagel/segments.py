"""Bagel's input is a sequence of segments. Each is a text, or one encoding of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from zebra_cot.trainers.models.bagel.pictures import Picture
from zebra_cot.trainers.models.layers.attention import Span

# The placeholder id of a ViT patch or a VAE latent.
PATCH = -1
NO_LABEL = -100


class SegmentKind(IntEnum):
    TEXT = 0
    VIT = 1
    CLEAN = 2  # VAE latents as context
    NOISED = 3  # VAE latents to denoise


@dataclass(frozen=True)
class Segment:
    """A token attends to the earlier segments of its sequence, except noised ones.

    Within a segment, attention is causal for text and bidirectional for a picture.
    `labels`, where given, are the targets of the logits at each token.
    """

    kind: SegmentKind
    ids: Sequence[int]
    labels: Sequence[int] = ()
    picture: Picture | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def span(self) -> Span:
        return Span(
            len(self), causal=self.kind == SegmentKind.TEXT, private=self.kind == SegmentKind.NOISED
        )

    @property
    def position_count(self) -> int:
        """The number of RoPE positions used. A noised picture shares the next segment's."""
        if self.kind == SegmentKind.TEXT:
            return len(self)
        return 0 if self.kind == SegmentKind.NOISED else 1

    def positions(self, start: int) -> Sequence[int]:
        return (
            range(start, start + len(self))
            if self.kind == SegmentKind.TEXT
            else [start] * len(self)
        )


def count_tokens(segments: Sequence[Segment]) -> int:
    return sum(map(len, segments))
