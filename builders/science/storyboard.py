"""Records the thoughts and pictures of a trace, step by step."""

from PIL.Image import Image

from zebra_cot.builders.task import Explanation
from zebra_cot.builders.wording import sentences
from zebra_cot.trace import Part


class Storyboard:
    def __init__(self, *opening: str) -> None:
        self._steps: list[Part] = []
        self._thought = sentences(*opening)
        self._reveal_step: int | None = None

    def say(self, *parts: str) -> None:
        self._thought = sentences(self._thought, *parts)

    def show(self, picture: Image, *, reveals: bool = False) -> None:
        """The first picture that `reveals` the answer sets `reveal_step`, or else the last does."""
        self._steps += [self._thought, picture]
        self._thought = ""
        if reveals and self._reveal_step is None:
            self._reveal_step = len(self._steps) // 2

    def explanation(self, *question: Part) -> Explanation:
        steps = [*self._steps, self._thought]
        return Explanation(question, steps, self._reveal_step or len(self._steps) // 2)
