import json

import pytest
from datasets import Dataset, load_dataset
from PIL import Image

from tests.eval_harness.support import write_dataset
from tests.support import plain_row
from zebra_cot import Trace, view_row
from zebra_cot.builders.published import export_published, import_published
from zebra_cot.dataset_card.row_checks import row_faults
from zebra_cot.errors import InputError
from zebra_cot.rows import row_features

BLUE, GREEN = (Image.new("RGB", (8, 8), colour) for colour in ("blue", "green"))
STEPS = ["First.", BLUE, "Second.", GREEN, "Last."]
ROW = plain_row("a", steps=STEPS, words=["It is blue.", "It is green."], reveal_step=2, level=5)
REPLIES = {
    "words": ("First.", "It is blue.", "Second.", "It is green.", "Last."),
    "text": ("First.", "Second.", "Last."),
    "answer": (),
}


@pytest.mark.parametrize("view", REPLIES)
def test_a_view_changes_only_the_reasoning(view):
    viewed, whole = view_row(ROW, view), Trace.from_row(ROW)
    assert Trace.from_row(viewed) == Trace(whole.question, REPLIES[view], "4")
    assert not list(row_faults(viewed, "maze"))
    mapped = Dataset.from_list([ROW], row_features()).map(lambda row: view_row(row, view))
    assert Trace.from_row(mapped[0]).steps == REPLIES[view]
    assert view_row(ROW, "interleaved") == ROW


def test_a_row_without_words_has_no_words_view_unless_it_draws_nothing():
    with pytest.raises(InputError, match="Row a has no words"):
        view_row(plain_row("a"), "words")
    assert Trace.from_row(view_row(plain_row("a", steps=["Hm."]), "words")).steps == ("Hm.",)
    with pytest.raises(InputError, match="Did you mean 'words'"):
        view_row(ROW, "word")


@pytest.mark.parametrize("steps", ["{", "7", "[]", '[{"words": "a"}, {}]', '["a", "b"]'])
def test_damaged_steps_are_an_error_and_a_fault(steps):
    with pytest.raises(InputError, match="damaged `steps`"):
        view_row({**ROW, "steps": steps}, "words")
    assert "its steps are not" in next(row_faults({**ROW, "steps": steps}, "maze"))


@pytest.mark.parametrize(
    "trace", [Trace([BLUE, "Why?"], STEPS, "4"), Trace("Why?", STEPS[:2]), Trace([BLUE, "Why?"])]
)
def test_to_row_is_the_inverse_of_from_row(trace):
    assert Trace.from_row(trace.to_row()) == trace
    assert Trace.from_row(ROW).to_row()["messages"] == ROW["messages"]


@pytest.mark.parametrize("view", ["interleaved", *REPLIES])
def test_an_exported_view_imports_as_that_view(tmp_path, view):
    write_dataset(tmp_path / "data", train=[ROW, plain_row("b")])
    report = export_published(tmp_path / "data", tmp_path / "out", view=view)
    assert report.left_out == ({"no words for its pictures": 1} if view == "words" else {})
    line = json.loads(report.jsonl.read_text().splitlines()[0])
    assert ("reasoning_image_1" in line) == (view == "interleaved")
    assert line["Text Reasoning Trace"]  # or the authors' loader would skip the row
    import_published(report.jsonl, tmp_path / "again")
    row, wanted = load_dataset(str(tmp_path / "again"), split="train")[0], view_row(ROW, view)
    assert [row[name] for name in ("messages", "level", "steps")] == [
        wanted[name] for name in ("messages", "level", "steps")
    ]
