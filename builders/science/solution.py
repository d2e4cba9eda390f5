"""A worked solution: a diagram, and the thought that leads to each of its frames."""

from dataclasses import dataclass, field
from random import Random

from zebra_cot.builders import Explanation, StepRecorder
from zebra_cot.builders.science.diagram import Diagram
from zebra_cot.builders.wording import pick, sentences


@dataclass(kw_only=True)
class Solution(Diagram):
    """Frame 0 is the problem. Each `think` starts a new frame, which gets what is drawn next."""

    rng: Random
    question: str = ""
    thoughts: list[str] = field(default_factory=list)
    # Fit the problem's picture separately, because the solution extends far beyond it.
    zooms_out: bool = False
    # The last picture shows the answer, or something equal to it.
    shows_answer: bool = False

    def pick(self, *wordings: str) -> str:
        return pick(self.rng, *wordings)

    def think(self, *parts: str) -> None:
        self.thoughts.append(sentences(*parts))
        self.frame += 1

    def conclude(self, *parts: str) -> None:
        self.thoughts.append(sentences(*parts))

    def explanation(self) -> Explanation:
        frames = range(self.frame + 1)
        groups = [frames[:1], frames[1:]] if self.zooms_out else [frames]
        views = [view for group in groups for view in self.fitted(group).render(group)]
        problem, *pictures = (view.canvas.image for view in views)
        steps = StepRecorder(self.rng, self.thoughts[0])
        for picture, thought in zip(pictures, self.thoughts[1:], strict=True):
            steps.show(picture)
            steps.say(thought)
        reveal_step = steps.shown + (not self.shows_answer)
        return steps.explanation(problem, self.question, reveal_step=reveal_step)
