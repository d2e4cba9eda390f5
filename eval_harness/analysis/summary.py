"""The totals of results.json. Every accuracy in them stands on the same rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from zebra_cot.eval_harness.analysis.aggregation import official_score
from zebra_cot.eval_harness.analysis.drawings import drawing_gain, drawing_totals
from zebra_cot.eval_harness.analysis.statistics import mcnemar, paired_interval, wilson_interval
from zebra_cot.eval_harness.samples import Sample

# One row's samples, by column: a condition, or in a comparison a run and a condition.
RowSamples = Mapping[str, Sample]
Pair = tuple[Sample, Sample]


def summarise(
    outcomes: Sequence[RowSamples],
    references: Mapping[str, Sequence[str]],
    sources: Mapping[str, Mapping[str, Any]],
) -> dict[str, Any]:
    """The totals over all rows, by config, and by task within each config.

    `references` lists for each column those that its gain is measured against. `sources` names
    the official aggregation of each config that is a benchmark.
    """
    # A column in which every call failed has no accuracy, and does not take away the others'.
    graded = {name for name in references if any(o[name].correct is not None for o in outcomes)}

    def totals(rows: Sequence[RowSamples], aggregation: str | None = None) -> dict[str, Any]:
        return _totals(rows, references, graded, aggregation)

    configs = {}
    for config, rows in _grouped(outcomes, lambda sample: sample.config).items():
        tasks = _grouped(rows, lambda sample: sample.task)
        configs[config] = totals(rows, sources[config].get("aggregation"))
        configs[config]["tasks"] = {task: totals(tasks[task]) for task in sorted(tasks)}
    return totals(outcomes) | {"configs": configs}


def _grouped(
    outcomes: Iterable[RowSamples], key: Callable[[Sample], str]
) -> dict[str, list[RowSamples]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(_any_of(outcome))].append(outcome)
    return groups


def _any_of(outcome: RowSamples) -> Sample:
    return next(iter(outcome.values()))


def _totals(
    rows: Sequence[RowSamples],
    references: Mapping[str, Sequence[str]],
    graded: set[str],
    aggregation: str | None,
) -> dict[str, Any]:
    common = [row for row in rows if graded and all(row[n].correct is not None for n in graded)]
    columns = {}
    for name, others in references.items():
        kept = [row[name] for row in common] if name in graded else []
        columns[name] = _column([row[name] for row in rows], kept)
        columns[name]["gains"] = {
            other: _gains([(row[name], row[other]) for row in common if {name, other} <= graded])
            for other in others
        }
        if aggregation:
            columns[name]["official"] = official_score(aggregation, kept)
    baseline = _accuracy([_any_of(row).baseline_correct for row in common])
    return {"rows": len(rows), "baseline": baseline, "conditions": columns}


def _accuracy(marks: Sequence[bool | None]) -> dict[str, Any]:
    correct, n = sum(map(bool, marks)), len(marks)
    return {
        "accuracy": correct / n if n else None,
        "interval": wilson_interval(correct, n) if n else None,
        "n": n,
        "correct": correct,
    }


def _column(samples: Sequence[Sample], kept: Sequence[Sample]) -> dict[str, Any]:
    """Each row is in exactly one of `n`, `errors`, `open` and `left_out`."""
    judged = [s for s in kept if s.route == "judge" and s.rule_correct is not None]
    return _accuracy([sample.correct for sample in kept]) | {
        "chance": fmean(sample.chance for sample in kept) if kept else None,
        "unparsed": sum(sample.extracted is None and not sample.correct for sample in kept),
        "errors": sum(sample.error is not None for sample in samples),
        "open": sum(sample.route == "open" for sample in samples),
        "left_out": sum(sample.correct is not None for sample in samples) - len(kept),
        "revealed": sum(bool(sample.revealed) for sample in kept),
        "routes": dict(sorted(Counter(str(sample.route) for sample in kept).items())),
        "overruled": sum(sample.correct != sample.rule_correct for sample in judged),
        "drawings": drawing_totals(kept),
        "short_traces": sum(sample.short_trace for sample in samples),
        **{
            name: sum(getattr(sample, name) for sample in samples)
            for name in (
                *("truncated", "images_drawn", "images_resized"),
                *("input_tokens", "output_tokens"),
            )
        },
    }


def _gains(pairs: Sequence[Pair]) -> dict[str, Any]:
    hidden = [pair for pair in pairs if all(sample.revealed is False for sample in pair)]
    return _gain(pairs) | {"unrevealed": _gain(hidden), "drawings": drawing_gain(pairs)}


def _gain(pairs: Sequence[Pair]) -> dict[str, Any]:
    n = len(pairs)
    better = sum(bool(ours.correct and not theirs.correct) for ours, theirs in pairs)
    worse = sum(bool(theirs.correct and not ours.correct) for ours, theirs in pairs)

    def mean(values: Iterable[Any]) -> float | None:
        return fmean(values) if n else None

    return {
        "n": n,
        "accuracy": mean(ours.correct for ours, _ in pairs),
        "reference_accuracy": mean(theirs.correct for _, theirs in pairs),
        "gain": (better - worse) / n if n else None,
        "interval": paired_interval(better, worse, n) if n else None,
        "p_value": mcnemar(better, worse) if n else None,
        "better": better,
        "worse": worse,
        "chance": mean(ours.chance_left for ours, _ in pairs),
        "reference_chance": mean(theirs.chance_left for _, theirs in pairs),
    }
