import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from zebra_cot.builders.refine.sketch.contests import problem_files, read_problems
from zebra_cot.errors import InputError
from zebra_cot.splits import split_of


def read(path):
    return list(read_problems(path, problem_files(path)))


def contest(**changes):
    solutions = {"language": [2, 3, 3, 3], "solution": ["int main;", "golf", "x" * 99, "plain()"]}
    return {
        "name": "1_A",
        "description": "Add.",
        "cf_rating": 1500,
        "solutions": solutions,
    } | changes


def test_apps_reads_alike_from_its_folders_and_from_the_hub(tmp_path):
    fields = {"difficulty": "competition", "url": "https://example.invalid/7"}
    folder = tmp_path / "APPS" / "test" / "0007"
    folder.mkdir(parents=True)
    (folder / "question.txt").write_bytes(b"\xef\xbb\xbfAdd\r\nthem.\r\n")
    (folder / "metadata.json").write_text(json.dumps(fields))
    (folder / "solutions.json").write_text('["add()"]')
    (folder / "starter_code.py").write_text("def add():\n")
    fields |= {"question": "Add\nthem.", "solutions": '["add()"]', "starter_code": "def add():"}
    (tmp_path / "test.jsonl").write_text(json.dumps(fields))
    for path in (tmp_path / "APPS", folder, tmp_path / "test.jsonl"):
        (problem,) = read(path)
        assert problem.statement == "Add\nthem.\n\nComplete this code:\n```python\ndef add():\n```"
        assert (problem.source, problem.program, problem.language) == ("APPS", "add()", "python")
        assert (problem.split, problem.difficulty, problem.origin) == (
            "test",
            "hard",
            fields["url"],
        )


def test_code_contests_keeps_its_held_out_splits_and_reads_them_first(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("train", "valid", "test"):
        table = pa.Table.from_pylist([contest(description=f"Add {n} {name}.") for n in range(60)])
        pq.write_table(table, tmp_path / "data" / f"{name}-00000-of-00001-9c49eeff30aacaa8.parquet")
    problems = read(tmp_path)
    assert [problem.split for problem in problems[:120]] == ["test"] * 60 + ["validation"] * 60
    assert {(p.split, p.is_split_stated) for p in problems[120:]} == {("train", True)}
    first = problems[0]
    assert (first.source, first.program, first.difficulty) == ("CodeContests", "plain()", "medium")


def test_another_language_serves_where_there_is_no_python(tmp_path):
    solutions = [{"language": "JAVA", "solution": "class A"}, {"language": "CPP", "solution": "A;"}]
    (tmp_path / "a.jsonl").write_text(json.dumps(contest(solutions=solutions, cf_rating=0)))
    (problem,) = read(tmp_path)
    assert (problem.language, problem.program, problem.difficulty) == ("cpp", "A;", None)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"solutions": ""}, "has no accepted solution"),
        ({"solutions": {"language": [3], "solution": []}}, "solutions are in an unknown form"),
        ({"solutions": "[oops"}, "not valid JSON"),
        ({"solutions": ["x" * 9000]}, "has no solution in a known language"),
        ({"description": None}, "has no statement"),
        ({"description": "Compute <image>."}, "statement has lost a picture"),
    ],
)
def test_an_unusable_problem_is_rejected(tmp_path, changes, reason):
    (tmp_path / "a.jsonl").write_text(json.dumps(contest(**changes)))
    assert read(tmp_path)[0].reason.startswith(reason)


def test_other_files_are_refused(tmp_path):
    (tmp_path / "code_contests_test.riegeli").write_text("")
    with pytest.raises(InputError, match=r"CodeContests \(.parquet or .jsonl\)"):
        read(tmp_path)
    (tmp_path / "a.parquet").write_text("damaged")
    with pytest.raises(InputError, match="cut or damaged"):
        read(tmp_path)


def test_problems_that_say_only_train_are_hashed_unless_a_column_holds_some_out(tmp_path):
    def write(split_of_first):
        rows = [contest(description=f"Add {n}.", Split="train") for n in range(60)]
        rows[0]["Split"] = split_of_first
        (tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return read(tmp_path)

    assert all(problem.split == split_of(problem.group) for problem in write("train"))
    assert [problem.split for problem in write("Val")] == ["validation"] + ["train"] * 59


def test_a_cut_file_is_found_before_the_first_problem_is_given(tmp_path):
    (tmp_path / "a.jsonl").write_text((json.dumps(contest()) + "\n") * 2 + '{"description": "A')
    with pytest.raises(InputError, match=r"cut off or broken at a\.jsonl:3"):
        next(read_problems(tmp_path, problem_files(tmp_path)))


def test_a_held_out_copy_comes_first_even_within_a_file(tmp_path):
    lines = (json.dumps(contest(split=split)) for split in ("train", "test"))
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert [problem.split for problem in read(tmp_path)] == ["test", "train"]
