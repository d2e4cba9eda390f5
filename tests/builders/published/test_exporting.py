import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders.published.support import (
    MAZE,
    content,
    marker,
    picture,
    read_jsonl,
    read_rows,
    record,
    without_original,
    write_jsonl,
)
from tests.support import folder_bytes, plain_row
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.published import export_published, import_published
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.errors import InputError

words = st.text(min_size=1).map(lambda text: f"w{text}")
spacing = st.sampled_from(
    ["", " ", "\n", "\r\n\n", "\u2003", ", ", "\nTHOUGHT N:\n", "THOUGHT 3: "]
)
markers = st.sampled_from(["problem_image_1", "reasoning_image_1", "reasoning_image_9"]).map(marker)
texts = st.tuples(spacing, words, st.lists(words | spacing | markers, max_size=5).map("".join))
values = st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=3)


@settings(max_examples=40)
@given(st.tuples(*[texts.map("".join)] * 3), values)
def test_import_then_export_loses_nothing(tmp_path_factory, strings, extra):
    folder = tmp_path_factory.mktemp("trip")
    cells = record(0, *strings, reasoning_image_9=picture(7, "JPEG"), config=MAZE, extra=extra)
    import_published(write_jsonl(folder, [cells]), folder / "first")
    report = export_published(folder / "first", folder / "export")
    (line,) = read_jsonl(report.jsonl)
    assert cells.items() <= line.items()
    import_published(report.jsonl, folder / "second")
    assert read_rows(folder / "second") == read_rows(folder / "first")


def dataset(folder, *rows):
    with FolderUpdate(folder, "generated", {}) as update:
        for row, split in zip(rows, ["train", "test", "validation"], strict=False):
            update.add(row, split)
    return folder


@pytest.fixture
def data(tmp_path):
    green = plain_row("b", config="my_task", question=["Look.", picture(3)])
    return dataset(tmp_path / "data", plain_row("../../a"), green)


def test_generated_rows_come_back_as_they_were(tmp_path):
    build("maze", tmp_path / "built", rows=7, workers=1, recipe=Recipe(image_size=256))
    export_published(tmp_path / "built", tmp_path / "export")
    assert not import_published(tmp_path / "export", tmp_path / "back").notes
    built, back = (without_original(read_rows(tmp_path / name)) for name in ("built", "back"))
    assert len(built) == 47
    assert back == built


def test_generated_rows_get_labels_and_markers(data, tmp_path):
    report = export_published(data, tmp_path / "export")
    red, blue = (image["bytes"] for image in plain_row("a")["images"])
    first, second = read_jsonl(report.jsonl)
    assert content(first) == {
        "Question": f"{marker('problem_image_1')}\nWhat is ../../a?",
        "Text Reasoning Trace": (
            f"THOUGHT 0: I look closer.\n{marker('reasoning_image_1')}\nTHOUGHT 1: It is clear now."
        ),
        "Final Answer": "4",
        "problem_image_1": red,
        "reasoning_image_1": blue,
    }
    assert (first["config"], second["config"]) == (MAZE, "my_task")
    import_published(report.jsonl, tmp_path / "back")
    assert without_original(read_rows(tmp_path / "back")) == without_original(read_rows(data))


def test_held_out_rows_are_flagged_and_kept_apart(data, tmp_path):
    report = export_published(data, tmp_path / "all")
    assert [line["split"] for line in read_jsonl(report.jsonl)] == ["train", "test"]
    assert read_jsonl(report.split_files["train"]) == read_jsonl(report.jsonl)[:1]
    assert f"Train on {report.split_files['train']}" in report.describe()
    assert "Warning" not in export_published(data, tmp_path / "some", splits="train").describe()


def test_a_sources_own_split_cannot_hide_ours(tmp_path):
    import_published(write_jsonl(tmp_path, [record(split="Training")]), tmp_path / "data")
    (line,) = read_jsonl(export_published(tmp_path / "data", tmp_path / "export").jsonl)
    assert (line["split"], line["source_split"]) == (
        read_rows(tmp_path / "data")[0]["split"],
        "Training",
    )


def test_an_edited_line_keeps_its_split_but_not_its_old_answer(data, tmp_path):
    path = export_published(data, tmp_path / "export", splits="test").jsonl
    line = json.loads(path.read_text())
    path.write_text(json.dumps({**line, "Final Answer": "5"}))
    import_published(path, tmp_path / "back")
    (row,) = read_rows(tmp_path / "back")
    assert (row["answer"], row["split"], row["license"]) == ("5", "test", "CC-BY-4.0")
    path.write_text(json.dumps({**line, "zebra_cot": {"format_version": 99}}))
    with pytest.raises(InputError, match="Upgrade"):
        import_published(path, tmp_path / "back")


def test_a_second_export_replaces_the_first_and_nothing_else(data, tmp_path):
    for name in ("used", "fresh"):
        (tmp_path / name / "images").mkdir(parents=True)
        (tmp_path / name / "images/mine.png").write_bytes(b"mine")
        export_published(data, tmp_path / name / "other.jsonl")
    export_published(data, tmp_path / "used")
    for name in ("used", "fresh"):
        export_published(data, tmp_path / name, configs=MAZE)
    assert folder_bytes(tmp_path / "used") == folder_bytes(tmp_path / "fresh")
    assert (tmp_path / "used/images/mine.png").read_bytes() == b"mine"
    assert len(read_jsonl(tmp_path / "used/other.jsonl")) == 2


@pytest.mark.parametrize("pattern", ["zebra_cot.jsonl", "*.test.jsonl", "*.json", "images/*/*"])
def test_files_that_we_did_not_write_are_not_replaced(data, tmp_path, pattern):
    out = tmp_path / "export"
    export_published(data, out)
    next(out.glob(pattern)).write_text("mine")
    before = folder_bytes(out)
    with pytest.raises(InputError, match="not written by"):
        export_published(data, out)
    assert folder_bytes(out) == before


def test_a_damaged_shard_is_named_and_the_earlier_export_stands(data, tmp_path):
    out = tmp_path / "export"
    export_published(data, out)
    before = folder_bytes(out)
    next(data.glob("my_task/*")).write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"test-00000-of-00001\.parquet is missing or damaged"):
        export_published(data, out)
    assert folder_bytes(out) == before


def test_text_that_looks_like_a_marker_is_left_out(tmp_path):
    data = dataset(tmp_path / "data", plain_row("a"), plain_row("b", steps=[marker("x")]))
    report = export_published(data, tmp_path / "export")
    assert (report.rows.total(), report.left_out.total()) == (1, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"configs": "chess"}, "Choose from: maze, my_task"),
        ({"splits": "tset"}, "Did you mean 'test'"),
        ({"splits": "validation"}, "no rows"),
    ],
)
def test_mistakes_name_their_remedy(data, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        export_published(data, tmp_path / "export", **options)
    assert not (tmp_path / "export").exists()
