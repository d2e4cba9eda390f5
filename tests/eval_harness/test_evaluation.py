import json

import pytest

from tests.eval_harness.support import (
    asked_number,
    column,
    read_samples,
    scripted,
    toy_row,
    write_dataset,
)
from zebra_cot.errors import InputError
from zebra_cot.eval_harness import evaluate


def test_a_model_of_known_accuracy_is_measured_exactly(dataset, tmp_path):
    results = evaluate(dataset, scripted, out=tmp_path)
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        *("report.html", "results.json", "samples.jsonl", "calls.jsonl"),
        *("tables.md", "accuracy.csv", "levels.csv", "gains.csv"),
    }
    assert json.loads((tmp_path / "results.json").read_text()) == results
    assert list(results["conditions"]) == ["q", "1mt", "2mt", "2mt-text"]
    assert column(results, "accuracy") == [0.2, 0.6, 0.8, 0.4]
    assert column(results, "n") == [10] * 4
    assert column(results, "unparsed") == [1] * 4
    assert column(results, "short_traces") == [0, 0, 2, 2]
    assert results["configs"]["toy"]["tasks"]["count"]["conditions"] == results["conditions"]

    samples = read_samples(tmp_path)
    assert len(samples) == 40
    sample = next(s for s in samples if (s["id"], s["condition"]) == ("toy-count-3", "2mt"))
    assert [sample[key] for key in ("reply", "extracted", "correct", "route", "images_given")] == [
        *("Final Answer: 3", "3", True, "match", 2)
    ]


def test_the_baseline_learns_each_tasks_answer_from_the_train_split(tmp_path):
    def rows(task, answers, start):
        return [toy_row(start + n, task=task, answer=answer) for n, answer in enumerate(answers)]

    test = rows("seen", "1112", 0) + rows("unseen", "5567", 0)
    folder = write_dataset(tmp_path / "data", test=test, train=rows("seen", "221", 10))
    tasks = evaluate(folder, scripted, conditions="q", out=tmp_path)["configs"]["toy"]["tasks"]
    assert [totals["baseline"]["accuracy"] for totals in tasks.values()] == [0.25, 0.5]


def test_a_failed_call_is_never_a_wrong_answer(dataset, tmp_path, capsys):
    def flaky(prompt):
        if prompt.steps or asked_number(prompt) < 3:
            raise RuntimeError("out of\nmemory")
        return None if asked_number(prompt) == 3 else str(asked_number(prompt))

    results = evaluate(dataset, flaky, conditions="q,1mt", out=tmp_path)
    assert column(results, "accuracy") == [1, None]
    assert (column(results, "n"), column(results, "errors")) == ([6, 0], [4, 10])
    failed = read_samples(tmp_path)[0]
    assert (failed["error"], failed["correct"]) == ("RuntimeError: out of memory", None)
    assert "A call failed, and the run continues. RuntimeError" in capsys.readouterr().err


def test_conditions_are_compared_on_the_same_rows(dataset, tmp_path):
    def fails_on_hard_rows(prompt):
        if prompt.steps and asked_number(prompt) > 5:
            raise RuntimeError
        return scripted(prompt)

    results = evaluate(dataset, fails_on_hard_rows, conditions="q,1mt", out=tmp_path)
    assert column(results, "accuracy") == [2 / 6, 1]
    assert [column(results, key) for key in ("n", "errors", "left_out")] == [[6, 6], [0, 4], [4, 0]]


def test_a_gain_is_paired_and_a_scaffold_is_set_against_its_controls(dataset, tmp_path):
    results = evaluate(dataset, scripted, out=tmp_path)
    assert [list(gains) for gains in column(results, "gains")] == [
        [],
        ["q"],
        ["q", "2mt-text"],
        ["q"],
    ]
    gain = results["conditions"]["2mt"]["gains"]["q"]
    assert [gain[key] for key in ("gain", "better", "worse", "p_value")] == [0.6, 6, 0, 2 / 2**6]
    assert gain["unrevealed"]["n"] == 0


def test_a_model_that_only_reads_the_scaffold_gains_nothing_on_unrevealed_rows(tmp_path):
    def row(number):
        state = {"ruled_out": [["C"], ["C", "D"], ["A", "C", "D"]]}
        options = {"answer": "B", "answer_type": "choice", "choices": list("ABCD"), "state": state}
        return toy_row(number, reveal_step=number or None, **options)

    def reader(prompt):
        return "B" if len(prompt.images) >= asked_number(prompt) else "A"

    folder = write_dataset(tmp_path / "data", test=[row(number) for number in range(5)])
    results = evaluate(folder, reader, conditions="q,1mt,2mt,3mt,full-text", out=tmp_path / "run")
    assert column(results, "chance") == [0.25] * 5
    # At 3mt one option is left, whatever reveal_step says.
    assert column(results, "revealed") == [0, 1, 2, 4, 4]
    gains = [results["conditions"][name]["gains"]["q"] for name in ("1mt", "2mt", "3mt")]
    assert [gain["gain"] for gain in gains] == [0.2, 0.4, 0.6]
    keys = ("n", "gain", "reference_chance", "chance")
    assert [[gain["unrevealed"][key] for key in keys] for gain in gains] == [
        [3, 0, 0.25, pytest.approx(1 / 3)],
        [2, 0, 0.25, 0.5],
        [0, None, None, None],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"benchmarks": "mmvp"}, "either a dataset folder or --benchmarks"),
        ({"limit": 0}, "--limit must be 1 or more"),
        ({"preset": "paper", "limit": 3}, "--preset chooses the rows"),
        ({"preset": "paper"}, "chess has 0 of 86.*zebra-cot build chess graph_algorithms"),
        ({"concurrency": 0}, "--concurrency must be from 1 to 256"),
        ({"temperature": float("nan")}, "--temperature must be"),
        ({"retries": -1}, "--retries must be"),
        ({"max_new_tokens": 5}, "--max-new-tokens does not apply to a function"),
        ({"model": "claude:sonnet"}, "anthropic:NAME"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(dataset, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(dataset, **{"model": scripted, **options}, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_papers_preset_asks_512_questions_of_six_subdomains(tmp_path):
    names = ["chess", "graph_algorithms", "visual_jigsaw", "maze", "multi_hop_counting", "tetris"]
    rows = [toy_row(n, name, pictures=0) for name in (*names, "rpm") for n in range(87)]
    folder = write_dataset(tmp_path / "data", test=rows)
    results = evaluate(folder, scripted, preset="paper", conditions="q", out=tmp_path / "run")
    assert (results["rows"], list(results["configs"])) == (512, names)


def test_open_rows_are_asked_but_not_graded(tmp_path):
    rows = [toy_row(0), toy_row(1, answer_type="open"), toy_row(2, "plans", answer_type="open")]
    folder = write_dataset(tmp_path / "data", test=rows)
    results = evaluate(folder, scripted, conditions="q", out=tmp_path / "run")
    assert [column(results, key) for key in ("accuracy", "n", "open")] == [[1], [1], [2]]
    assert column(results["configs"]["plans"], "accuracy") == [None]
    assert all(sample["reply"] for sample in read_samples(tmp_path / "run"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("results.json", '{"accuracy": 1}', "not written by zebra-cot eval"),
        ("results.json", "[", "not written by zebra-cot eval"),
        ("calls.jsonl", "{}", "not written by zebra-cot eval"),
        ("report.html", "mine", "not written by zebra-cot eval"),
        ("results.json", '{"format": "zebra-cot-eval", "format_version": 99}', "Upgrade zebra-cot"),
    ],
)
def test_other_peoples_files_are_left_alone(dataset, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        evaluate(dataset, scripted, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_an_earlier_run_is_replaced_only_by_a_finished_one(dataset, tmp_path):
    def interrupted(prompt):
        if asked_number(prompt) == 3:
            raise KeyboardInterrupt
        return "0"

    evaluate(dataset, scripted, conditions="q", limit=1, out=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        evaluate(dataset, interrupted, conditions="q", out=tmp_path)
    assert len(read_samples(tmp_path)) == 1
    evaluate(dataset, scripted, conditions="q", limit=2, out=tmp_path)
    assert len(read_samples(tmp_path)) == 2
