from collections import Counter
from pathlib import Path

import pytest

from zebra_cot.builders import Explanation, Recipe
from zebra_cot.builders.building.source_rows import source_rows
from zebra_cot.builders.source import Example, Record, Source
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.splits import split_of


class Numbers(Source):
    config, name, license, expects = "maze", "numbers", "CC0-1.0", "numbers"

    def __init__(self, numbers, split=None):
        self.numbers, self.split = numbers, split

    def recognises(self, path):
        return True

    def records(self, path):
        for place, n in enumerate(self.numbers):
            yield Record(str(n), f"line {place}", f"pair {n // 2}", n, self.split)

    def examples(self, record, rng, style):
        if record.data % 7 == 6:
            raise UnusableError("unlucky", str(record.data))
        explanation = Explanation(["Which?"], ["This."], 1)
        yield Example("say", None, {}, explanation, str(record.data), "integer")


def read(source, caps=None, workers=1):
    outcomes = list(source_rows(source, Path(), Recipe(), caps, workers))
    rejects = [outcome for outcome in outcomes if isinstance(outcome, Reject)]
    return [outcome for outcome in outcomes if not isinstance(outcome, Reject)], rejects


def test_every_record_becomes_a_row_or_a_reject():
    rows, rejects = read(Numbers([*range(700), 3]))
    assert len(rows) == 600
    assert Counter(r.reason for r in rejects) == {"unlucky": 100, "repeats an earlier record": 1}
    assert all(split == split_of(f"pair {int(row['answer']) // 2}") for row, split in rows)
    assert Counter(split for _, split in rows)["train"] == pytest.approx(540, abs=30)


def test_upstream_test_rows_stay_test_rows():
    rows, _ = read(Numbers(range(50), split="test"))
    assert {(split, row["group"][:7]) for row, split in rows} == {("test", "stated:")}


def test_caps_stop_the_reading_whatever_the_workers():
    caps = {"train": 10, "validation": 3, "test": 3}
    rows, rejects = read(Numbers(range(10**9)), caps)
    assert Counter(split for _, split in rows) == caps
    assert read(Numbers(range(10**9)), caps, workers=2) == (rows, rejects)
