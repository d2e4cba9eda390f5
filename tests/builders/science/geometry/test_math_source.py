import json
import shutil
from collections import Counter
from random import Random

import pytest
from PIL import Image

from zebra_cot import score
from zebra_cot.builders import Style
from zebra_cot.builders.registry import source_for
from zebra_cot.builders.science.geometry import asymptote
from zebra_cot.builders.science.geometry.math_source import MathSource, typed_answer
from zebra_cot.errors import InputError
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.scoring.markers import last_box

needs_asymptote = pytest.mark.skipif(not shutil.which("asy"), reason="Asymptote is not installed")
CORNER = (
    'draw((1,0)--origin--(0,2)); draw(rightanglemark((1,0),origin,(0,2))); label("$O$",origin);'
)
ENTRY = {
    "problem": "How large is a right angle?",
    "level": "Level 4",
    "type": "Geometry",
    "solution": rf"It is $\boxed{{90^\circ}}$. [asy]{CORNER}[/asy]",
}


@pytest.fixture
def read(monkeypatch):
    monkeypatch.setattr(asymptote, "require_asymptote", lambda: None)
    return lambda path: list(source_for("geometry", path).records(path))


def write(path, *entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\r\n\r\n".join(map(json.dumps, entries)), encoding="utf-8-sig")
    return path


def test_the_original_folders_keep_their_splits(tmp_path, read):
    write(tmp_path / "train/geometry/1.json", ENTRY | {"problem": "And a square's corner?"})
    write(tmp_path / "test/geometry/1.JSON", ENTRY)
    write(tmp_path / "train/geometry/._1.json", "left by an archiver")
    test, train = read(tmp_path)
    assert (test.split, train.split) == ("test", "train")
    assert (test.data.final_answer, test.data.difficulty) == (r"90^\circ", "hard")


@pytest.mark.parametrize(
    ("file", "source", "cells", "split"),
    [
        ("math_TEST.jsonl", "math_TEST.jsonl", {}, "test"),
        ("test-00000-of-00001.jsonl", ".", {}, "test"),
        ("val.jsonl", "val.jsonl", {}, "validation"),
        ("Valid/geometry/1.json", ".", {}, "validation"),
        ("dev/geometry/hard/1.json", ".", {}, "validation"),
        ("test/geometry/1.json", "test/geometry", {}, "test"),
        ("all.jsonl", "all.jsonl", {"Split": "DEV"}, "validation"),
        ("all.jsonl", "all.jsonl", {"unique_id": "train/geometry/1.json"}, None),
        ("train.jsonl", "train.jsonl", {"unique_id": "test/geometry/1.json"}, "test"),
        ("dev/contest.jsonl", "dev/contest.jsonl", {}, None),
    ],
)
def test_a_stated_split_is_kept_however_it_is_spelled(tmp_path, read, file, source, cells, split):
    write(tmp_path / file, ENTRY | cells)
    assert [record.split for record in read(tmp_path / source)] == [split]


def test_each_unusable_line_is_rejected_with_its_reason(tmp_path, read):
    faulty = {
        "solution has no drawing": ENTRY | {"solution": r"\boxed{1}"},
        "solution has no boxed answer": ENTRY | {"solution": "[asy]dot(origin);[/asy]"},
        "[asy] tags do not pair up": ENTRY | {"problem": "See [asy] dot(origin);"},
        "has over 20 drawings": ENTRY | {"problem": "[asy][/asy]" * 20},
        "bad field": {"problem": "And no solution?"},
        "not a JSON object": [ENTRY],
    }
    path = write(tmp_path / "some.jsonl", ENTRY | {"unique_id": "test/a/1.json"}, *faulty.values())
    kept, *rejects = read(path)
    assert kept.split == "test"
    assert [reject.reason for reject in rejects] == list(faulty)
    assert rejects[0].where == "some.jsonl:3"


@pytest.mark.parametrize("form", ["array", "indented array", "lines"])
def test_a_json_file_may_hold_several_problems(tmp_path, read, form):
    entries = [ENTRY | {"problem": f"Caf{accent}?"} for accent in ("\u00e9", "e\u0301", "e")]
    path = write(tmp_path / "a.json", *entries)
    if form != "lines":
        path.write_text(json.dumps(entries, indent=None if form == "array" else 2))
    composed, decomposed, other = read(path)
    assert composed.group == decomposed.group != other.group


def test_an_answer_that_is_no_text_gives_way_to_the_box(tmp_path, read):
    (record,) = read(write(tmp_path / "a.jsonl", ENTRY | {"answer": ["90"], "level": None}))
    assert (record.data.final_answer, record.data.difficulty) == (r"90^\circ", None)


def test_a_cut_file_is_refused(tmp_path, read):
    path = write(tmp_path / "a.jsonl", ENTRY, ENTRY)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"cut off or broken at a\.jsonl:3"):
        read(path)


def test_a_missing_program_is_named_with_its_package(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"need asy.*install.*asymptote"):
        list(MathSource().records(write(tmp_path / "a.jsonl", ENTRY)))


@pytest.mark.parametrize(
    ("solution", "answer"),
    [
        (r"\boxed{1} or \boxed{\frac{1}{2}}", (r"\frac{1}{2}", "expression")),
        (r"\boxed{\left\{ 2 \right.}", (r"\left\{ 2 \right.", "expression")),
        (r"$\boxed 7$", ("7", "integer")),
        (r"\fbox{30^{\circ}}", ("30", "integer")),
        (r"\boxed{\text{(C)}}", ("C", "text")),
    ],
)
def test_the_answer_is_the_last_box(solution, answer):
    assert typed_answer(last_box(solution)) == answer


def test_a_box_without_braces_reads_the_same_in_a_source_and_in_a_reply():
    text = r"so \boxed 5 and then 7 more"
    assert last_box(text) == "5"
    assert score(text, {"answer": "5", "answer_type": "integer"}).correct


@needs_asymptote
def test_a_drawing_takes_the_place_of_its_code(tmp_path):
    (record,) = MathSource().records(write(tmp_path / "a.jsonl", ENTRY))
    (example,) = MathSource().examples(record, Random(0), Style(256))
    first, picture, last = example.explanation.steps
    assert (first, last) == (r"It is $\boxed{90^\circ}$.", r"So the answer is $90^\circ$.")
    assert picture.size == (256, 256)
    _, top, _, bottom = picture.convert("L").point(lambda shade: shade < 250).getbbox()
    assert 225 < bottom - top < 250


def test_a_copy_of_the_problems_drawing_is_no_step(tmp_path, read, monkeypatch):
    monkeypatch.setattr(asymptote, "draw", lambda code, side: Image.new("RGB", (side, side), code))
    entry = {"problem": "[asy]red[/asy] Why?", "answer": 1, "solution": "See [asy]red[/asy] this."}
    longer = entry | {"solution": entry["solution"] + "[asy]blue[/asy] Done."}
    copied, extended = read(write(tmp_path / "a.jsonl", entry, longer))
    with pytest.raises(UnusableError, match="only repeats"):
        list(MathSource().examples(copied, Random(0), Style(256)))
    (example,) = MathSource().examples(extended, Random(0), Style(256))
    assert example.explanation.steps[::2] == ["See\n\nthis.", "Done."]


@needs_asymptote
@pytest.mark.parametrize(
    ("code", "seconds", "reason"),
    [
        ("draw(nothing);", 60, "drawing fails.*nothing"),
        ("real x = 1;", 60, "drawing is empty"),
        ("while (true) {}", 0.3, "drawing takes too long"),
        ('dot(origin); system("true");', 60, "drawing fails.*disabled"),
        ("settings.verbose = 1;", 60, "drawing is refused"),
    ],
)
def test_a_bad_drawing_gives_its_reason(code, seconds, reason):
    with pytest.raises(UnusableError, match=reason):
        asymptote.draw(code, 256, seconds)


@needs_asymptote
@pytest.mark.parametrize(
    "code",
    [
        'dot(origin); postscript("(FOLDER/new) (w) file closefile");',
        'dot(origin); postscript("(FOLDER/square.eps) (r) file closefile");',
        r'label("a\special{psfile=FOLDER/square.eps}");',
        'include "FOLDER/circle.asy";',
        "import /* ; */ 'FOLDER/circle.asy' as outside;",
    ],
)
def test_a_drawing_cannot_reach_files_outside_its_folder(code, tmp_path):
    square = "%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 50 50\n0 0 50 50 rectfill\n"
    (tmp_path / "square.eps").write_text(square)
    (tmp_path / "circle.asy").write_text("draw(unitcircle);")
    with pytest.raises(UnusableError, match=r"drawing (fails|is refused)"):
        asymptote.draw(code.replace("FOLDER", str(tmp_path)), 256)
    assert not (tmp_path / "new").exists()


@needs_asymptote
def test_a_comment_or_a_label_may_say_from():
    code = 'import graph; // seen from above\nlabel("far from " + "here"); draw(unitsquare);'
    assert asymptote.draw(code, 256).size == (256, 256)


def test_the_real_problems_are_held_out_and_their_solutions_graded_right(samples, read):
    items = read(samples / "sources/math")
    reasons = Counter(item.reason for item in items if isinstance(item, Reject))
    records = [item for item in items if not isinstance(item, Reject)]
    assert (len(records), reasons) == (56, {"solution has no drawing": 30})
    for record in records:
        answer, answer_type = typed_answer(record.data.final_answer)
        row = {"answer": answer, "answer_type": answer_type}
        assert record.split == "test"
        assert score(rf"\boxed{{{last_box(record.data.solution)}}}", row).correct, answer
