"""CFG dropout: train the model to draw from the reduced contexts that guidance uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from zebra_cot.errors import InputError
from zebra_cot.trainers.models.bagel.segments import Segment, SegmentKind, count_tokens


@dataclass(frozen=True)
class GuidanceDropout:
    """With "contexts", `text` and `images` are the probabilities that a drawing is trained without
    its last thought, or without the pictures before it. No label or target picture is lost.

    With "segments", the authors' scheme, they are the probabilities that any text, or any encoding
    of a picture, is dropped from the row. That includes thoughts, answers and the question.
    """

    text: float = 0.0
    images: float = 0.0
    style: str = "contexts"

    def __post_init__(self) -> None:
        if self.style == "contexts" and self.text + self.images > 1:
            raise InputError(
                "guidance_text_dropout and guidance_image_dropout must add up to 1 or less."
            )

    def __call__(self, segments: Sequence[Segment], random: Random) -> list[list[Segment]]:
        """The one or two sequences that a row becomes."""
        if self.style == "segments":
            kept = [self._kept(segment, random) for segment in segments]
            # Every rank needs a forward pass, and so at least one token.
            return [kept if count_tokens(kept) else [segments[0]]]
        full: list[Segment] = []
        text_only: list[Segment] = []
        for segment in segments:
            roll = random.random() if segment.kind == SegmentKind.NOISED else 1
            if roll < self.images:
                text_only.append(segment)
            elif roll < self.images + self.text and full[-1].kind == SegmentKind.TEXT:
                # Nothing attends to a noised segment, so moving it changes only its own context.
                full.insert(-1, segment)
            else:
                full.append(segment)
            if segment.kind == SegmentKind.TEXT:
                text_only.append(Segment(SegmentKind.TEXT, segment.ids))
        text_only = _up_to_last_drawing(text_only)
        return [full, text_only] if text_only else [full]

    def max_tokens(self, segments: Sequence[Segment]) -> int:
        """The worst case: a drawing trained without pictures needs a copy of the earlier text."""
        copies = self.style == "contexts" and self.images > 0
        texts = [
            segment for segment in _up_to_last_drawing(segments) if segment.kind == SegmentKind.TEXT
        ]
        return count_tokens(segments) + (count_tokens(texts) if copies else 0)

    def _kept(self, segment: Segment, random: Random) -> Segment:
        rate = {SegmentKind.TEXT: self.text, SegmentKind.NOISED: 0}.get(segment.kind, self.images)
        # A dropped picture still takes a RoPE position.
        return Segment(segment.kind, []) if random.random() < rate else segment


def _up_to_last_drawing(segments: Sequence[Segment]) -> list[Segment]:
    ends = [
        index + 1 for index, segment in enumerate(segments) if segment.kind == SegmentKind.NOISED
    ]
    return list(segments[: max(ends, default=0)])
