"""Guidance dropout: teach the model to draw from the poorer contexts that guidance compares."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from zebra_cot.errors import InputError
from zebra_cot.trainers.models.bagel.segments import Segment, SegmentKind, count_tokens


@dataclass(frozen=True)
class GuidanceDropout:
    """With "contexts", `text` and `images` are the chances that a drawing is learnt without its
    last thought, or without the pictures before it. Every label and every picture stays.

    "segments" is the authors' way: they are the chances that any text, or any encoding of a
    picture, vanishes from the row. Thoughts, answers and the problem itself vanish too.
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
        whole: list[Segment] = []
        text_only: list[Segment] = []
        for segment in segments:
            draw = random.random() if segment.kind == SegmentKind.NOISED else 1
            if draw < self.images:
                text_only.append(segment)
            elif draw < self.images + self.text and whole[-1].kind == SegmentKind.TEXT:
                # Nothing sees a noised segment, so moving it changes only what it sees itself.
                whole.insert(-1, segment)
            else:
                whole.append(segment)
            if segment.kind == SegmentKind.TEXT:
                text_only.append(Segment(SegmentKind.TEXT, segment.ids))
        text_only = _up_to_last_drawing(text_only)
        return [whole, text_only] if text_only else [whole]

    def most_tokens(self, segments: Sequence[Segment]) -> int:
        """A drawing without pictures needs its own copy of the text before it."""
        copies = self.style == "contexts" and self.images > 0
        texts = [
            segment for segment in _up_to_last_drawing(segments) if segment.kind == SegmentKind.TEXT
        ]
        return count_tokens(segments) + (count_tokens(texts) if copies else 0)

    def _kept(self, segment: Segment, random: Random) -> Segment:
        rate = {SegmentKind.TEXT: self.text, SegmentKind.NOISED: 0}.get(segment.kind, self.images)
        # An emptied picture still uses up its position.
        return Segment(segment.kind, []) if random.random() < rate else segment


def _up_to_last_drawing(segments: Sequence[Segment]) -> list[Segment]:
    ends = [
        place + 1 for place, segment in enumerate(segments) if segment.kind == SegmentKind.NOISED
    ]
    return list(segments[: max(ends, default=0)])
