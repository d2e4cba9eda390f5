import numpy as np
import pytest
from scipy.stats import binomtest

from zebra_cot.eval_harness.analysis.statistics import (
    mcnemar,
    mean_interval,
    paired_interval,
    wilson_interval,
)


@pytest.mark.parametrize(("correct", "n"), [(0, 1), (0, 20), (7, 20), (20, 20), (300, 512)])
def test_intervals_agree_with_scipy(correct, n):
    expected = binomtest(correct, n).proportion_ci(method="wilson")
    assert wilson_interval(correct, n) == pytest.approx(list(expected), abs=1e-6)


@pytest.mark.parametrize(("better", "worse"), [(0, 1), (5, 5), (9, 2), (3, 40), (2100, 2000)])
def test_the_paired_test_agrees_with_scipy(better, worse):
    assert mcnemar(better, worse) == pytest.approx(binomtest(better, better + worse).pvalue)


def test_no_difference_is_no_evidence():
    assert mcnemar(0, 0) == 1
    low, high = paired_interval(0, 0, 10)
    assert low < 0 < high


@pytest.mark.parametrize(
    ("n", "better", "worse"), [(20, 0.3, 0.1), (85, 0.2, 0.05), (512, 0.1, 0.1)]
)
def test_the_paired_interval_holds_the_truth_95_times_in_100(n, better, worse):
    draws = np.random.default_rng(0).multinomial(n, [better, worse, 1 - better - worse], 4000)
    intervals = [paired_interval(int(up), int(down), n) for up, down, _ in draws]
    assert 0.935 < np.mean([low <= better - worse <= high for low, high in intervals]) < 0.975


def test_the_interval_of_a_mean_over_groups_does_too():
    sizes, truths = [20, 60, 130], [0.2, 0.5, 0.9]
    draws = np.random.default_rng(0).binomial(sizes, truths, (4000, 3)).tolist()
    intervals = [mean_interval(list(zip(draw, sizes, strict=True))) for draw in draws]
    assert 0.935 < np.mean([low <= np.mean(truths) <= high for low, high in intervals]) < 0.975
