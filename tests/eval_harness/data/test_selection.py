import shutil
from collections import Counter

import pytest

from tests.eval_harness.support import toy_row, write_dataset
from zebra_cot.errors import InputError
from zebra_cot.eval_harness.running.plan import EvalPlan

TASKS = {"common": 230, "rare": 2, "usual": 10}
ROWS = [toy_row(n, task=task, pictures=0) for task, count in TASKS.items() for n in range(count)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    other = [toy_row(number, config="other") for number in range(3)]
    small = [toy_row(0, config="small")]
    return write_dataset(tmp_path_factory.mktemp("mixed"), test=ROWS + other, train=small)


def select_rows(folder, configs, split, limit):
    return EvalPlan(str(folder), [], configs, ["q"], split, limit, None, 0).eval_sets()


def chosen(folder, limit):
    (eval_set,), _ = select_rows(folder, ["toy"], "test", limit)
    return [item.row for item in sorted(eval_set.examples(), key=lambda item: item.position)]


def test_a_limit_is_shared_among_tasks_and_a_larger_one_adds_to_it(folder):
    assert Counter(row["task"] for row in chosen(folder, 12)) == {
        "common": 5,
        "rare": 2,
        "usual": 5,
    }
    assert chosen(folder, 12)[:5] == chosen(folder, 5)
    assert sorted(row["id"] for row in chosen(folder, None)) == sorted(row["id"] for row in ROWS)


def test_the_choice_does_not_depend_on_the_order_of_the_file(folder, tmp_path):
    assert chosen(write_dataset(tmp_path, test=ROWS[::-1]), 7) == chosen(folder, 7)


def test_configs_without_the_split_are_left_out_and_named(folder, caplog):
    eval_sets, skipped = select_rows(folder, [], "test", 5)
    assert {eval_set.name: eval_set.size for eval_set in eval_sets} == {
        "other": 3,
        "toy": 5,
    }
    assert skipped == {"small": ["train"]}
    assert "small (has train)" in caplog.text


@pytest.mark.parametrize(
    ("configs", "split", "limit", "message"),
    [
        (["toy", "small"], "test", None, r"no test split in small \(has train\)"),
        ([], "validation", None, "no validation split"),
        (["toys"], "test", None, "Did you mean 'toy'"),
        ([], "dev", None, "Unknown split"),
    ],
)
def test_mistakes_are_named(folder, configs, split, limit, message):
    with pytest.raises(InputError, match=message):
        select_rows(folder, configs, split, limit)


def test_a_damaged_shard_is_named(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    next((copy / "toy").iterdir()).write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"test-00000-of-00001\.parquet is missing or damaged"):
        select_rows(copy, ["toy"], "test", None)


def test_a_row_that_cannot_be_graded_is_found_up_front(tmp_path):
    write_dataset(tmp_path, test=[toy_row(1, answer="many")])
    with pytest.raises(InputError, match="Row toy-count-1: "):
        select_rows(tmp_path, [], "test", None)
