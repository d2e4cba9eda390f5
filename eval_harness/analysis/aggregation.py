"""How a benchmark turns its questions' verdicts into its one official score."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import prod
from statistics import fmean
from typing import Any

from zebra_cot.eval_harness.analysis.statistics import mean_interval, wilson_interval
from zebra_cot.eval_harness.benchmarks.base import PAIRS, SUBTASK_MEAN
from zebra_cot.eval_harness.samples import Sample


def official_score(aggregation: str, samples: Sequence[Sample]) -> dict[str, Any]:
    """`n` counts what the mean is over: questions, subtasks or whole pairs."""
    if aggregation == SUBTASK_MEAN:
        units = _grouped(samples, lambda sample: sample.task)
        counts = [(sum(bool(sample.correct) for sample in unit), len(unit)) for unit in units]
        scores = [correct / n for correct, n in counts]
        chances = [fmean(sample.chance for sample in unit) for unit in units]
        interval = mean_interval(counts) if units else None
    else:
        units = [[sample] for sample in samples]
        if aggregation == PAIRS:
            units = [unit for unit in _grouped(samples, lambda s: s.group) if len(unit) == 2]
        scores = [all(sample.correct for sample in unit) for unit in units]
        chances = [prod(sample.chance for sample in unit) for unit in units]
        interval = wilson_interval(int(sum(scores)), len(units)) if units else None
    return {
        "aggregation": aggregation,
        "score": fmean(scores) if units else None,
        "interval": interval,
        "n": len(units),
        "chance": fmean(chances) if units else None,
    }


def _grouped(samples: Sequence[Sample], key: Callable[[Sample], str]) -> list[list[Sample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[key(sample)].append(sample)
    return list(groups.values())
