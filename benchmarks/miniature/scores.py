"""Accuracies of an evaluation's answers, drawings and draw-or-answer choices."""

from collections.abc import Mapping, Sequence
from typing import Any

from zebra_cot.eval_harness.analysis.statistics import clustered_interval, wilson_interval
from zebra_cot.eval_harness.samples import Sample

# For one problem: how many were right, and of how many.
Count = tuple[int, int]


def share(counts: Sequence[Count]) -> dict[str, Any] | None:
    """An accuracy with its 95% confidence interval, clustered by problem."""
    right, total = sum(hits for hits, _ in counts), sum(trials for _, trials in counts)
    if not total:
        return None
    is_plain = all(trials == 1 for _, trials in counts)
    interval = wilson_interval(right, total) if is_plain else clustered_interval(counts)
    return {"right": right, "of": total, "interval": interval}


def count_drawings(sample: Sample, expected: int) -> Count:
    """A drawing is right if it is legal and matches the true step. Missing or extra is wrong."""
    if sample.drawings is None:
        return 0, 0
    right = sum(bool(one["legal"] and one["matches_gold"]) for one in sample.drawings)
    return right, max(expected, sample.images_drawn)


def count_choices(sample: Sample, expected: int) -> Count:
    """Each drawing follows one choice, and a last choice ends the reply."""
    drawn = sample.images_drawn
    return min(drawn, expected) + (drawn == expected and not sample.truncated), drawn + 1


def score_samples(samples: Sequence[Sample], pictures: Mapping[str, int]) -> dict[str, Any]:
    """`pictures` maps each row's id to the number of pictures in its true trace."""
    pairs = [(sample, pictures[sample.id] - sample.images_given) for sample in samples]
    drawings = [count_drawings(*pair) for pair in pairs]
    choices = [count_choices(*pair) for pair in pairs]
    return {
        "answers": share([(bool(sample.correct), 1) for sample in samples]),
        "drawings": share(drawings),
        "choices": share(choices),
        "whole traces": share(
            [
                (bool(sample.correct) and right == total, 1)
                for sample, (right, total) in zip(samples, drawings, strict=True)
                if sample.drawings is not None
            ]
        ),
        "unanswered": sum(sample.found_in in (None, "unmarked") for sample in samples),
        "drawn": sum(sample.images_drawn for sample in samples),
    }
