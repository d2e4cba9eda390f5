"""The miniature's problems, views, scores and report, with no model trained."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.miniature import nearer_mark, problems
from benchmarks.miniature.models import mixed_rows, score_run
from benchmarks.miniature.report import ExampleTrace, write_report
from benchmarks.miniature.stages import Stages
from zebra_cot import Trace, score_drawings
from zebra_cot.builders import registry
from zebra_cot.builders.generation import sample_problem
from zebra_cot.eval_harness import evaluate

# Importing the tasks registered them, and other tests count the tasks there are.
TASKS = {task.name: registry._tasks.pop(task.name) for task in problems.TASKS.values()}
CONFIGS = list(problems.TASKS)


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    return Stages(tmp_path_factory.mktemp("miniature"))


@pytest.fixture(scope="module")
def data(stages):
    registry._tasks.update(TASKS)
    try:
        return stages.run("data", problems.build_problems, rows=10, difficulty="easy", code=None)
    finally:
        for name in TASKS:
            del registry._tasks[name]


def states(name, count):
    return [sample_problem(TASKS[name], 0, "train", 0, index) for index in range(count)]


def test_only_a_search_tells_the_two_marks_apart():
    answers = Counter()
    for state in states("nearer_mark", 100):
        grid, marks = state["grid"], {name: tuple(at) for name, at in state["marks"].items()}
        cells = {(r, c) for r in range(5) for c in range(5) if grid[r][c] != "#"}
        (start,) = reached = {(r, c) for r, c in cells if grid[r][c] == "S"}
        waves = 0
        while not (met := [name for name in marks if marks[name] in reached]):
            near = {
                (r + i, c + j) for r, c in reached for i, j in ((0, 1), (1, 0), (0, -1), (-1, 0))
            }
            reached, waves = reached | near & cells, waves + 1
        answer = TASKS["nearer_mark"].answer(state)
        assert [{"B": "purple", "C": "cyan"}[name] for name in met] == [answer]
        first, second = (sorted((abs(r - start[0]), abs(c - start[1]))) for r, c in marks.values())
        assert first == second
        assert sum(first) < waves
        maze = nearer_mark.Maze.from_state(state)
        assert len({str(nearer_mark.measures(maze, mark)) for mark in marks.values()}) == 1
        answers[answer] += 1
    assert min(answers.values()) > 35


def test_neither_the_first_arrow_nor_any_count_points_to_the_exit():
    pairs = Counter()
    for state in states("follow_arrows", 160):
        grid, row, column = state["grid"], 2, 2
        while 0 <= row < 5 and 0 <= column < 5:
            arrow = grid[row][column]
            row += (arrow == "D") - (arrow == "U")
            column += (arrow == "R") - (arrow == "L")
        assert TASKS["follow_arrows"].answer(state)[0] == arrow.lower()
        assert Counter("".join(grid)) - Counter(grid[2][2]) == dict.fromkeys("URDL", 6)
        sides = grid[0], [line[4] for line in grid], grid[4], [line[0] for line in grid]
        assert [side.count(out) for side, out in zip(sides, "URDL", strict=True)] == [2] * 4
        pairs[grid[2][2], arrow] += 1
    assert len(pairs) == 16
    assert max(pairs.values()) < 20


def test_a_shortcut_that_works_is_found_out(data):
    rows = list(problems.load_rows(data, "competitive_programming", "test"))
    rigged = [{**row, "answer": json.loads(row["state"])["grid"][2][2]} for row in rows]
    scores = problems.score_shortcuts(rigged, rigged)
    assert scores["the first arrow"]["right"] == 20
    assert scores["nothing: the commonest answer"]["right"] < 12


def test_the_views_differ_only_in_the_reasoning(data):
    views = ("interleaved", "text_only", "answers_only")
    datasets = [mixed_rows(data, CONFIGS, "train", view, 4) for view in views]
    assert list(datasets[0]["config"]) == CONFIGS * 2
    for rows in zip(*datasets, strict=True):
        whole, text, answer = map(Trace.from_row, rows)
        assert len(whole.images) >= 4
        assert text == Trace(whole.question, whole.thoughts, whole.answer)
        assert answer == replace(whole, steps=())


@pytest.mark.parametrize("config", CONFIGS)
def test_the_reader_takes_the_true_pictures_and_no_others(data, config):
    row, other = problems.load_rows(data, config, "test").take(2)
    pictures = Trace.from_row(row).images
    assert all(one.legal and one.matches_gold for one in score_drawings(pictures, row))
    for wrong in (pictures[1], Trace.from_row(other).images[0], row["images"][0]):
        assert not score_drawings([wrong], row)[0].legal


def scores_of(data, folder, spoil):
    rows = problems.load_rows(data, "maze", "test")
    truths = {trace.question[0].tobytes(): trace for trace in map(Trace.from_row, rows)}

    def model(prompt):
        return spoil(truths[prompt.question[0].tobytes()])

    evaluate(data.folder / "rows", model, out=folder, configs="maze", conditions="q")
    return score_run(folder, data), sum(len(trace.images) for trace in truths.values())


@pytest.mark.parametrize(
    ("spoil", "drawings", "choices"),
    [
        (lambda trace: trace, (0, 0), (20, 20)),
        (lambda trace: replace(trace, steps=trace.steps[:-3]), (-20, 0), (-20, 0)),
        (lambda trace: replace(trace, steps=trace.steps + trace.steps[1:2]), (0, 20), (0, 40)),
    ],
    ids=["true", "one missing", "one extra"],
)
def test_missing_and_extra_drawings_count_against_the_model(
    data, tmp_path, spoil, drawings, choices
):
    scores, due = scores_of(data, tmp_path, spoil)
    found = scores["maze"]["q"]
    assert found["answers"]["right"] == 20
    assert (found["drawings"]["right"] - due, found["drawings"]["of"] - due) == drawings
    assert (found["choices"]["right"] - due, found["choices"]["of"] - due) == choices


def test_a_stage_is_repeated_only_if_it_failed_or_its_inputs_changed(tmp_path):
    calls = []

    def work(folder, size, after=None):
        calls.append(size)
        return 1 / size

    for size in (1, 1, 2):
        stages = Stages(tmp_path)
        first = stages.run("first", work, size=size)
        assert stages.run("second", work, size=10, after=first).result == 0.1
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            stages.run("third", work, size=0)
    assert calls == [1, 10, 2, 10, 0, 0]


def test_the_report_shows_scores_curves_and_traces(data, stages, tmp_path):
    scores, _ = scores_of(data, tmp_path / "run", lambda trace: replace(trace, answer="cyan"))
    curve = [{"step": 5 * n, "text_loss": 1, "eval_text_loss": 1 - n / 2} for n in (1, 2)]
    training = {"learning_rate": 1, "rows": 9, "passes": 1, "training_seconds": 3, "curve": curve}
    runs = {part: {"scores": scores, "folder": "run"} for part in ("test", "longer", "scaffolds")}
    results = {
        "shortcuts": stages.run("shortcuts", problems.shortcuts, data=data).result,
        "studies": {"stand-in": {"arms": {"all": {"tuning": {}, "training": training, **runs}}}},
        "cpu_seconds": {"one": 1000, "two": 234},
    }
    rows = problems.load_rows(data, "maze", "test")
    truth = Trace.from_row(rows[0])
    write_report(tmp_path, results, [ExampleTrace("stand-in", truth, replace(truth, answer="<b>"))])
    page, tables = ((tmp_path / name).read_text() for name in ("report.html", "tables.md"))
    assert f"| stand-in | all | {5 * list(rows['answer']).count('cyan'):.1f} (" in tables
    assert "| all | 1,234 |" in tables
    assert page.count("<polyline") == 1
    assert page.count("<img") == 1 + len(truth.images)
    assert "&lt;b&gt;" in page
