"""Describes rules and values in words."""

from collections.abc import Sequence
from random import Random

from zebra_cot.builders.games.rpm.attributes import PLACE_NAMES, Attribute, Value, slots
from zebra_cot.builders.games.rpm.rules import Rule
from zebra_cot.builders.wording import listed, pick

STEPS = {
    "shape": ("gains a side", "loses a side"),
    "size": ("grows by one step", "shrinks by one step"),
    "shade": ("gets one step darker", "gets one step lighter"),
}
COMBINATIONS = {
    "sum": "the third number is the sum of the first two",
    "difference": "the third number is the first minus the second",
    "union": "the third panel fills every place that either of the first two fills",
    "xor": "the third panel fills the places that just one of the first two fills",
    "overlap": "the third panel fills only the places that the first two share",
    "minus": "the third panel is the first without the places of the second",
}
SIGNS = {"sum": "+", "difference": "-"}


def value_name(attribute: Attribute, value: Value) -> str:
    if attribute.kind == "places":
        return listed(PLACE_NAMES[slot] for slot in slots(value))
    return str(value)


def statement(attribute: Attribute, rule: Rule) -> str:
    """A clause that says what the rule does in a row."""
    if rule.family == "constant":
        return f"the {attribute.noun} stays the same"
    if rule.family == "three":
        plural = {"count": "numbers", "places": "patterns"}.get(attribute.kind)
        return f"the same three {plural or attribute.kind + 's'} appear, once each"
    if rule.family == "combine":
        return COMBINATIONS[str(rule.variant)]
    if attribute.kind == "places":
        return f"the figures move one place {rule.variant} at each step, wrapping round the edge"
    stride = int(rule.variant)
    if attribute.kind == "count":
        change = f"goes {'up' if stride > 0 else 'down'} by {abs(stride)}"
    else:
        change = STEPS[attribute.kind][stride < 0]
    return f"the {attribute.noun} {change} from panel to panel"


def reading(rng: Random, attribute: Attribute, rule: Rule, values: Sequence[Value]) -> str:
    """What the two full rows show, and the rule that follows."""
    claim = statement(attribute, rule)
    first, second = values[:3], values[3:6]
    if attribute.kind == "places":
        return f"In both full rows, {claim}.{_instance(rule, first, second)}"
    if rule.family == "constant":
        recap = f"All of row 1 reads {first[0]}, and all of row 2 reads {second[0]}"
        if first == second:
            recap = f"Every panel of rows 1 and 2 reads {first[0]}"
    elif rule.family == "combine":
        sums = [f"{a} {SIGNS[str(rule.variant)]} {b} = {c}" for a, b, c in (first, second)]
        recap = f"Row 1 gives {sums[0]}, and row 2 gives {sums[1]}"
    elif first == second:
        recap = f"Rows 1 and 2 both read {_run(first)}"
    else:
        recap = f"Row 1 reads {_run(first)}, and row 2 reads {_run(second)}"
    return f"{recap}. {pick(rng, 'So in each row', 'Along a row, then,')} {claim}."


def deduction(rng: Random, attribute: Attribute, rule: Rule, row: Sequence[Value]) -> str:
    """How the last row's first two values lead to its third."""
    first, second, third = (value_name(attribute, value) for value in row)
    if attribute.kind == "places":
        return f"Applied to row 3, that puts figures at the {third}."
    if rule.family == "combine":
        return f"Row 3 needs {first} {SIGNS[str(rule.variant)]} {second} = {third}."
    if rule.family == "three":
        return pick(
            rng,
            f"Row 3 has {first} and {second}, which leaves {third}.",
            f"With {first} and {second} used up, row 3 still lacks {third}.",
        )
    if rule.family == "constant":
        return f"Row 3 starts {first}, {second}, so it must end with {third} too."
    return f"Row 3 starts {first}, {second}, so {third} comes next."


def refutation(attribute: Attribute, rule: Rule, row: Sequence[Value]) -> str:
    """Why the second row breaks a rule that the first suggested."""
    expected = rule.follow(row[0], row[1], ())
    if attribute.kind != "places":
        if expected is None:
            return f"Row 2 reads {_run(row)}, which breaks that rule."
        return f"After {row[0]} and {row[1]}, row 2 would need {expected}, but it has {row[2]}."
    if expected is None:
        return "The first two panels of row 2 already break that rule."
    slot = slots(int(expected) ^ int(row[2]))[0]
    should, does = ("filled", "empty") if slot in slots(expected) else ("empty", "filled")
    return f"Row 2 would then end with the {PLACE_NAMES[slot]} {should}, but it is {does}."


def _run(row: Sequence[Value]) -> str:
    return ", ".join(map(str, row))


def _instance(rule: Rule, *rows: Sequence[Value]) -> str:
    """For a set operation, an example: what happens to a position that both operands fill."""
    for number, (first, second, third) in enumerate(rows, 1):
        if rule.family == "combine" and (shared := slots(int(first) & int(second))):
            outcome = "stays filled" if shared[0] in slots(third) else "is empty"
            return (
                f" For instance, the {PLACE_NAMES[shared[0]]} is filled in both of the first two "
                f"panels of row {number}, and {outcome} in the third."
            )
    return ""
