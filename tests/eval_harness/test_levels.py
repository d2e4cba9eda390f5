"""Choosing and reporting rows by level, and the words control."""

import csv

import pytest

from tests.eval_harness.support import asked_number, label, read_samples, toy_row, write_dataset
from zebra_cot.errors import InputError
from zebra_cot.eval_harness import compare, evaluate, rescore
from zebra_cot.eval_harness.reporting.text import describe
from zebra_cot.io.images import encode_png


@pytest.fixture
def data(tmp_path):
    """Row n has level n // 4. `count` has levels 0 to 3, and `add`, of another config, 0 and 1."""
    words = ["One.", "Two.", "Three."]
    rows = [toy_row(n, level=n // 4, words=words) for n in range(16)]
    rows += [toy_row(n, "other", "add", difficulty=("easy", "medium")[n // 4]) for n in range(8)]
    return write_dataset(tmp_path / "data", test=rows)


def right_below(limit):
    return lambda prompt: f"Final Answer: {min(asked_number(prompt), limit - 1)}"


def by_level(totals, column="q"):
    return {
        level: part["conditions"][column]["accuracy"] for level, part in totals["levels"].items()
    }


def test_results_tables_and_curves_are_by_level(data, tmp_path):
    out = tmp_path / "run"
    results = evaluate(data, right_below(10), out=out, conditions="q")
    assert by_level(results) == {"0": 1, "1": 1, "2": 0.5, "3": 0}
    assert [part["rows"] for part in results["levels"].values()] == [4, 4, 4, 4]
    assert results["tasks_lacking_levels"] == ["add"]
    assert by_level(results["configs"]["other"]["tasks"]["add"]) == {"0": 1, "1": 1}
    assert ["2", "50.0%", "4"] in [line.split() for line in describe(results).splitlines()]
    page = (out / "report.html").read_text()
    assert "q, level 2: 50.0%" in page
    assert '<td class="label">0</td>' in page
    for text in (page, describe(results)):
        assert "have no rows at some level: add." in text
    with (out / "levels.csv").open(encoding="utf-8-sig") as file:
        lines = [line for line in csv.DictReader(file) if line["task"] == "count"]
    assert [float(line["accuracy"]) for line in lines] == [1, 1, 0.5, 0]


def test_a_task_that_stops_early_does_not_bend_the_pooled_curve(tmp_path):
    rows = [toy_row(n, level=n // 2) for n in range(4)]
    rows += [toy_row(n, task="short", level=0) for n in range(4, 8)]
    data = write_dataset(tmp_path / "data", test=rows)
    results = evaluate(data, right_below(4), out=tmp_path / "run", conditions="q")
    assert by_level(results) == by_level(results["configs"]["toy"]) == {"0": 1, "1": 1}


def test_levels_and_tasks_choose_rows_before_the_limit(data, tmp_path):
    results = evaluate(data, right_below(10), out=tmp_path, conditions="q", levels="2-5", limit=7)
    assert (list(results["configs"]), results["rows"]) == (["toy"], 7)
    assert {sample["level"] for sample in read_samples(tmp_path)} == {2, 3}
    assert rescore(tmp_path)["levels"] == results["levels"]
    results = evaluate(data, right_below(10), out=tmp_path, conditions="q", tasks="add", levels=1)
    assert (list(results["configs"]), results["rows"]) == (["other"], 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": "4-8"}, "The levels there are: 0-3"),
        ({"levels": 3, "configs": "toy,other"}, "No test row of other .* are: 0-1"),
        ({"tasks": "cont"}, "Did you mean 'count'"),
        ({"conditions": "1mt-words"}, "other-add-0 has no words"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused_before_any_call(data, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(data, lambda _: pytest.fail("called"), out=tmp_path / "run", **options)


def test_a_comparison_has_a_curve_for_each_run(data, tmp_path):
    for limit in (6, 16):
        evaluate(data, right_below(limit), out=tmp_path / str(limit), conditions="q", tasks="count")
    results = compare([tmp_path / "6", tmp_path / "16"], out=tmp_path / "both")
    assert by_level(results, "6 · q") == {"0": 1, "1": 0.5, "2": 0, "3": 0}
    assert results["levels"]["1"]["conditions"]["16 · q"]["gains"]["6 · q"]["gain"] == 0.5
    assert "16 · q, level 3: 100.0%" in (tmp_path / "both" / "report.html").read_text()


def test_words_replace_the_pictures_of_the_scaffold(data, tmp_path):
    seen = []

    def model(prompt):
        seen.append(prompt.steps)
        return "Final Answer: 0"

    conditions = "2mt-words,full-words,2mt"
    results = evaluate(data, model, out=tmp_path, conditions=conditions, configs="toy", limit=1)
    assert seen[0] == ("Step 1.", "One.", "Step 2.", "Two.")
    assert seen[1] == (*seen[0], "Step 3.", "Three.", "Closing thought.")
    assert list(results["conditions"]["2mt"]["gains"]) == ["2mt-words"]


def test_swapped_pictures_come_from_the_same_level(data, tmp_path):
    pairs = []

    def model(prompt):
        pairs.append((asked_number(prompt), label(encode_png(prompt.images[0]))[0]))
        return "Final Answer: 0"

    evaluate(data, model, out=tmp_path, conditions="1mt-swapped", configs="toy")
    assert [own != other and own // 4 == other // 4 for own, other in pairs] == [True] * 16
