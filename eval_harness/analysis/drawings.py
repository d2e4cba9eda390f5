"""Verdicts and scores for a reply's pictures, and their totals."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from zebra_cot.clients.base import Reply
from zebra_cot.clients.prompts import pictures
from zebra_cot.errors import InputError, MissingExtraError
from zebra_cot.eval_harness.analysis.statistics import clustered_difference, clustered_interval
from zebra_cot.eval_harness.conditions import Condition
from zebra_cot.eval_harness.eval_sets import Example
from zebra_cot.eval_harness.samples import Sample
from zebra_cot.verifiers.comparison import compare_drawings
from zebra_cot.verifiers.drawings import has_reader, score_drawings

# These conditions give steps without their pictures, which leaves the next picture undefined.
_UNJUDGED_VARIANTS = ("text", "words")

# What a sample's drawings earned, and how many there were. None if they were not judged.
_Count = Callable[[Sample], tuple[float, int] | None]


def drawing_fields(example: Example, condition: Condition, reply: Reply) -> dict[str, Any]:
    """The fields of a `Sample` that judge the reply's pictures."""
    if condition.variant in _UNJUDGED_VARIANTS:
        return {}
    drawn, given = pictures(reply.parts), condition.steps_given(example.solution)
    fields: dict[str, Any] = {"drawings": _verdicts(drawn, example.row, given)}
    if count := len(pictures(example.solution.steps)):
        scores = compare_drawings(drawn, example.row, given) if drawn else None
        fields["drawing_scores"] = [round(score, 4) for score in scores or ()]
        fields["images_due"] = max(0, count - given)
    return fields


def _verdicts(
    drawn: Sequence[bytes], row: Mapping[str, Any], given: int
) -> list[dict[str, Any]] | None:
    if not drawn:
        # A text-only model should not need the extra or the state that picture readers depend on.
        with suppress(MissingExtraError, InputError):
            return [] if has_reader(row) else None
        return None
    if (verdicts := score_drawings(drawn, row, given)) is None:
        return None
    return [
        {"legal": v.legal, "reason": v.reason, "matches_gold": v.matches_gold} for v in verdicts
    ]


def legality_totals(samples: Sequence[Sample]) -> dict[str, Any]:
    """`n` counts drawings. `rows` counts the rows that can be scored, even without a drawing."""
    scored = [sample for sample in samples if sample.drawings is not None]
    counts = [count for count in map(_legal, scored) if count]
    legal, n = sum(legal for legal, _ in counts), sum(drawn for _, drawn in counts)
    return {
        "accuracy": legal / n if n else None,
        "interval": clustered_interval(counts) if n else None,
        "n": n,
        "legal": legal,
        "matches_gold": sum(bool(v["matches_gold"]) for s in scored for v in s.drawings or ()),
        "rows": len(scored),
        "rows_without_drawing": sum(not drawn for _, drawn in counts),
        "rows_all_legal": sum(0 < legal == drawn for legal, drawn in counts),
        "unscored": sum(sample.images_drawn for sample in samples if sample.drawings is None),
    }


def score_totals(samples: Sequence[Sample]) -> dict[str, Any]:
    """`mean` is over the drawings. In `progress`, a picture that was due and not drawn counts 0."""
    scored = [sample for sample in samples if sample.drawing_scores is not None]
    counts = [count for count in map(_scores, scored) if count]
    total, n = sum(total for total, _ in counts), sum(drawn for _, drawn in counts)
    places = sum(max(sample.images_drawn, sample.images_due) for sample in scored)
    return {
        "mean": total / n if n else None,
        "interval": clustered_interval(counts) if n else None,
        "progress": total / places if places else None,
        "n": n,
        "due": sum(sample.images_due for sample in scored),
        "rows": len(scored),
    }


def gains(pairs: Sequence[tuple[Sample, Sample]]) -> dict[str, Any]:
    """The differences in the share of legal drawings, and in the mean score."""
    return {"drawings": _gain(pairs, _legal), "drawing_scores": _gain(pairs, _scores)}


def _gain(pairs: Sequence[tuple[Sample, Sample]], count: _Count) -> dict[str, Any] | None:
    """None unless both sides drew."""
    scored = [(a, b) for ours, theirs in pairs if (a := count(ours)) and (b := count(theirs))]
    sides = [[pair[side] for pair in scored] for side in (0, 1)]
    if not all(any(drawn for _, drawn in counts) for counts in sides):
        return None
    gain, interval = clustered_difference(*sides)
    return {"gain": gain, "interval": interval, "rows": len(scored)}


def _legal(sample: Sample) -> tuple[int, int] | None:
    if (verdicts := sample.drawings) is None:
        return None
    return sum(bool(verdict["legal"]) for verdict in verdicts), len(verdicts)


def _scores(sample: Sample) -> tuple[float, int] | None:
    return None if (scores := sample.drawing_scores) is None else (sum(scores), len(scores))
