"""Accuracies and their differences, with 95% intervals and paired tests."""

from collections.abc import Sequence
from functools import lru_cache
from math import sqrt
from typing import Any

import scipy  # loads scipy.stats, which takes a second, on first use

# (successes, trials) for each row or group.
Counts = Sequence[tuple[float, int]]

_Z_95 = 1.959964


def accuracy(marks: Sequence[bool | None]) -> dict[str, Any]:
    correct, n = sum(map(bool, marks)), len(marks)
    return {
        "accuracy": correct / n if n else None,
        "interval": wilson_interval(correct, n) if n else None,
        "n": n,
        "correct": correct,
    }


def wilson_interval(correct: int, n: int) -> list[float]:
    """The Wilson score interval, which is also valid at 0%, at 100% and on few rows."""
    return _rounded(*_binomial_test(correct, n).proportion_ci(method="wilson"))


def mcnemar(better: int, worse: int) -> float:
    """The two-sided p-value of McNemar's exact test.

    `better` and `worse` are the discordant pairs: rows that only one side got right.
    """
    return float(_binomial_test(better, better + worse).pvalue) if better + worse else 1.0


def paired_interval(better: int, worse: int, n: int) -> list[float]:
    """Bonett and Price's interval for the difference of two accuracies on the same `n` rows."""
    up, down = (better + 1) / (n + 2), (worse + 1) / (n + 2)
    margin = _Z_95 * sqrt((up + down - (up - down) ** 2) / (n + 2))
    return _rounded(max(-1.0, up - down - margin), min(1.0, up - down + margin))


def mean_interval(groups: Counts) -> list[float]:
    """Price and Bonett's interval for the unweighted mean of the groups' accuracies.

    Two successes and two failures are added, shared among the groups.
    """
    added = 2 / len(groups)
    shares = [((correct + added) / (n + 2 * added), n + 2 * added) for correct, n in groups]
    centre = sum(share for share, _ in shares) / len(groups)
    margin = _Z_95 * sqrt(sum(share * (1 - share) / n for share, n in shares)) / len(groups)
    return _rounded(max(0.0, centre - margin), min(1.0, centre + margin))


def clustered_interval(rows: Counts) -> list[float]:
    """The interval of a success rate whose trials are correlated within a row.

    It is Wilson's, at Korn and Graubard's effective sample size. If the rows have no variance,
    each counts as one repeated trial.
    """
    rows = [(hits, trials) for hits, trials in rows if trials]
    total = sum(trials for _, trials in rows)
    rate, residuals = _rate_and_residuals(rows)
    n = total**2 / sum(trials**2 for _, trials in rows)
    if (variance := sum(value**2 for value in residuals)) > 1e-12:
        degrees = len(rows) - 1
        n = min(rate * (1 - rate) * degrees / (variance * len(rows)), total)
        # Student's t allows for a variance that was estimated from few rows.
        n = max(n * (_Z_95 / scipy.stats.t.ppf(0.975, degrees)) ** 2, 1)
    # SciPy's Wilson interval takes whole counts only.
    centre = rate * n + _Z_95**2 / 2
    margin = _Z_95 * sqrt(rate * (1 - rate) * n + _Z_95**2 / 4)
    return _rounded(abs(centre - margin) / (n + _Z_95**2), (centre + margin) / (n + _Z_95**2))


def clustered_difference(ours: Counts, theirs: Counts) -> tuple[float, list[float]]:
    """The difference of two clustered rates on the same rows, and Newcombe's interval for it."""
    (a, residuals_a), (b, residuals_b) = _rate_and_residuals(ours), _rate_and_residuals(theirs)
    scale = sqrt(sum(x**2 for x in residuals_a) * sum(y**2 for y in residuals_b))
    covariance = sum(x * y for x, y in zip(residuals_a, residuals_b, strict=True))
    correlation = covariance / scale if scale > 1e-12 else 0
    (low_a, high_a), (low_b, high_b) = clustered_interval(ours), clustered_interval(theirs)

    def margin(x: float, y: float) -> float:
        return sqrt(max(0, x**2 + y**2 - 2 * correlation * x * y))

    low, high = a - b - margin(a - low_a, high_b - b), a - b + margin(high_a - a, b - low_b)
    return a - b, _rounded(low, high)


@lru_cache(4096)  # a call takes 0.4 ms, and a run's many small tables repeat the same counts
def _binomial_test(successes: int, trials: int) -> Any:
    return scipy.stats.binomtest(successes, trials)


def _rate_and_residuals(rows: Counts) -> tuple[float, list[float]]:
    """The overall success rate, and each row's linearised contribution to its error."""
    total = sum(trials for _, trials in rows)
    rate = sum(hits for hits, _ in rows) / total
    return rate, [(hits - rate * trials) / total for hits, trials in rows]


def _rounded(low: float, high: float) -> list[float]:
    return [round(float(low), 6), round(float(high), 6)]
