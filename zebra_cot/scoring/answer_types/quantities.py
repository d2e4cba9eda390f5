"""Numeric answers, which a reply may give as a number, with a unit, or as a formula."""

import re
from collections.abc import Callable
from functools import partial

from zebra_cot.scoring.answer_types import mathematics, numbers
from zebra_cot.scoring.answer_types.expressions import ExpressionParser
from zebra_cot.scoring.mentions import HEDGED, MentionParser
from zebra_cot.scoring.units import Unit


class NumberParser:
    """Parses a number, converted to `unit`, or else a constant formula such as 2^{10}."""

    def __init__(self, unit: Unit | None = None) -> None:
        find = partial(numbers.find_quantities, asked=unit) if unit else numbers.find_numbers
        self._numbers = MentionParser(find, numbers.plain_numbers)
        self._formulas = ExpressionParser(unit)
        self.unit = unit

    def parse_marked(self, span: str) -> str | None:
        number = self._numbers.parse_marked(span) or numbers.implied_number(span)
        return number or _constant_formula(self._formulas.parse_marked(span))

    def parse_unmarked(self, reply: str) -> str | None:
        number = self._numbers.parse_unmarked(reply) or numbers.implied_number(reply)
        return number or _constant_formula(self._formulas.parse_unmarked(reply))


def _constant_formula(formula: str | None) -> str | None:
    if formula == HEDGED:
        return HEDGED
    result = (formula or "").split("=")[-1].strip()
    has_variable = re.search(r"(?<![\\a-zA-Z])[a-zA-Z]", result)
    # A bare number that the prose does not assert does not count as a formula either.
    is_formula = re.search(r"\d|\\pi", result) and numbers.as_fraction(result) is None
    return result if is_formula and not has_variable else None


def same_value(same: Callable[[str, str], bool], given: str, truth: str) -> bool:
    """Evaluate any formula, then compare by `same`."""
    ours, theirs = (
        text if numbers.as_fraction(text) is not None else mathematics.value_of(text)
        for text in (given, truth)
    )
    return ours is not None and theirs is not None and same(ours, theirs)
