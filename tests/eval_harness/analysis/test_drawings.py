import csv
import json
import shutil
from random import Random

import pytest

from tests.eval_harness.support import read_samples, write_dataset
from tests.support import plain_row
from zebra_cot import Trace
from zebra_cot.builders import Recipe
from zebra_cot.builders.row_generator import RowGenerator
from zebra_cot.eval_harness import compare, evaluate, rescore
from zebra_cot.eval_harness.analysis.statistics import (
    clustered_difference,
    clustered_interval,
    wilson_interval,
)
from zebra_cot.eval_harness.reporting.text import describe


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Six mazes of four pictures each, drawn by a perfect model and by a flawed one."""
    folder = tmp_path_factory.mktemp("drawings")
    recipe = Recipe(image_size=24, tasks="valid_route", levels=0, parameters={"stride": 8})
    rows = [r for r in RowGenerator("maze", recipe).rows("test", range(48)) if r["answer"] == "D"][
        :6
    ]
    traces = [Trace.from_row(row) for row in rows]
    data = write_dataset(folder / "data", test=rows)

    def perfect(prompt):
        trace = next(trace for trace in traces if trace.question == prompt.question)
        return Trace((), trace.images[len(prompt.thoughts) :], trace.answer)

    def flawed(prompt):
        """Draws nothing on two rows, and on two more ends with a copy of the problem."""
        number, reply = [t.question for t in traces].index(prompt.question), perfect(prompt)
        steps = [[], [*reply.steps[:-1], *prompt.problem_images], reply.steps][number // 2]
        return Trace((), steps, reply.answer)

    for model in (perfect, flawed):
        evaluate(data, model, conditions="q,2mt,2mt-text", out=folder / model.__name__)
    return folder


def totals(run, key="drawings"):
    results = json.loads((run / "results.json").read_text())
    return {name: total[key] for name, total in results["conditions"].items()}


def test_drawings_are_counted_apart_from_answers(runs):
    found = totals(runs / "flawed")
    low, high = found["q"].pop("interval")
    assert found["q"] == {
        "accuracy": 14 / 16,
        "n": 16,
        "legal": 14,
        "matches_gold": 14,
        "unscored": 0,
        "rows": 6,
        "rows_without_drawing": 2,
        "rows_all_legal": 2,
    }
    assert low < 14 / 16 < high
    assert [found["2mt"][key] for key in ("n", "legal", "matches_gold")] == [8, 6, 6]
    assert [found["2mt-text"][key] for key in ("accuracy", "rows", "unscored")] == [None, 0, 8]


def test_scores_count_the_pictures_drawn_and_progress_those_due(runs):
    found = totals(runs / "flawed", "drawing_scores")
    low, high = found["q"].pop("interval")
    assert found["q"] == {"mean": 14 / 16, "progress": 14 / 24, "n": 16, "due": 24, "rows": 6}
    assert low < 14 / 16 < high
    assert [found["2mt"][key] for key in ("mean", "progress", "due")] == [6 / 8, 6 / 12, 12]
    assert [found["2mt-text"][key] for key in ("mean", "rows")] == [None, 0]


def test_drawings_are_scored_where_no_reader_judges_them(tmp_path):
    row = plain_row("a", "chemistry")
    data, true = write_dataset(tmp_path / "data", test=[row]), Trace.from_row(row)
    reply = Trace((), [*true.images, *true.images], "4")
    results = evaluate(data, lambda _: reply, conditions="q", out=tmp_path / "run")
    (sample,) = read_samples(tmp_path / "run")
    assert (sample["drawings"], sample["drawing_scores"], sample["images_due"]) == (None, [1, 0], 1)
    assert "drawing score" in describe(results)
    assert "legal" not in describe(results)


def test_every_file_of_the_run_has_them(runs):
    run = runs / "flawed"
    verdicts = [v for sample in read_samples(run) for v in sample["drawings"] or ()]
    assert {v["reason"] for v in verdicts} == {"", "It only copies the problem."}
    assert "| q | 87.5% |" in (run / "tables.md").read_text().partition("## Drawings")[2]
    with (run / "accuracy.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert first["drawings_accuracy"] == first["drawing_scores_mean"] == "0.875"
    assert "| 58.3% |" in (run / "tables.md").read_text().partition("## Drawing scores")[2]
    page = (run / "report.html").read_text()
    assert (page.count("✓ legal"), page.count("✗ not legal")) == (20, 4)
    assert (page.count("score 100%"), page.count("score 0%")) == (20, 4)


def test_a_comparison_sets_drawings_against_the_first_run(runs):
    results = compare([runs / "flawed", runs / "perfect"], out=runs / "both")
    gains = results["conditions"]["perfect · q"]["gains"]["flawed · q"]
    for gain in (gains["drawings"], gains["drawing_scores"]):
        assert gain["gain"] == 2 / 16
        assert gain["interval"][0] < 0 < gain["interval"][1]
    assert "+12.5" in describe(results)


def test_rescoring_judges_the_saved_drawings_again(runs, tmp_path):
    run = shutil.copytree(runs / "flawed", tmp_path / "run")
    unjudged = [{**sample, "drawings": None} for sample in read_samples(run)]
    for sample in unjudged:
        del sample["drawing_scores"], sample["images_due"]  # as 0.1.0 stored it
    (run / "samples.jsonl").write_text("\n".join(map(json.dumps, unjudged)))
    mixed = compare([run, runs / "perfect"], out=tmp_path / "both")["conditions"]
    assert [mixed[f"{name} · q"]["drawing_scores"]["mean"] for name in ("run", "perfect")] == [
        None,
        1,
    ]
    rescore(run)
    assert read_samples(run) == read_samples(runs / "flawed")


def test_rows_that_fail_whole_count_as_one_trial_each():
    low, high = clustered_interval([(10, 10)] * 150 + [(0, 10)] * 50)
    assert (low, high) == pytest.approx(wilson_interval(150, 200), abs=0.002)
    assert clustered_interval([(10, 10)] * 20 + [(0, 0)]) == wilson_interval(20, 20)
    assert clustered_interval([(3, 4)])[0] < 0.2


def test_the_intervals_cover_the_truth_where_independent_ones_do_not():
    rng, covered = Random(0), {"clustered": 0, "independent": 0, "difference": 0}
    for _ in range(400):
        ease = [rng.betavariate(0.8, 0.2) for _ in range(40)]
        ours, theirs = (
            [(sum(rng.random() < p * skill for _ in range(8)), 8) for p in ease]
            for skill in (1, 0.75)
        )
        for name, truth, (low, high) in [
            ("clustered", 0.8, clustered_interval(ours)),
            ("independent", 0.8, wilson_interval(sum(hits for hits, _ in ours), 320)),
            ("difference", 0.2, clustered_difference(ours, theirs)[1]),
        ]:
            covered[name] += (low <= truth <= high) / 400
    assert 0.92 < covered["clustered"] < 0.99
    assert 0.92 < covered["difference"] < 0.99
    assert covered["independent"] < 0.75
