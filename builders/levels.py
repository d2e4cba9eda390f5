"""Levels: whole numbers that a task turns into the parameters of its problems."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, is_dataclass, replace
from random import Random
from typing import Any, NamedTuple, TypeVar, get_type_hints

from zebra_cot.errors import InputError, check_known
from zebra_cot.rows import DIFFICULTIES

T = TypeVar("T")

HARD = len(DIFFICULTIES) - 1
MAX_LEVEL = 100
MAX_PARAMETER = 10_000
_RANGE = re.compile(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?")


class Range(NamedTuple):
    """A parameter that is sampled from `low` to `high`, both included. Written as 8-17."""

    low: int
    high: int

    def sample(self, rng: Random) -> int:
        return rng.randint(self.low, self.high)

    def __str__(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low}-{self.high}"


def by_level(level: int, easy: T, medium: T, hard: T, *, step: Any = 0) -> T:
    """A parameter's value. Above level 2, a number or a `Range` grows by `step` a level.

    A step may be a fraction: with 0.5, a whole number grows by one at every second level.
    """
    value: Any = (easy, medium, hard)[min(level, HARD)]
    growth = step * max(0, level - HARD)
    if isinstance(value, float):
        return round(value + growth, 12)
    if not (growth := int(growth)):
        return value
    if isinstance(value, Range):
        return Range(value.low + growth, value.high + growth)  # type: ignore[return-value]
    return value + growth


def require(condition: bool, requirement: str) -> None:
    """For `__post_init__`: refuse parameters that have no problem, as `--set` may give."""
    if not condition:
        raise InputError(requirement)


def difficulty_of(level: int) -> str:
    return DIFFICULTIES[min(level, HARD)]


def parse_levels(levels: int | str | Iterable[int | str] | None, option: str) -> tuple[int, ...]:
    """Sorted levels, from numbers and from texts such as "0-3" or "0,2,4-6"."""
    if levels is None:
        return ()
    items = levels if isinstance(levels, Iterable) and not isinstance(levels, str) else [levels]
    found: set[int] = set()
    for text in (part for item in items for part in str(item).split(",")):
        if (span := _parse_range(text)) is None or span.high > MAX_LEVEL:
            raise InputError(
                f"{option} takes levels from 0 to {MAX_LEVEL}, as in 3, 0-8 or 0,2,4, "
                f"not {text[:40]!r}."
            )
        found.update(range(span.low, span.high + 1))
    return tuple(sorted(found))


def format_levels(levels: Iterable[int]) -> str:
    """The inverse of `parse_levels`."""
    spans: list[Range] = []
    for level in sorted(levels):
        extends = spans and spans[-1].high == level - 1
        spans.append(Range(spans.pop().low if extends else level, level))
    return ",".join(map(str, spans))


def parameter_values(parameters: Any) -> dict[str, Any]:
    """As JSON values, in the form that `--set` takes. Empty for a task with named difficulties."""
    if not is_dataclass(parameters) or isinstance(parameters, type):
        return {}
    return {
        name: value if isinstance(value, bool | int | float | str | None) else str(value)
        for name, value in asdict(parameters).items()
    }


def with_values(parameters: Any, values: Mapping[str, Any]) -> Any:
    """A copy of the dataclass in which `values`, which may be texts, replace the level's own."""
    if not values:
        return parameters
    if not (known := parameter_values(parameters)):
        raise InputError("It has no parameters to set. Choose other --tasks.")
    for name in values:
        check_known("parameter", str(name), known)
    # A --plugin file is no importable module, so a postponed annotation could not find `Range`.
    types = get_type_hints(type(parameters), localns={"Range": Range})
    return replace(
        parameters, **{name: _convert(name, x, types[name]) for name, x in values.items()}
    )


def _convert(name: str, value: Any, kind: Any) -> Any:
    from pydantic import TypeAdapter, ValidationError

    if kind is Range:
        if (result := _parse_range(str(value))) is None:
            raise InputError(f"{name} takes a number or a range such as 8-17, not {value!r:.40}.")
    else:
        try:
            result = TypeAdapter(kind).validate_python(value)
        except ValidationError as error:
            reason = error.errors()[0]["msg"]
            raise InputError(f"{name} cannot be {value!r:.40}. {reason}.") from error
    numbers = result if isinstance(result, tuple) else [result]
    if not all(0 <= x <= MAX_PARAMETER for x in numbers if isinstance(x, int | float)):
        raise InputError(f"{name} must be from 0 to {MAX_PARAMETER:,}.")
    return result


def _parse_range(text: str) -> Range | None:
    match = _RANGE.fullmatch(text)
    span = match and Range(int(match[1]), int(match[2] or match[1]))
    return span if span and span.low <= span.high else None
