import json
import re
from itertools import pairwise
from random import Random

import pytest

from tests.builders.games.arc_agi.checkers import array
from tests.builders.games.arc_agi.support import (
    NAMES,
    check_changes,
    extent,
    is_true,
    overview_clauses,
)
from tests.builders.games.arc_agi.test_traces import replay, rows_in
from zebra_cot import Trace, score
from zebra_cot.builders import Recipe, Style, build
from zebra_cot.builders.building.source_rows import source_rows
from zebra_cot.builders.games.arc_agi.source import ArcSource
from zebra_cot.errors import InputError
from zebra_cot.io.rejects import Reject

LISTED_EVALUATION_ID = "00576224"


def mirrored(colour, blank_rows=0):
    grids = [[[colour, 0, 0], [0, n, 9], *[[0, 0, 0]] * blank_rows] for n in range(1, 4)]
    pairs = [{"input": grid, "output": [row[::-1] for row in grid]} for grid in grids]
    return {"train": pairs[:2], "test": pairs[2:]}


def write(folder, files):
    for name, task in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(task if isinstance(task, str) else json.dumps(task))
    return folder


def read(path, size=64):
    outcomes = list(source_rows(ArcSource(), path, Recipe(image_size=size), None, 1))
    rejects = [outcome for outcome in outcomes if isinstance(outcome, Reject)]
    return [outcome for outcome in outcomes if outcome not in rejects], rejects


def splits(path):
    """By file. None leaves the split to the hash."""
    return {r.where: getattr(r, "split", "rejected") for r in ArcSource().records(path)}


def check_comparison(state, thoughts):
    pairs = [(array(pair["input"]), array(pair["output"])) for pair in state["train"]]
    assert all(is_true(c, *pair) for c in overview_clauses(" ".join(thoughts)) for pair in pairs)
    for intent, finding in pairwise(thoughts):
        if match := re.search(r"In example (\d+) [^.]+\.$", intent):
            before, after = pairs[int(match[1]) - 1]
        elif intent.endswith("that change."):
            before, after = array(state["test"]), array(state["output"])
        else:
            continue
        finding = finding.partition(". ")[0]
        if before.tolist() == after.tolist():
            assert finding == "Nothing changes"
        elif before.shape == after.shape:
            assert finding.startswith(f"Within {extent(before != after)}, ")
            assert check_changes(finding, before, after)
        elif match := re.match(r"The (\w+) appears unchanged in (.+) of", finding):
            part, whole = (after, before) if match[1] == "output" else (before, after)
            spans = [re.findall(r"\d+", span) for span in match[2].split(" and ")]
            window = tuple(slice(int(span[0]) - 1, int(span[-1])) for span in spans)
            assert whole[window].tolist() == part.tolist()
        else:
            claims = re.findall(r"(\w+) from (\d+) to (\d+)", finding)
            assert claims or finding.startswith("Every colour but black")
            for name, *totals in claims:
                assert [str((g == NAMES.index(name)).sum()) for g in (before, after)] == totals


def check_row(row):
    state, trace = json.loads(row["state"]), Trace.from_row(row)
    if row["task"] == "arc_real_solved":
        replay(state, trace.thoughts, [step["words"] for step in json.loads(row["steps"])])
    else:
        check_comparison(state, trace.thoughts)
        assert rows_in(json.loads(row["steps"])[-1]["words"]).tolist() == json.loads(row["answer"])
    assert score(trace.text, row).correct is True


def test_a_task_that_a_rule_explains_gets_that_rule(tmp_path):
    [(row, _)], rejects = read(write(tmp_path, {"a.json": mirrored(5)}))
    assert (row["task"], row["answer"]) == ("arc_real_solved", "[[0, 0, 5], [9, 3, 0]]")
    assert (row["source"], row["license"], rejects) == ("ARC-AGI", "Apache-2.0", [])
    check_row(row)


def test_a_rule_that_misses_the_test_output_is_never_stated(tmp_path):
    task = mirrored(5)
    task["test"][0]["output"] = [[7, 7, 7], [0, 3, 9]]
    [(row, _)], _ = read(write(tmp_path, {"a.json": task}))
    assert (row["task"], row["answer"]) == ("arc_real_compared", "[[7, 7, 7], [0, 3, 9]]")
    assert "flip" not in Trace.from_row(row).text
    assert row["reveal_step"] == 3
    check_row(row)


def test_each_answered_test_input_is_a_row_of_one_group(tmp_path):
    task = mirrored(5)
    task["test"] += [mirrored(6)["test"][0], {"input": [[1]]}]
    rows, [reject] = read(write(tmp_path, {"a.json": task}))
    assert len(rows) == 2
    assert len({(row["group"], split) for row, split in rows}) == 1
    assert reject.reason == "test input has no output"


def test_evaluation_tasks_never_enter_train(tmp_path):
    shares_an_example = {**mirrored(4, 2), "train": mirrored(1)["train"][:1]}
    files = {
        "one/Evaluation/aaaaaaaa.json": mirrored(1),
        "evaluation/two/training/bbbbbbbb.json": mirrored(2, 1),
        f"a/training/{LISTED_EVALUATION_ID}.json": mirrored(3, 3),
        "a/training/overlap.json": shares_an_example,
        "a/training/renamed.json": mirrored(1),
        "a/training/AAAAAAAA.json": mirrored(5),
    }
    expected = ["test", "train", "test", "test", "rejected", "rejected"]
    assert splits(write(tmp_path, files)) == dict(zip(files, expected, strict=True))


def disguised(task):
    def grid(rows):
        return [[value and value % 9 + 1 for value in column] for column in zip(*rows, strict=True)]

    return {
        part: [{key: grid(rows) for key, rows in pair.items()} for pair in pairs]
        for part, pairs in task.items()
    }


def test_a_turned_and_recoloured_copy_follows_its_original(tmp_path):
    files = {
        "evaluation/a.json": mirrored(1),
        "training/b.json": disguised(mirrored(1)),
        "c.json": mirrored(1, 1),
        "d.json": disguised(mirrored(1, 1)),
    }
    a, b, c, d = ArcSource().records(write(tmp_path, files))
    assert (a.group, a.split) == (b.group, "test") == (b.group, b.split)
    assert c.group == d.group != a.group


def test_a_folder_named_for_a_split_is_kept_however_it_is_spelled(tmp_path):
    stated = {"Test": "test", "testing": "test", "val": "validation", "DEV": "validation"}
    stated |= {"train": "train", "mine": None}
    files = {f"{name}/a.json": mirrored(1, number) for number, name in enumerate(stated)}
    source = write(tmp_path / "test" / "tasks", files)
    assert splits(source) == {f"{name}/a.json": split for name, split in stated.items()}


@pytest.mark.parametrize("name", ["train_1.json", "training_style/a.json", "val_1.json"])
def test_a_name_inside_the_evaluation_folder_does_not_move_a_task_out_of_test(tmp_path, name):
    write(tmp_path, {f"evaluation/{name}": mirrored(1)})
    for source in (tmp_path, tmp_path / "evaluation", tmp_path / "evaluation" / name):
        assert list(splits(source).values()) == ["test"]


def test_a_source_inside_a_held_out_folder_is_held_out(tmp_path):
    write(tmp_path, {"test/hard/train_1.json": mirrored(1), "train/hard/a.json": mirrored(2)})
    assert splits(tmp_path / "test/hard") == {"train_1.json": "test"}


def test_a_single_evaluation_file_is_held_out(tmp_path):
    write(tmp_path, {"evaluation/mine.json": mirrored(1)})
    assert splits(tmp_path / "evaluation/mine.json") == {"mine.json": "test"}


def with_input(grid):
    return {**mirrored(1), "test": [{"input": grid, "output": [[1]]}]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"train": [', "not valid JSON"),
        ("[" * 100_000, "nested deeper"),
        (" " * 10_000_001, "file too large"),
        ([mirrored(1)], "not a JSON object"),
        ({"train": [], "test": mirrored(1)["test"]}, "bad field: train: .* at least 1"),
        ({**mirrored(1), "train": mirrored(1)["train"] * 11}, "bad field: train: .* at most 20"),
        (with_input([[1, 2], [3]]), "bad field: test.0.input: .* same length"),
        (with_input([[10]]), "bad field: test.0.input.0.0"),
        (with_input([[1.5]]), "bad field: test.0.input.0.0"),
        (with_input([[True]]), "bad field: test.0.input.0.0"),
        (with_input([["1"]]), "bad field: test.0.input.0.0"),
        (with_input([[]]), "bad field: test.0.input.0: .* at least 1"),
        (with_input([[1] * 31]), "bad field: test.0.input.0: .* at most 30"),
        (with_input([[1] * 30]), "grid is too large for --image-size"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_counted_and_the_rest_are_read(tmp_path, content, message):
    rows, [reject] = read(write(tmp_path, {"bad.json": content, "good.json": mirrored(2)}), 24)
    assert (len(rows), reject.where) == (1, "bad.json")
    assert re.match(message, f"{reject.reason}: {reject.detail}")


def test_files_as_windows_and_macos_leave_them(tmp_path):
    text = json.dumps(mirrored(1), indent=1)
    (tmp_path / "a.JSON").write_text(text, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "._a.JSON").write_bytes(b"\0\5\26\7")
    [(row, _)], rejects = read(tmp_path)
    assert (row["answer"], rejects) == ("[[0, 0, 1], [9, 3, 0]]", [])


def test_a_folder_without_tasks_names_what_is_expected(tmp_path):
    with pytest.raises(InputError, match="takes an ARC-AGI task"):
        build("arc_agi", tmp_path / "out", source=tmp_path, workers=1)


def test_the_largest_grids_each_get_a_picture(tmp_path):
    rng = Random(0)
    grids = [[rng.choices(range(10), k=30) for _ in range(30)] for _ in range(4)]
    pairs = [{"input": grids[n], "output": grids[n + 1]} for n in (0, 2)]
    [record] = ArcSource().records(
        write(tmp_path, {"a.json": {"train": pairs[:1], "test": pairs[1:]}})
    )
    [example] = ArcSource().examples(record, rng, Style())
    assert len(example.explanation.question) == 4


def test_large_examples_are_all_tried_over_several_pictures(tmp_path):
    [(row, _)], _ = read(write(tmp_path, {"a.json": mirrored(5, 18)}), 512)
    assert (row["task"], len(json.loads(row["steps"]))) == ("arc_real_solved", 3)
    check_row(row)


def test_the_real_samples(samples):
    folder = samples / "sources/arc_agi"
    rows, rejects = read(folder)
    assert (len(rows), rejects) == (15, [])
    assert {row["task"] for row, _ in rows} == {"arc_real_solved", "arc_real_compared"}
    for row, split in rows:
        check_row(row)
        [file] = folder.rglob(f"{json.loads(row['state'])['id']}.json")
        assert row["answer"] in [str(t["output"]) for t in json.loads(file.read_text())["test"]]
        assert split == {"training": "train", "evaluation": "test"}[file.parent.name]
