"""The verdicts of `refine --mode verify` on a row, as the site shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from zebra_cot.labels import FAULTS, model_labels
from zebra_cot.trace import Trace


@dataclass(frozen=True)
class StepVerdict:
    thought: str
    verdict: str
    finding: str

    @property
    def is_fault(self) -> bool:
        return self.verdict in FAULTS


@dataclass(frozen=True)
class Review:
    model: str
    steps: list[StepVerdict]
    answer_follows: bool
    reveal_step: int | None

    @property
    def outcome(self) -> str:
        if not self.answer_follows or any(step.is_fault for step in self.steps):
            return "flagged"
        return "sound" if all(step.verdict == "sound" for step in self.steps) else "unclear"


def reviews_of(row: Mapping[str, Any], trace: Trace) -> list[Review]:
    # A step is a thought and the pictures after it. The first may have no words.
    thoughts = trace.thoughts
    if trace.steps and not isinstance(trace.steps[0], str):
        thoughts = ["", *thoughts]
    return [
        Review(
            label["model"],
            [
                StepVerdict(thought, step["verdict"], step["finding"])
                for step, thought in zip(label["steps"], chain(thoughts, repeat("")), strict=False)
            ],
            label["answer_follows"],
            label["reveal_step"],
        )
        for label in model_labels(row)
    ]


def worst_outcome(reviews: Sequence[Review]) -> str:
    outcomes = {review.outcome for review in reviews}
    return next((name for name in ("flagged", "unclear", "sound") if name in outcomes), "unchecked")
