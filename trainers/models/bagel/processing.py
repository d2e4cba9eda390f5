"""The one layout of a trace, which training and decoding share."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

from PIL.Image import Image
from transformers import PreTrainedTokenizerBase, ProcessorMixin

from zebra_cot.errors import InputError
from zebra_cot.trace import ANSWER_PREFIX, Part, Trace
from zebra_cot.trainers.models.bagel.pictures import Picture, Resize
from zebra_cot.trainers.models.bagel.segments import NO_LABEL, PATCH, Segment, SegmentKind

# From the training code of Bagel-Zebra-CoT (github.com/multimodal-reasoning-lab/Bagel-Zebra-CoT).
# The published checkpoint saw these very words before every question.
SYSTEM_PROMPT = (
    "You are an AI reasoning assistant capable of step-by-step interleaved text and visual chain "
    "of thought. Think step by step and generate visual aids to enhance your problem-solving. You "
    "should first think about the reasoning and planning process in the mind before generating "
    "visual aids. Wrap your text reasoning with <think></think> tokens, and wrap your final "
    "conclusion with <answer></answer> tokens. Provide your final conclusion clearly in the format "
    "of '<answer>Final Answer: <answer here></answer>'"
)
MARKERS = ("<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>")
VAE_RESIZE = {"max_size": 512, "min_size": 512, "stride": 16}
VIT_RESIZE = {"max_size": 512, "min_size": 512, "stride": 14}


class BagelProcessor(ProcessorMixin):
    """Turns a trace into segments. The two `*_resize` hold the fields of `Resize`."""

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        system_prompt: str = SYSTEM_PROMPT,
        vae_resize: Mapping[str, int] = VAE_RESIZE,
        vit_resize: Mapping[str, int] = VIT_RESIZE,
        **kwargs: Any,
    ) -> None:
        super().__init__(tokenizer, **kwargs)
        self.system_prompt = system_prompt
        self.vae_resize, self.vit_resize = dict(vae_resize), dict(vit_resize)
        added = tokenizer.get_added_vocab()
        if missing := [marker for marker in MARKERS if marker not in added]:
            raise InputError(f"The tokenizer lacks {', '.join(missing)}, so it is not Bagel's.")
        self.text_start, self.text_end, self.vision_start, self.vision_end = (
            added[marker] for marker in MARKERS
        )

    def lay_out(self, trace: Trace) -> list[Segment]:
        """Every segment of a trace, or of the start of one. Decoding skips the noised ones."""
        segments = [self.text_segment(self.system_prompt)] if self.system_prompt else []
        for part in _question_parts(trace.question):
            if isinstance(part, str):
                segments.append(self.text_segment(part))
            else:
                segments.append(self.picture_segment(SegmentKind.VIT, self.for_vit(part)))
        for part, following in pairwise([*_stripped(_join_texts(trace.steps)), ""]):
            if isinstance(part, str):
                decision = self.text_start if isinstance(following, str) else self.vision_start
                segments.append(self._taught(f"<think>{part}</think>", decision))
            else:
                segments += self.drawing_segments(part)
        if trace.answer is not None:
            answer = f"<answer>{ANSWER_PREFIX} {trace.answer}</answer>"
            segments.append(self._taught(answer, NO_LABEL))
        return segments

    def drawing_segments(self, image: Image) -> list[Segment]:
        """A reasoning picture: to be drawn, then as context through each encoder."""
        picture = self.for_vae(image)
        return [
            self.picture_segment(SegmentKind.NOISED, picture),
            self.picture_segment(SegmentKind.CLEAN, picture),
            self.picture_segment(SegmentKind.VIT, self.for_vit(image)),
        ]

    def text_segment(self, text: str) -> Segment:
        # Splitting keeps text that spells a marker from becoming that marker.
        ids = self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        return Segment(SegmentKind.TEXT, [self.text_start, *ids, self.text_end])

    def picture_segment(self, kind: SegmentKind, picture: Picture) -> Segment:
        ids = [self.vision_start, *[PATCH] * picture.tokens, self.vision_end]
        return Segment(kind, ids, picture=picture)

    def for_vae(self, image: Image) -> Picture:
        return Resize(**self.vae_resize)(image)

    def for_vit(self, image: Image) -> Picture:
        return Resize(**self.vit_resize)(image)

    def _taught(self, text: str, after_end: int) -> Segment:
        ids = self.text_segment(text).ids
        return Segment(SegmentKind.TEXT, ids, labels=[*ids[1:], after_end])


def read_text(text: str) -> tuple[str, str | None]:
    """The thought and the answer in a text that the model wrote. Either may be absent."""
    thought, *answer = re.split(rf"<answer>|(?<!\S){ANSWER_PREFIX}", text, maxsplit=1)
    if answer and text.lstrip().startswith("<think>") and text.rstrip().endswith("</think>"):
        # A thought may speak of the answer, which still follows in a segment of its own.
        thought, answer = text, []
    thought = thought.strip().removeprefix("<think>").removesuffix("</think>").strip()
    if not answer:
        return thought, None
    return thought, answer[0].strip().removeprefix(ANSWER_PREFIX).removesuffix("</answer>").strip()


def _question_parts(question: Sequence[Part]) -> list[Part]:
    parts = _join_texts(question)
    opening = parts.pop(0) if parts and isinstance(parts[0], str) else ""
    # The authors strip a question only where they split it at a picture.
    return _stripped([f"Question: {opening}", *parts]) if parts else [f"Question: {opening}"]


def _join_texts(parts: Sequence[Part]) -> list[Part]:
    """Neighbouring texts are one segment, as they were one string in the authors' rows."""
    joined: list[Part] = []
    for is_text, run in groupby(parts, key=lambda part: isinstance(part, str)):
        alike = list(run)
        joined += ["\n".join(map(str, alike))] if is_text else alike
    return joined


def _stripped(parts: Sequence[Part]) -> list[Part]:
    stripped = (part.strip() if isinstance(part, str) else part for part in parts)
    return [part for part in stripped if part != ""]
