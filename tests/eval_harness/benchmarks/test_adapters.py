import json
import re
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from tests.eval_harness.benchmarks import layouts
from tests.eval_harness.support import column, label, picture, read_samples
from zebra_cot import score
from zebra_cot.errors import InputError
from zebra_cot.eval_harness import compare, evaluate
from zebra_cot.eval_harness.benchmarks.loading import (
    ABSENT,
    benchmark_eval_sets,
    normalise_requests,
)
from zebra_cot.eval_harness.benchmarks.registry import BENCHMARKS


@pytest.fixture
def written(tmp_path):
    def written(name):
        getattr(layouts, name)(tmp_path / name)
        return tmp_path / name

    return written


def load(folder, limit=None):
    (eval_set,) = benchmark_eval_sets([f"{folder.name}={folder}"], limit)
    return eval_set


def prompts(folder):
    return [list(map(label, item.solution.question)) for item in load(folder).examples()]


# For each question in turn: replies that are right, and replies that are wrong.
VERDICTS = {
    "mathvision": [
        (["D", r"\boxed{D}"], ["A"]),
        (["C", r"\boxed{\frac{13}{2}}"], ["4"]),
        (["(A)"], ["none"]),
        (["The answer is option C."], ["B"]),
        (["(3, -1)"], ["(-1, 3)"]),
        (["0.67", "4/6"], ["0.66"]),
        (["12.001", "twelve"], ["12.01"]),
    ],
    "mathvista": [
        (["B", "Final Answer: 9"], ["A", "nonsense"]),
        (["Final Answer: C"], ["Final Answer: A"]),
        (["A", "C"], ["B"]),
        (["1.24", "1.2 kg"], ["1.26"]),
        (["40.0"], ["4"]),
        (["2010, 2015"], ["[2015, 2010]"]),
    ],
    "visulogic": [(["<answer>Final Answer: B</answer>"], ["Answer: A"]), (["D"], ["E"])],
    "emma": [(["CCO"], ["COC"]), (["A"], ["Neither"]), (["1.414", "√2"], ["1.4"])],
    "mmvp": [(["(a)", "It is wide open."], ["B"]), (["Shut"], ["A"])] * 3,
    "blink": [(["Answer: C", "2"], ["Answer: A", "3"])] * 3 + [(["The third image."], ["A"])],
    "vstar": [(["blue", "(C)"], ["red"]), (["left"], ["right"])],
}


@pytest.mark.parametrize("name", BENCHMARKS)
def test_replies_get_their_verdicts(name, written):
    items = load(written(name)).examples()
    for item, (right, wrong) in zip(items, VERDICTS[name], strict=True):
        assert [reply for reply in right + wrong if score(reply, item.row).correct] == right


@pytest.mark.parametrize(
    ("name", "place", "expected"),
    [
        ("mathvision", 0, [(0, 0), "Which piece fits?"]),
        (
            "mathvision",
            2,
            [
                (2, 0),
                "Which mirrors (figure 1)?\nA: (figure 2)\nB: (figure 3)\nC: none\nD: both\nE: all",
            ],
        ),
        ("mathvista", 1, [(1, 0), "Hint: be brief.\nQuestion 1"]),
        ("visulogic", 0, [(0, 0), "What comes next?"]),
        ("emma", 0, [(0, 1), "Its SMILES?"]),
        ("emma", 1, ["See", (1, 3), "Which plot?\nA:", (1, 5), "B:", (1, 2), "C: Neither"]),
        ("mmvp", 1, [(2, 0), "Open, or shut?\nA: Wide open\nB: Shut"]),
        ("blink", 3, [(3, 1), (3, 2), (3, 3), "Pick."]),
        ("vstar", 1, [(1, 0), "Which side?\n(A) right\n(B) left"]),
    ],
)
def test_a_prompt_holds_exactly_this(name, place, expected, written):
    assert prompts(written(name))[place] == expected


def test_each_benchmark_is_aggregated_in_its_own_way(written, tmp_path):
    def model(prompt):
        number = prompt.problem_images[0].getpixel((0, 0))[0]
        if "shut" in prompt.question[-1]:
            return "A" if number > 2 else "BA"[number % 2]
        return "C"

    requests = [f"{name}={written(name)}" for name in ("mmvp", "blink", "vstar")]
    results = evaluate(None, model, benchmarks=requests, out=tmp_path / "run")
    totals = {name: config["conditions"]["q"] for name, config in results["configs"].items()}
    figures = {
        name: [total["accuracy"], *(total["official"][key] for key in ("score", "n", "chance"))]
        for name, total in totals.items()
    }
    assert figures == {
        "mmvp": [4 / 6, 1 / 3, 3, 0.25],
        "blink": [0.75, 0.5, 2, 0.375],
        "vstar": [0.5, 0.5, 2, 0.375],
    }
    assert "pairs with both right | 33.3%" in (tmp_path / "run" / "tables.md").read_text()
    for name in ("tables.md", "report.html"):
        assert f"Left out of mmvp: 294 {ABSENT}." in (tmp_path / "run" / name).read_text()
    assert "6 of 300" in (tmp_path / "run" / "report.html").read_text()

    evaluate(None, lambda _: "A", benchmarks=requests[:1], out=tmp_path / "lazy")
    both = compare([tmp_path / "lazy", tmp_path / "run"], out=tmp_path / "both")
    assert f"Left out of mmvp: 294 {ABSENT}." in (tmp_path / "both" / "tables.md").read_text()
    assert [official["score"] for official in column(both["configs"]["mmvp"], "official")] == [
        0,
        1 / 3,
    ]


def test_a_limit_keeps_pairs_whole(written, tmp_path):
    evaluate(None, lambda _: "A", benchmarks=f"mmvp={written('mmvp')}", limit=3, out=tmp_path)
    groups = [sample["group"] for sample in read_samples(tmp_path)]
    assert (len(groups), len(set(groups))) == (4, 2)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\r\n", "\r"),
        lambda text: (
            "MMVP questions\n\n" + text.replace("Correct Answer", "CORRECT ANSWER") + "\n,,,"
        ),
        lambda text: re.sub(",(?! )", ";", text).replace('"', ""),
    ],
)
def test_a_csv_may_have_been_through_a_spreadsheet(resave, written):
    folder = written("mmvp")
    before, path = load(folder).source, folder / "Questions.csv"
    path.write_bytes(resave(path.read_bytes().decode()).encode())
    assert load(folder).source == before


def test_a_misshapen_csv_row_is_counted_and_another_encoding_is_refused(written):
    path = written("mmvp") / "Questions.csv"
    whole = path.read_bytes() + b"\n"
    path.write_bytes(whole + b'7,Up, or down?,(a) Up (b) Down,(a)\n8,"Up" or not?,,(b)\n')
    assert load(path.parent).source["rejected"]["with an empty or misshapen field"] == 2
    path.write_bytes(whole + b"7,Caf\xe9?,(a) Yes (b) No,(a)\n")
    with pytest.raises(InputError, match="not UTF-8"):
        load(path.parent)


def test_faulty_questions_are_counted_by_reason_and_the_rest_go_on(written, tmp_path, caplog):
    folder = written("vstar")
    good = json.loads((folder / "test_questions.jsonl").read_text().splitlines()[0])
    (tmp_path / "private.png").write_bytes(picture(9, 9))
    changes = [
        {"image": "../private.png"},
        {"image": str(tmp_path / "private.png")},
        {"image": "gone.jpg"},
        {"image": "direct_attributes/sa_0.json"},
        {"label": "E"},
        {"text": None},
        {},
    ]
    layouts.write(folder / "test_questions.jsonl", [good, *(good | change for change in changes)])
    assert load(folder).source["rejected"] == {
        "whose picture lies outside the folder": 2,
        "whose picture is missing": 1,
        "whose picture cannot be read": 1,
        "whose answer is none of the options": 1,
        "with an empty or misshapen field": 1,
        "with a repeated id": 1,
        ABSENT: 183,
    }
    assert "1 usable questions here, and 191 as published" in caplog.text


@pytest.mark.parametrize(
    ("name", "pattern", "dropped"),
    [
        ("mathvision", "data/testmini*", "decoded_image"),
        ("mathvista", "data/testmini*", "query"),
        ("emma", "Math/*", "image_5"),
        ("blink", "Jigsaw/val*", "prompt"),
        ("visulogic", "data.jsonl", "image_path"),
        ("vstar", "*.jsonl", "label"),
        ("mmvp", "*.csv", "Options"),
    ],
)
def test_a_missing_column_or_file_is_named(name, pattern, dropped, written):
    folder = written(name)
    (path,) = folder.glob(pattern)
    if path.suffix == ".parquet":
        pq.write_table(pq.read_table(path).drop_columns(dropped), path)
    else:
        path.write_text(path.read_text().replace(dropped, "other"))
    with pytest.raises(InputError, match=f"lacks the column '{dropped.lower()}'"):
        load(folder)
    empty = folder / "empty" / name
    empty.mkdir(parents=True)
    with pytest.raises(InputError, match=r"has no .* Give a copy of the Hub repository"):
        load(empty)


def test_requests_are_spelled_freely(tmp_path):
    assert normalise_requests(["V*,Math-Vision", "emma@v1"]) == ["vstar", "mathvision", "emma@v1"]
    every = normalise_requests([f"mmvp={tmp_path}/my copy, new", "all"])
    assert (len(every), every[4]) == (7, f"mmvp={tmp_path}/my copy, new")
    with pytest.raises(InputError, match="Did you mean 'blink'"):
        normalise_requests("blinks")


def test_a_benchmark_has_no_scaffold(written, tmp_path):
    with pytest.raises(InputError, match="only the conditions q and q-blind"):
        evaluate(None, str, benchmarks=f"mmvp={written('mmvp')}", conditions="1mt", out=tmp_path)


def test_a_benchmark_that_the_paper_lacks_needs_only_its_adapter(written, tmp_path, monkeypatch):
    monkeypatch.setitem(BENCHMARKS, "mine", replace(BENCHMARKS["vstar"], name="mine"))
    evaluate(None, lambda _: "A", benchmarks=f"mine={written('vstar')}", out=tmp_path / "run")
    assert "| mine | q | mean over questions |" in (tmp_path / "run" / "tables.md").read_text()
