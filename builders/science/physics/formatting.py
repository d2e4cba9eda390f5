"""How thoughts and pictures write numbers."""


def num(value: float, decimals: int = 4) -> str:
    """With no trailing zeros, and a true minus sign."""
    return f"{round(value, decimals) + 0.0:.10g}".replace("-", "−")


def term(value: float) -> str:
    """A number after an operator: a negative one gets brackets."""
    return f"({num(value)})" if value < 0 else num(value)


def gives(value: float, unit: str = "") -> str:
    """The end of a calculation: "= 2.5 N", or "≈ 2.3333 N" where digits are left off."""
    sign = "=" if abs(value - round(value, 4)) < 1e-9 else "≈"
    return f"{sign} {num(value)} {unit}".rstrip()


def short(value: float, unit: str) -> str:
    """A result as a picture shows it."""
    return f"{num(value, 2 if abs(value) < 10 else 1)} {unit}"
