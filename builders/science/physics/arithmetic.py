"""Calculations that print themselves, so that every printed sum holds for its printed numbers."""

import math
from dataclasses import dataclass
from random import Random

from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import listed

SUM, PRODUCT, NUMBER = range(3)


def num(value: float) -> str:
    """With no trailing zeros, and a true minus sign."""
    return f"{value + 0.0:.10g}".replace("-", "−")


def rounded(value: float) -> float:
    """To four significant digits, but to no fewer than two decimals and no more than four."""
    decimals = 4 if abs(value) < 1 else 3 if abs(value) < 10 else 2
    # A half goes up, as it does by hand, on whichever side of it the float has fallen.
    return round(value + math.copysign(1e-9, value), decimals)


@dataclass(frozen=True)
class Term:
    """An expression with its value. `binding` is that of its outermost operator."""

    value: float
    text: str
    binding: int = NUMBER

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: "Term | float") -> "Term":
        return self._joined("+", other := term(other), self.value + other.value, SUM)

    def __sub__(self, other: "Term | float") -> "Term":
        return self._joined("−", other := term(other), self.value - other.value, SUM)

    def __mul__(self, other: "Term | float") -> "Term":
        return self._joined("×", other := term(other), self.value * other.value, PRODUCT)

    def __truediv__(self, other: "Term | float") -> "Term":
        return self._joined("/", other := term(other), self.value / other.value, PRODUCT)

    def squared(self) -> "Term":
        return Term(self.value**2, f"{self._operand(NUMBER)}²")

    def root(self) -> "Term":
        return Term(math.sqrt(self.value), f"√{self._operand(NUMBER)}")

    def _operand(self, binding: int) -> str:
        return f"({self})" if self.binding < binding or self.text[0] == "−" else self.text

    def _joined(self, sign: str, other: "Term", value: float, binding: int) -> "Term":
        left = f"({self})" if self.binding < binding else self.text
        return Term(value, f"{left} {sign} {other._operand(binding + (sign in '−/'))}", binding)


def term(value: Term | float) -> Term:
    return value if isinstance(value, Term) else Term(value, num(value))


def two_decimals(expression: Term) -> str:
    return f"{round(expression.value * (1 + 1e-12), 2) + 0.0:.2f}"


def total(terms: list[Term]) -> Term:
    return sum(terms[1:], terms[0]) if terms else term(0)


class Working(Solution):
    """A solution in which each result is rounded as it is printed, and used as printed."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.result = ""

    def calculate(self, lead: str, expression: Term, unit: str = "") -> Term:
        """Says "`lead` = 6 / 4 = 1.5 `unit`."."""
        value = rounded(expression.value)
        self._say_sum(lead, expression, num(value), value, unit)
        return term(value)

    def finish(self, lead: str, expression: Term, unit: str) -> None:
        """The last calculation, which goes straight to the two decimals that are asked for."""
        self.result = two_decimals(expression)
        self._say_sum(lead, expression, self.result.replace("-", "−"), float(self.result), unit)

    def trig(self, degrees: int, *functions: str) -> list[Term]:
        """States the rounded value of each of `functions`: "sin", "cos" or "tan"."""
        exact = {name: getattr(math, name)(math.radians(degrees)) for name in functions}
        values = (
            f"{name} {degrees}° {_equals(value, rounded(value))} {num(rounded(value))}"
            for name, value in exact.items()
        )
        self.say(f"Here {listed(values)}.")
        return [term(rounded(value)) for value in exact.values()]

    def _say_sum(self, lead: str, expression: Term, text: str, value: float, unit: str) -> None:
        """A `lead` is joined to its sum by an equals sign, unless its last word does that."""
        last = lead.split()[-1]
        lead += "" if last in ("is", "to", "now") else " ="
        is_bare = expression.text == num(expression.value)
        if is_bare and expression.value == value:
            self.say(f"{lead} {text} {unit}".rstrip() + ".")
        else:
            sign = _equals(expression.value, value)
            self.say(f"{lead} {expression} {sign} {text} {unit}".rstrip() + ".")


def _equals(exact: float, shown: float) -> str:
    return "=" if abs(exact - shown) < 1e-9 else "≈"
