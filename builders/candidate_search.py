"""Records a trace that tries candidate answers one by one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from PIL.Image import Image

from zebra_cot.builders.task import Explanation
from zebra_cot.builders.wording import pick, sentences
from zebra_cot.trace import Part


@dataclass
class Search:
    """Collects the thoughts and pictures, with `ruled_out` and `reveal_step` for them.

    `dismissed` are the options that the trace rules out without playing them out.
    """

    rng: Random
    answer: str
    dismissed: Sequence[str] = ()
    _steps: list[Part] = field(default_factory=list)
    _thought: str = ""
    _ruled_out: list[list[str]] = field(default_factory=list)
    _refuted: list[str] = field(default_factory=list)
    _shortlist: Sequence[str] = ()
    _reveal_step: int = 0

    def say(self, *parts: str) -> None:
        self._thought = sentences(self._thought, *parts)

    def show(self, picture: Image) -> None:
        self._steps += [self._thought, picture]
        self._thought = ""
        self._ruled_out.append([*self.dismissed, *self._refuted])

    def examine(
        self, options: Sequence[str], play_out: Callable[[str], None], *, compares: bool = False
    ) -> None:
        """Call `play_out` on each option, in random order so that order says nothing.

        With `compares`, the options are lettered and already shuffled. They keep their order, and
        no sentence explains why the search continues after the right one.
        """
        self._shortlist = options
        order = options if compares else self.rng.sample(options, len(options))
        for number, option in enumerate(order, 1):
            pictures_before = len(self._ruled_out)
            play_out(option)
            if option != self.answer:
                self._refuted.append(option)
                self._ruled_out[-1].append(option)
            elif number == len(order):
                # Refuting the last distractor has already revealed the answer.
                self._reveal_step = pictures_before
            else:
                self._reveal_step = pictures_before + 1
                self.say("" if compares else self._going_on())

    def explanation(self, question: Sequence[Part]) -> Explanation:
        steps = [*self._steps, self._thought]
        return Explanation(question, steps, self._reveal_step, self._ruled_out, self._shortlist)

    def _going_on(self) -> str:
        return pick(
            self.rng,
            "Before settling on it, I finish the list.",
            "To be sure of it, I test what is left.",
            "If I have read this correctly, no other candidate does the same, so I check.",
        )
