"""An adapter from `score` to Hugging Face's `evaluate` library. The harness does not use it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import datasets
import evaluate

from zebra_cot.eval_harness.analysis.statistics import accuracy
from zebra_cot.scoring.verdict import question_unit
from zebra_cot.verifiers.answers import score

_FIELDS = ("id", "answer", "answer_type", "choices", "precision", "config", "task", "state")


class ZebraAccuracy(evaluate.Metric):
    """`ZebraAccuracy().compute(predictions=replies, references=rows)`."""

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("large_string")
        return evaluate.MetricInfo(
            description="The share of replies whose final answer is right, by `zebra_cot.score`.",
            citation="Zebra-CoT: A Dataset for Interleaved Vision-Language Reasoning, "
            "arXiv 2507.16746",
            inputs_description="predictions are replies, and references are dataset rows. Returns "
            "accuracy, interval, n, correct, unparsed, open, and a verdict for each reply.",
            features=datasets.Features({"predictions": text, "references": text}),
        )

    def add_batch(
        self, *, predictions: Iterable[str | None], references: Iterable[Mapping[str, Any]]
    ) -> None:
        """Add replies and their rows. Set a row's `truncated` if its reply was cut off."""
        # Encode as JSON so that None, invalid Unicode and missing fields survive Arrow.
        super().add_batch(
            predictions=[json.dumps(reply) for reply in predictions],
            references=[json.dumps(_reference(row)) for row in references],
        )

    def add(self, *, prediction: str | None, reference: Mapping[str, Any]) -> None:
        """Add one reply and its row."""
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, Any]:
        verdicts = [
            score(json.loads(reply), row, truncated=row["truncated"])
            for reply, row in zip(predictions, map(json.loads, references), strict=True)
        ]
        graded = [verdict.correct for verdict in verdicts if verdict.correct is not None]
        return accuracy(graded) | {
            "unparsed": sum(verdict.route == "unparsed" for verdict in verdicts),
            "open": len(verdicts) - len(graded),
            "verdicts": [asdict(verdict) for verdict in verdicts],
        }


def _reference(row: Mapping[str, Any]) -> dict[str, Any]:
    kept = {key: row.get(key) for key in _FIELDS}
    return {**kept, "unit": question_unit(row), "truncated": bool(row.get("truncated"))}
