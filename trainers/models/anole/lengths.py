"""How long a trace can be for Anole-7B, without downloading its tokenizer."""

from zebra_cot.trace import Trace
from zebra_cot.trainers.models.anole.layout import Vocabulary, lay_out
from zebra_cot.trainers.models.protocol import TokenCounter

CODES = range(1024)


class _Bytes(Vocabulary):
    """The real tokenizer merges bytes, so one token a byte is an upper bound."""

    def __init__(self) -> None:
        self.bos = self.eos = self.separator = self.begin_image = self.end_image = 0

    def encode(self, text: str) -> list[int]:
        return list(text.encode())


def _count(trace: Trace) -> int:
    return len(lay_out(trace, _Bytes(), lambda _: CODES, end=True).ids)


COUNTER = TokenCounter(_count, 12_288)
