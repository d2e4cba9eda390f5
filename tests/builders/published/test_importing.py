import json
import os

import pyarrow.parquet as pq
import pytest
from datasets import load_dataset

from tests.builders.published.support import (
    CHESS,
    MAZE,
    picture,
    read_rejects,
    read_rows,
    record,
    without_original,
    write_jsonl,
    write_parquet,
)
from tests.support import folder_bytes, plain_row
from zebra_cot.builders.published import import_published
from zebra_cot.builders.published.readers.base import TEXT_COLUMNS
from zebra_cot.builders.published.streaming import stream_published
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.errors import InputError
from zebra_cot.io import jsonl
from zebra_cot.io.parquet import check_parquet_under


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def snapshot(tmp_path):
    folder = tmp_path / "snapshot"
    for name, start in [(f"{CHESS}/a", 0), (f"{CHESS}/b", 3), (f"{MAZE}/a", 6), (".cache/a", 9)]:
        write_parquet(folder / f"{name}.parquet", [record(start + n) for n in range(3)])
    return folder


def counts(report):
    return {config: sum(entry.splits.values()) for config, entry in report.configs.items()}


def test_rows_do_not_depend_on_format_order_or_limit(tmp_path):
    records = [record(number) for number in range(100)]
    lines = write_jsonl(tmp_path / "lines", records)
    table = write_parquet(tmp_path / MAZE / "train.parquet", records[::-1], row_group_size=7)
    import_published(lines, tmp_path / "a", configs=MAZE)
    import_published(table, tmp_path / "b")
    import_published(table, tmp_path / "c", limit=9)
    a, b, c = ({row["id"]: row for row in read_rows(tmp_path / name)} for name in "abc")
    assert a == b
    assert (len(a), len(c)) == (100, 9)
    assert c.items() <= a.items()
    assert {row["split"] for row in a.values()} == {"train", "validation", "test"}


@pytest.mark.parametrize(
    ("part", "options", "expected"),
    [
        ("", {}, {"chess": 6, "maze": 3}),
        ("", {"limit": 4}, {"chess": 4, "maze": 3}),
        ("", {"configs": ["Maze"]}, {"maze": 3}),
        (CHESS, {}, {"chess": 6}),
        (f"{CHESS}/b.parquet", {}, {"chess": 3}),
    ],
)
def test_parquet_sources(snapshot, out, part, options, expected):
    assert counts(import_published(snapshot / part, out, **options)) == expected


@pytest.mark.parametrize(
    ("place", "config"),
    [
        ("Visual Logic-RPM", "rpm"),
        ("Multi-Hop-Objects-Counting/data", "multi_hop_counting"),
        ("datasets--lab--Connect-Four/snapshots/f6d1/data", "connect_four"),
        ("physics/downloads", "unsorted"),
    ],
)
def test_a_folders_name_gives_the_config(tmp_path, out, place, config):
    write_parquet(tmp_path / place / "train-00000-of-00001.parquet", [record()])
    assert counts(import_published(tmp_path / place, out)) == {config: 1}


def test_config_chooses_named_rows_and_names_the_others(tmp_path):
    path = write_jsonl(tmp_path, [record(0, config=CHESS), record(1, config="maze"), record(2)])
    everything = import_published(path, tmp_path / "a")
    assert counts(everything) == {"chess": 1, "maze": 1, "unsorted": 1}
    assert "name it with --config" in everything.describe(tmp_path)
    assert counts(import_published(path, tmp_path / "b", configs="maze")) == {"maze": 2}
    several = import_published(path, tmp_path / "c", configs=["maze", "rpm"])
    assert (counts(several), several.absent) == ({"maze": 1}, ["rpm"])
    assert several.rejected == {"row names no config": 1}


def test_bad_lines_are_listed_and_the_rest_go_on(tmp_path, out, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_RECORD_SIZE", 5000)
    path = write_jsonl(tmp_path, [record(0), record(0, row=7), record(1, config="go"), record(2)])
    *first, last = path.read_bytes().splitlines()
    deep = b'{"a":' * 51 + b"1" + b"}" * 51
    bad = [b"{oops", b"[1]", b'{"a": "\xe9"}', b"[" * 4000, deep, b"x" * 12_000]
    path.write_bytes(b"\n".join([*first, *bad, last]))
    assert counts(import_published(path, out)) == {"unsorted": 2}
    rejects = read_rejects(out)
    assert [reject["where"] for reject in rejects] == [f"{path.name}:{n}" for n in range(2, 10)]
    reasons = ["duplicate", "18 subdomains", "JSON", "JSON", "UTF-8", "of 50", "of 50", "of 5,000"]
    assert all(word in reject["reason"] for word, reject in zip(reasons, rejects, strict=True))
    assert rejects[0]["detail"] == f"{path.name}:1"


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\n\n  \n", "\n\ufeff"])
def test_a_file_as_people_save_it(tmp_path, line_end):
    path = write_jsonl(tmp_path, [record(0, answer="é\u2028è"), record(1)])
    import_published(path, tmp_path / "clean")
    lines = path.read_text().replace("images/", "images\\\\").splitlines()
    unescaped = [json.dumps(json.loads(line), ensure_ascii=False) for line in lines]
    path.write_text(line_end.join(unescaped), encoding="utf-8-sig", newline="")
    assert not import_published(path, tmp_path / "saved").rejected
    assert read_rows(tmp_path / "saved") == read_rows(tmp_path / "clean")


def test_image_paths_stay_in_their_folder(tmp_path, out):
    root, secret = tmp_path / "root", tmp_path / "root-secret.png"
    root.mkdir()
    secret.write_bytes(picture(99))
    (root / "in.png").write_bytes(picture(1))
    (root / "link.png").symlink_to(secret)
    (root / "up").symlink_to(tmp_path)
    (root / "loop").symlink_to(root / "loop")
    os.mkfifo(root / "pipe")
    leaving = [str(secret), f"../{secret.name}", "link.png", f"up/{secret.name}"]
    paths = [*leaving, "pipe", "loop", "a\0b", "a" * 5000, "in.png", str(root / "in.png")]
    records = [
        record(n, problem_image_1=path, reasoning_image_1="in.png") for n, path in enumerate(paths)
    ]
    report = import_published(write_jsonl(tmp_path / "lines", records), out, images=root)
    assert report.rejected["path leaves its folder"] == len(leaving)
    assert (counts(report), report.rejected.total()) == ({"unsorted": 2}, 8)


def keep_columns(path, names):
    pq.write_table(pq.read_table(path, columns=list(names)), path)


FILE_FAULTS = {
    "b.parquet is cut": lambda path: os.truncate(path, 900),
    "b.parquet is cut or damaged": lambda path: path.write_bytes(
        b"PAR1" + b"\xff" * 40 + path.read_bytes()[44:]
    ),
    "is not Parquet": lambda path: path.write_text("version https://git-lfs.github.com/spec/v1"),
    "no column 'Final Answer'": lambda path: keep_columns(path, TEXT_COLUMNS[:2]),
    "only 1 of the 2 files": lambda path: path.rename(path.with_stem("b-00001-of-00002")),
}


@pytest.mark.parametrize("message", FILE_FAULTS)
def test_a_file_that_is_not_whole_stops_the_import_and_a_stream(snapshot, out, message):
    import_published(snapshot, out)
    before = read_rows(out)
    FILE_FAULTS[message](snapshot / CHESS / "b.parquet")
    with pytest.raises(InputError, match=message):
        import_published(snapshot, out, overwrite=True)
    assert read_rows(out) == before
    with pytest.raises(InputError, match=message):
        list(stream_published(str(snapshot), [], "train")["chess"])


def test_a_table_of_something_else_is_listed(snapshot, out):
    write_parquet(snapshot / CHESS / "c.parquet", [{"fen": "8/8"}])
    assert counts(import_published(snapshot, out)) == {"chess": 6, "maze": 3}
    assert [reject["where"] for reject in read_rejects(out)] == [f"{CHESS}/c.parquet"]


JSON_FORMS = {
    "lines": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "array": json.dumps,
    "indented array": lambda rows: json.dumps(rows, indent=2).replace("\n", "\r\n"),
    "indented objects": lambda rows: "\n".join(json.dumps(row, indent=2) for row in rows),
}


@pytest.mark.parametrize("form", JSON_FORMS)
def test_json_in_any_form_is_read_unless_it_is_cut(tmp_path, out, form, monkeypatch):
    monkeypatch.setattr(jsonl, "CHUNK_CHARACTERS", 50)
    path = write_jsonl(tmp_path, [record(n, answer="[1], {2}") for n in range(3)])
    import_published(path, out)
    before = read_rows(out)
    text = JSON_FORMS[form](list(map(json.loads, path.read_text().splitlines())))
    path.write_text(text)
    assert not import_published(path, out).rejected
    assert read_rows(out) == before
    half = text[: len(text) // 2]
    for cut in (half, half + "\n", half.ljust(len(text), "\0"), text.strip()[:-1]):
        path.write_text(cut)
        with pytest.raises(InputError, match=r"cut off|partly downloaded"):
            import_published(path, out, overwrite=True)
    assert read_rows(out) == before


@pytest.mark.parametrize(("text", "message"), [("", "is empty"), ('{"Question": "Wh', "cut off")])
def test_a_stream_does_not_start_with_a_cut_file(tmp_path, text, message):
    write_jsonl(tmp_path, [record()]).rename(tmp_path / "test.jsonl")
    (tmp_path / "train.jsonl").write_text(text)
    with pytest.raises(InputError, match=message):
        stream_published(str(tmp_path), [], "train")


def test_an_input_that_has_lost_pictures_replaces_rows_only_on_request(tmp_path, out):
    path = write_jsonl(tmp_path / "in", [record(n) for n in range(3)])
    import_published(path, out)
    before = folder_bytes(out)
    (path.parent / "images/1_3.png").unlink()
    with pytest.raises(InputError, match=r"3 rows.*only 2 this time \(1 missing file"):
        import_published(path, out)
    assert folder_bytes(out) == before
    assert counts(import_published(path, out, overwrite=True)) == {"unsorted": 2}


@pytest.mark.parametrize("name", ["rows", "rows[1]"])
def test_the_call_that_is_printed_opens_the_folder(snapshot, tmp_path, name):
    import_published(snapshot, tmp_path / "rows1", limit=1)  # what the pattern would match
    advice = import_published(snapshot, tmp_path / name).how_to_open(tmp_path / name)
    loaded = eval(advice[advice.index("load_dataset(") : -1], {"load_dataset": load_dataset})
    assert sum(loaded.num_rows.values()) == 6
    assert loaded["train"][0]["images"][0].size == (8, 8)
    if "[" in name:
        with pytest.raises(InputError, match="Rename the folder"):
            check_parquet_under(tmp_path / name)


def test_an_import_without_rows_changes_no_data(snapshot, tmp_path, out):
    import_published(snapshot, out)
    before = folder_bytes(out)
    path = write_jsonl(tmp_path, [record(problem_image_1="gone.png")])
    with pytest.raises(InputError, match=r"(?s)no rows.*gone\.png.*--images"):
        import_published(path, out, configs="maze")
    after = folder_bytes(out)
    assert b"gone.png" in after.pop("rejects.jsonl")
    assert after == before


def test_generated_rows_are_replaced_only_on_request(snapshot, out):
    with FolderUpdate(out, "generated", {}) as update:
        update.add(plain_row("mine"), "train")
    with pytest.raises(InputError, match="--overwrite"):
        import_published(snapshot, out)
    import_published(snapshot, out, configs="chess")
    assert "mine" in without_original(read_rows(out))
    import_published(snapshot, out, overwrite=True)
    assert "mine" not in without_original(read_rows(out))


def test_own_rows_take_their_own_terms(snapshot, out):
    import_published(snapshot, out, credit="my lab", license="MIT")
    assert {(row["source"], row["license"]) for row in read_rows(out)} == {("my lab", "MIT")}


@pytest.mark.parametrize(
    ("part", "options", "message"),
    [
        ("", {"configs": "chss"}, "Did you mean 'chess'"),
        ("", {"configs": "rpm"}, "has no rpm. Choose from: chess, maze"),
        ("", {"limit": 0}, "at least 1"),
        ("", {"revision": "main"}, "is for a Hub id"),
        ("", {"images": "nowhere"}, "is not one"),
        ("nothing.jsonl", {}, "does not exist"),
        ("empty", {}, "holds no Parquet"),
        ("empty/rows.jsonl", {}, "It is empty"),
    ],
)
def test_mistakes_name_their_remedy(snapshot, out, part, options, message):
    (snapshot / "empty").mkdir()
    (snapshot / "empty/rows.jsonl").touch()
    with pytest.raises(InputError, match=message):
        import_published(snapshot / part, out, **options)
    assert not out.exists()
