"""How long a trace can be for BAGEL-7B, without downloading its tokenizer."""

from zebra_cot.trace import Trace
from zebra_cot.trainers.models.bagel.processing import (
    SYSTEM_PROMPT,
    VAE_RESIZE,
    VIT_RESIZE,
    BagelProcessor,
)
from zebra_cot.trainers.models.bagel.segments import Segment, SegmentKind, count_tokens
from zebra_cot.trainers.models.protocol import TokenCounter

PAPER_PACK_TOKENS = 60_000


class _Bytes(BagelProcessor):
    """The real tokenizer merges bytes, so one token a byte is an upper bound."""

    def __init__(self) -> None:
        self.system_prompt = SYSTEM_PROMPT
        self.vae_resize, self.vit_resize = VAE_RESIZE, VIT_RESIZE
        self.text_start = self.text_end = self.vision_start = self.vision_end = 0

    def text_segment(self, text: str) -> Segment:
        return Segment(SegmentKind.TEXT, [self.text_start, *text.encode(), self.text_end])


def _count(trace: Trace) -> int:
    return count_tokens(_Bytes().lay_out(trace))


COUNTER = TokenCounter(_count, PAPER_PACK_TOKENS)
