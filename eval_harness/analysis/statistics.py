"""Accuracies and their differences, with 95% intervals and paired tests."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

from zebra_cot.scoring import Verdict

_Z_95 = 1.959964


def tally(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """`n` counts graded replies. An unparsed one is wrong, and an open one is not graded."""
    graded = [verdict.correct for verdict in verdicts if verdict.correct is not None]
    correct, n = sum(graded), len(graded)
    return {
        "accuracy": correct / n if n else None,
        "interval": wilson_interval(correct, n) if n else None,
        "n": n,
        "correct": correct,
        "unparsed": sum(verdict.route == "unparsed" for verdict in verdicts),
        "open": len(verdicts) - n,
    }


def wilson_interval(correct: float, n: float) -> list[float]:
    """The 95% score interval, which stays honest at 0%, at 100% and on few rows."""
    centre = correct + _Z_95**2 / 2
    spread = _Z_95 * sqrt(correct * (n - correct) / n + _Z_95**2 / 4)
    return [round(abs(centre + sign * spread) / (n + _Z_95**2), 6) for sign in (-1, 1)]


def paired_interval(better: int, worse: int, n: int) -> list[float]:
    """Bonett and Price's interval for the difference of two accuracies on the same `n` rows.

    `better` and `worse` count the rows that only the one or only the other got right.
    """
    up, down = (better + 1) / (n + 2), (worse + 1) / (n + 2)
    spread = _Z_95 * sqrt((up + down - (up - down) ** 2) / (n + 2))
    return [round(max(-1.0, up - down - spread), 6), round(min(1.0, up - down + spread), 6)]


def mcnemar(better: int, worse: int) -> float:
    """The exact two-sided p-value for the claim that neither side is the more accurate."""
    changed = better + worse
    ways = tail = 1
    for count in range(min(better, worse)):
        ways = ways * (changed - count) // (count + 1)
        tail += ways
    return min(1.0, 2 * tail / 2**changed)


def mean_interval(groups: Sequence[tuple[int, int]]) -> list[float]:
    """For the unweighted mean of the accuracies of (correct, n) groups, after Price and Bonett.

    Two successes and two failures are added, shared among the groups.
    """
    added = 2 / len(groups)
    shares = [((correct + added) / (n + 2 * added), n + 2 * added) for correct, n in groups]
    centre = sum(share for share, _ in shares) / len(groups)
    spread = _Z_95 * sqrt(sum(share * (1 - share) / n for share, n in shares)) / len(groups)
    return [round(max(0.0, centre - spread), 6), round(min(1.0, centre + spread), 6)]


def clustered_interval(rows: Sequence[tuple[int, int]]) -> list[float]:
    """For the share of successes over (successes, trials) rows, whose trials go together.

    After Korn and Graubard: Wilson's interval on as many independent trials as would vary as much
    as these rows do. Where the rows do not vary, each is taken to be one repeated trial.
    """
    rows = [(hits, trials) for hits, trials in rows if trials]
    total = sum(trials for _, trials in rows)
    share, influences = _influences(rows)
    effective = total**2 / sum(trials**2 for _, trials in rows)
    if (variance := sum(value**2 for value in influences)) > 1e-12:
        freedom = len(rows) - 1
        # Few rows give a poor variance. This is Student's t over z, to second order.
        caution = 1 + 1.21 / freedom + 1.44 / freedom**2
        measured = share * (1 - share) * freedom / (variance * len(rows))
        effective = max(min(measured, total) / caution**2, 1)
    return wilson_interval(share * effective, effective)


def clustered_difference(
    ours: Sequence[tuple[int, int]], theirs: Sequence[tuple[int, int]]
) -> tuple[float, list[float]]:
    """The difference of two such shares on the same rows, and Newcombe's interval for it."""
    (a, moves_a), (b, moves_b) = _influences(ours), _influences(theirs)
    scale = sqrt(sum(x**2 for x in moves_a) * sum(y**2 for y in moves_b))
    shared = sum(x * y for x, y in zip(moves_a, moves_b, strict=True))
    correlation = shared / scale if scale > 1e-12 else 0
    (low_a, high_a), (low_b, high_b) = clustered_interval(ours), clustered_interval(theirs)

    def reach(x: float, y: float) -> float:
        return sqrt(max(0, x**2 + y**2 - 2 * correlation * x * y))

    ends = a - b - reach(a - low_a, high_b - b), a - b + reach(high_a - a, b - low_b)
    return a - b, [round(end, 6) for end in ends]


def _influences(rows: Sequence[tuple[int, int]]) -> tuple[float, list[float]]:
    """The share of successes, and how far each row moves it."""
    total = sum(trials for _, trials in rows)
    share = sum(hits for hits, _ in rows) / total
    return share, [(hits - share * trials) / total for hits, trials in rows]
