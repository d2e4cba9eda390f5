"""The rules that an attribute can follow along each row, and a solver that tests them."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product, takewhile
from random import Random

from zebra_cot.builders.games.rpm.attributes import Attribute, Value, slots

Row = tuple[Value, Value, Value]

SHIFTS = {"right": (0, 1), "left": (0, -1), "down": (1, 0), "up": (-1, 0)}
SET_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "union": operator.or_,
    "xor": operator.xor,
    "overlap": operator.and_,
    "minus": lambda first, second: first & ~second,
}


@dataclass(frozen=True)
class Rule:
    """`family` is constant, step, three or combine, and `variant` says which step or operation.

    `third` gives a row's last value from its first two, or None if they break the rule. The family
    `three` (distribute three) has no `third`, since it depends on the top row.
    """

    family: str
    variant: Value = ""
    third: Callable[[Value, Value], Value | None] | None = None

    def follow(self, first: Value, second: Value, top_row: Sequence[Value]) -> Value | None:
        if self.third:
            return self.third(first, second)
        left = [value for value in top_row if value not in (first, second)]
        return left[0] if len(set(top_row)) == 3 and len(left) == 1 else None

    def holds(self, values: Sequence[Value], row: int) -> bool:
        first, second, third = values[3 * row : 3 * row + 3]
        return self.follow(first, second, values[:3]) == third

    def predict(self, values: Sequence[Value]) -> Value | None:
        """The ninth value, if the rule fits the eight given."""
        fits = self.holds(values, 0) and self.holds(values, 1)
        return self.follow(values[6], values[7], values[:3]) if fits else None


@cache
def rules_of(attribute: Attribute) -> list[Rule]:
    """The rules that apply to the attribute, simplest first."""
    rules = [Rule("constant", third=lambda first, second: first if first == second else None)]
    if attribute.kind == "places":
        rules += [Rule("step", way, partial(_shift_on, by)) for way, by in SHIFTS.items()]
    else:
        strides = [by for by in (1, -1, 2, -2, 3, -3) if 2 * abs(by) < len(attribute.scale)]
        rules += [Rule("step", by, partial(_step_on, attribute.scale, by)) for by in strides]
    rules.append(Rule("three"))
    operations = {
        "count": {"sum": operator.add, "difference": operator.sub},
        "places": SET_OPERATIONS,
    }.get(attribute.kind, {})
    return rules + [Rule("combine", name, partial(_combine, op)) for name, op in operations.items()]


def solve(attribute: Attribute, values: Sequence[Value]) -> tuple[Rule, Value]:
    """The simplest rule that fits the rows, and the value that it predicts."""
    fits = ((rule, rule.predict(values)) for rule in rules_of(attribute))
    return next((rule, value) for rule, value in fits if value is not None)


def predictions(attribute: Attribute, values: Sequence[Value]) -> set[Value]:
    """Every ninth value that some rule predicts, along the rows or down the columns."""
    by_column = [values[index] for index in (0, 3, 6, 1, 4, 7, 2, 5)]
    found = (rule.predict(order) for rule in rules_of(attribute) for order in (values, by_column))
    return {value for value in found if value is not None}


def tempting_rules(attribute: Attribute, values: Sequence[Value]) -> list[Rule]:
    """The rules that fit row 1 but not a later row, before the simplest rule that fits them all."""
    fit_row_1 = (rule for rule in rules_of(attribute) if rule.holds(values, 0))
    return list(takewhile(lambda rule: rule.predict(values) is None, fit_row_1))


def fill_rows(rng: Random, attribute: Attribute, rule: Rule, last: Value) -> list[Value] | None:
    """Nine values that follow the rule and end in `last`, or None if there are none."""
    if rule.third is None:
        trio = [*rng.sample([value for value in attribute.values if value != last], 2), last]
        turns = [*rng.sample([1, 2], 2), 0]
        return [trio[(index + turn) % 3] for turn in turns for index in range(3)]
    rows, by_end = _rows(attribute, rule)
    if last not in by_end:
        return None
    return [*rng.choice(rows), *rng.choice(rows), *rng.choice(by_end[last])]


@cache
def _rows(attribute: Attribute, rule: Rule) -> tuple[list[Row], dict[Value, list[Row]]]:
    """Every non-trivial row that follows the rule, as a list and grouped by last value."""
    allowed = set(attribute.values)
    by_end: dict[Value, list[Row]] = {}
    for first, second in product(attribute.values, repeat=2):
        third = rule.follow(first, second, ())
        if third is not None and third in allowed:
            is_trivial = rule.family != "constant" and third in (first, second)
            if not (is_trivial and attribute.kind == "places"):
                by_end.setdefault(third, []).append((first, second, third))
    return [row for rows in by_end.values() for row in rows], by_end


def _step_on(scale: Sequence[Value], by: int, first: Value, second: Value) -> Value | None:
    if first in scale and second in scale and scale.index(second) - scale.index(first) == by:
        index = scale.index(second) + by
        return scale[index] if 0 <= index < len(scale) else None
    return None


def _shift_on(by: tuple[int, int], first: Value, second: Value) -> Value | None:
    return _shifted(second, by) if _shifted(first, by) == second else None


@cache
def _shifted(bits: Value, by: tuple[int, int]) -> int:
    return sum(1 << (slot // 3 + by[0]) % 3 * 3 + (slot + by[1]) % 3 for slot in slots(bits))


def _combine(operation: Callable[[int, int], int], first: Value, second: Value) -> Value | None:
    value = operation(int(first), int(second))
    return value if value > 0 else None
