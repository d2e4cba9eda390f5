"""Bagel reads a sequence of segments. Each is a text, or one encoding of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from zebra_cot.trainers.models.bagel.pictures import Picture
from zebra_cot.trainers.models.layers.attention import Span

# Stands in `ids` for a patch or a latent, which have no token.
PATCH = -1
NO_LABEL = -100


class SegmentKind(IntEnum):
    TEXT = 0
    VIT = 1
    CLEAN = 2
    NOISED = 3


@dataclass(frozen=True)
class Segment:
    """A token sees the earlier segments of its sequence, except noised ones.

    Within a segment, text is causal and a picture sees all of itself.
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
    def advance(self) -> int:
        """How many positions the segment uses up. A noised picture shares the next one's."""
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
