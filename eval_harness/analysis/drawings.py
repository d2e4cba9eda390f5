"""Verdicts on a reply's pictures, and their totals."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from zebra_cot.clients.base import Reply
from zebra_cot.clients.prompts import pictures
from zebra_cot.errors import InputError, MissingExtraError
from zebra_cot.eval_harness.analysis.statistics import clustered_difference, clustered_interval
from zebra_cot.eval_harness.conditions import Condition
from zebra_cot.eval_harness.eval_sets import Example
from zebra_cot.eval_harness.samples import Sample
from zebra_cot.verifiers.drawings import has_reader, score_drawings


def drawing_verdicts(
    example: Example, condition: Condition, reply: Reply
) -> list[dict[str, Any]] | None:
    """None if the task has no picture reader, or if `-text` leaves the next picture undefined."""
    if condition.variant == "text":
        return None
    if not (drawn := pictures(reply.parts)):
        # A text-only model should not need the extra or the state that picture readers depend on.
        with suppress(MissingExtraError, InputError):
            return [] if has_reader(example.row) else None
        return None
    verdicts = score_drawings(drawn, example.row, condition.steps_given(example.solution))
    if verdicts is None:
        return None
    return [
        {"legal": v.legal, "reason": v.reason, "matches_gold": v.matches_gold} for v in verdicts
    ]


def drawing_totals(samples: Sequence[Sample]) -> dict[str, Any]:
    """`n` counts drawings. `rows` counts the rows that can be scored, even without a drawing."""
    scored = [sample for sample in samples if sample.drawings is not None]
    counts = [_counts(sample) for sample in scored]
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


def drawing_gain(pairs: Sequence[tuple[Sample, Sample]]) -> dict[str, Any] | None:
    """The difference in the share of legal drawings, or None unless both sides drew."""
    scored = [pair for pair in pairs if all(sample.drawings is not None for sample in pair)]
    ours, theirs = ([_counts(pair[side]) for pair in scored] for side in (0, 1))
    if not all(any(drawn for _, drawn in counts) for counts in (ours, theirs)):
        return None
    gain, interval = clustered_difference(ours, theirs)
    return {"gain": gain, "interval": interval, "rows": len(scored)}


def _counts(sample: Sample) -> tuple[int, int]:
    verdicts = sample.drawings or []
    return sum(bool(verdict["legal"]) for verdict in verdicts), len(verdicts)
