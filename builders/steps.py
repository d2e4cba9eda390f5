"""The step recorder: a task says thoughts and shows pictures, and gets an `Explanation`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from PIL.Image import Image

from zebra_cot.builders.task import Explanation, StepState
from zebra_cot.builders.wording import pick, sentences
from zebra_cot.io.images import MAX_ROW_PIXELS, open_image
from zebra_cot.io.limits import LimitError
from zebra_cot.rows import StoredPart


@dataclass
class _Step:
    thought: str
    picture: Image | bytes
    state: StepState | None
    ruled_out: Sequence[str]


class StepRecorder:
    """Records a trace. A step is all that is said before a picture, that picture and its state."""

    def __init__(self, rng: Random, *opening: str) -> None:
        self.rng = rng
        self.shortlist: Sequence[str] = ()
        self._steps: list[_Step] = []
        self._thought = sentences(*opening)
        self._reveal_step: int | None = None
        self._examining = False
        self._pixels = 0
        self._ruled_out: list[str] | None = None

    @property
    def shown(self) -> int:
        """The number of pictures so far."""
        return len(self._steps)

    def say(self, *parts: str) -> None:
        """Add sentences to the current thought. Empty ones are skipped."""
        self._thought = sentences(self._thought, *parts)

    def say_one(self, *wordings: str) -> None:
        """Say one of several wordings of the same thing, chosen at random."""
        self.say(pick(self.rng, *wordings))

    def show(self, picture: Image | bytes, state: StepState | None = None) -> None:
        """End the step with `picture`, which was drawn from `state`."""
        self._pixels += math.prod(open_image(picture).size)
        if self._pixels > MAX_ROW_PIXELS:
            raise LimitError(
                f"A row's pictures are over the limit of {MAX_ROW_PIXELS:,} pixels after "
                f"{self.shown} steps. Choose a lower level or a smaller --image-size."
            )
        if state is not None and (excluded := list(state.rules_out())):
            self._ruled_out = list(dict.fromkeys([*(self._ruled_out or ()), *excluded]))
        self._steps.append(_Step(self._thought, picture, state, self._ruled_out or []))
        self._thought = ""
        is_last_left = len(set(self.shortlist) - set(self._ruled_out or ())) == 1
        reveals = state is not None and state.answer() is not None
        if (reveals or (is_last_left and not self._examining)) and self._reveal_step is None:
            self._reveal_step = self.shown

    def examine(self, options: Sequence[str], answer: str) -> Iterator[str]:
        """Yield each option to be tried, and record `shortlist`, `ruled_out` and `reveal_step`.

        A distractor is ruled out by its last picture.
        """
        self.shortlist, self._examining = options, True
        for option in options:
            if option == answer and self._reveal_step is None:
                # If it comes last, refuting the last distractor has already revealed it.
                self._reveal_step = self.shown + (option != options[-1])
            yield option
            if option != answer:
                self._ruled_out = [*(self._ruled_out or ()), option]
                if self._steps:
                    self._steps[-1].ruled_out = self._ruled_out

    def explanation(self, *question: StoredPart, reveal_step: int | None = None) -> Explanation:
        """What has been said since the last picture is the closing thought.

        `reveal_step` defaults to the first picture whose state has the answer or leaves one option
        of the `shortlist`, or else to the last picture.
        """
        if reveal_step is None:
            reveal_step = self.shown if self._reveal_step is None else self._reveal_step
        parts = [part for step in self._steps for part in (step.thought, step.picture)]
        # With a shortlist, a trace whose first option is right still records that none is out.
        has_options = self._ruled_out is not None or self.shortlist
        ruled_out = [step.ruled_out for step in self._steps] if has_options else None
        states = [step.state for step in self._steps if step.state is not None]
        return Explanation(
            question,
            [*parts, self._thought],
            reveal_step,
            ruled_out,
            self.shortlist,
            states if len(states) == self.shown else None,
        )
