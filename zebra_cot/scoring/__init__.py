"""Extracting the answer from a model's reply, and grading it. docs/scoring.md gives the rules."""

from zebra_cot.scoring.answer_types.registry import ANSWER_TYPES
from zebra_cot.scoring.extraction import extract_answer, parse_answer
from zebra_cot.scoring.verdict import Verdict

__all__ = ["ANSWER_TYPES", "Verdict", "extract_answer", "parse_answer"]
