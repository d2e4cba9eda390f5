"""Bombs, huge lines and deep nesting, put to every reader of users' files: see docs/limits.md."""

import json
import os
import re
import time
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from random import Random

import h5py
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image, ImageFile

from tests.builders.published.support import marker, record, write_jsonl, write_parquet
from tests.dataset_card.support import edit, rewrite_row, rewrite_shard, write
from zebra_cot.builders import build
from zebra_cot.builders.audit import audit
from zebra_cot.builders.published import export_published, import_published
from zebra_cot.builders.published.readers.base import TEXT_COLUMNS
from zebra_cot.builders.refine.sketch.contests import read_problems
from zebra_cot.builders.refine.structure.question_bank import QuestionBank
from zebra_cot.builders.science.geometry import math_files
from zebra_cot.builders.visual_3d.robot_planning.robomind_frames import CAMERAS, read_frames
from zebra_cot.cli.generate import _question_parts
from zebra_cot.dataset_card.site import write_site
from zebra_cot.dataset_card.validation import validate
from zebra_cot.errors import InputError, ZebraError
from zebra_cot.eval_harness import evaluate
from zebra_cot.eval_harness.benchmarks.files import jsonl_questions, picture_file
from zebra_cot.io import parquet
from zebra_cot.io.limits import LimitError, parse_json
from zebra_cot.manifest import Manifest
from zebra_cot.trainers.data.sources import Sources
from zebra_cot.trainers.data.traces import TraceSubset

pytestmark = pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")

DEEP = "[" * 30_000
NESTING, PIXELS = "limit of 50\\b", "limit of 80,000,000 pixels"
ROW_PIXELS, EXPANSION = "limit of 250,000,000 pixels", "limit of 100 times"


@cache
def blank(side):
    """A few kilobytes that decode to side² pixels."""
    Image.new("1", (side, side)).save(file := BytesIO(), "PNG")
    return file.getvalue()


def sparse(path, size):
    with path.open("ab") as file:
        file.truncate(size)
    return path


def packed(path, text):
    with pa.output_stream(path, "zstd") as stream:
        stream.write(text.encode())
    return path


@pytest.fixture(autouse=True)
def _no_large_picture_is_decoded(monkeypatch):
    def load(image):
        if image.width * image.height > 10**7:
            pytest.fail("a bomb was decoded")
        return real_load(image)

    real_load = ImageFile.ImageFile.load
    monkeypatch.setattr(ImageFile.ImageFile, "load", load)
    monkeypatch.setattr(parquet, "EXPANSION_ALLOWANCE", 10**6)  # so that the bombs can be small


@contextmanager
def quickly():
    started = time.process_time()
    yield
    assert time.process_time() - started < 10


def told(function, out):
    """All that the user learns: the error or the report, and the rejects."""
    with quickly():
        try:
            said = str(function())
        except ZebraError as error:
            said = str(error)
    return said + "".join(path.read_text() for path in out.glob("rejects.jsonl"))


def test_nesting_is_allowed_up_to_the_limit():
    assert parse_json("[" * 50 + "]" * 50)
    for text in ("[" * 51 + "]" * 51, '{"a":' * 51 + "1" + "}" * 51, DEEP):
        with pytest.raises(LimitError, match=NESTING):
            parse_json(text)


def many_pictures(row):
    row["messages"][0]["content"] += [{"type": "image", "text": None}] * 3
    row["images"] = [{"bytes": blank(8000), "path": None}] * 5


ROW_BOMBS = {
    PIXELS: lambda row: row["images"][0].update(bytes=blank(9000)),
    ROW_PIXELS: many_pictures,
    EXPANSION: lambda row: row["images"][0].update(bytes=bytes(3 * 10**6)),
    NESTING: lambda row: row.update(state='{"model_labels":' + DEEP, original=DEEP),
}


def run_eval(data, out, model=lambda trace: "4", **options):
    evaluate(data, model, split="train", conditions="2mt", out=out, **options)
    return (out / "samples.jsonl").read_text()


def read_for_training(data, _):
    return list(TraceSubset(Sources(dataset=str(data)).train_rows(), 9))


FOLDER_READERS = {
    "validate": lambda data, _: validate(data),
    "audit": lambda data, _: audit(data, max_tokens=None, workers=1).findings,
    "browse": write_site,
    "export": lambda data, out: export_published(data, out).describe(),
    "eval": run_eval,
    "train": read_for_training,
}


@pytest.fixture(scope="module", params=ROW_BOMBS)
def bombed(request, tmp_path_factory):
    data = write(tmp_path_factory.mktemp("data"), rows=2)
    with pytest.MonkeyPatch.context() as patch:
        real_write = pq.write_table
        patch.setattr(pq, "write_table", lambda *given: real_write(*given, compression="zstd"))
        rewrite_row(data, 1, ROW_BOMBS[request.param])
    return data, request.param


@pytest.mark.parametrize("command", FOLDER_READERS)
def test_a_bomb_in_a_datasets_row(bombed, tmp_path, command):
    data, limit = bombed
    if (command, limit) == ("train", NESTING):
        assert len(read_for_training(data, None)) == 2  # it reads no JSON
    else:
        out = tmp_path / "out"
        assert re.search(limit, told(lambda: FOLDER_READERS[command](data, out), out))


@pytest.mark.parametrize("bombed", [PIXELS, ROW_PIXELS], indirect=True)
def test_a_bomb_is_not_sent_to_a_service(bombed, service, tmp_path):
    data, limit = bombed
    assert limit in run_eval(data, tmp_path, "openai:any")


@pytest.mark.parametrize(
    ("name", "damage", "limit"),
    [
        ("manifest.json", lambda path: path.write_text(DEEP), NESTING),
        ("manifest.json", lambda path: sparse(path, 10**11), "limit of 100,000,000 bytes"),
        ("README.md", lambda path: edit(path, "pretty_name: ", f"pretty_name: {DEEP}"), NESTING),
        ("README.md", lambda path: edit(path, "tags:", "a: &a [1]\nb: *a\ntags:"), "an alias"),
        ("README.md", lambda path: sparse(path, 10**11), "limit of 5,000,000 bytes"),
    ],
    ids=range(5),
)
def test_a_manifest_or_card(tmp_path, name, damage, limit):
    damage(write(tmp_path) / name)
    assert re.search(limit, told(lambda: validate(tmp_path), tmp_path))


def test_a_huge_file_in_the_cards_place_is_not_read_whole(tmp_path):
    sparse(tmp_path / "README.md", 10**11)
    assert "not written by zebra-cot" in told(lambda: build("maze", tmp_path), tmp_path)


@pytest.mark.parametrize(
    ("old", "new"),
    [('"rows": 3', '"rows": "3"'), ('"split": "train"', '"split": []'), ('"colour": 4', '"a": []')],
)
def test_a_manifest_with_a_value_of_the_wrong_kind(tmp_path, old, new):
    edit(write(tmp_path) / "manifest.json", old, new)
    with pytest.raises(InputError, match="is damaged"):
        Manifest.read(tmp_path)


def visual_cot(folder):
    (folder / "a.png").write_bytes(blank(9000))
    size = {"width": 9000, "height": 9000, "bboxs": [[0, 0, 900, 900]]}
    return json.dumps({"question": "?", "answer": "a", "image": "a.png", "dataset": "gqa", **size})


SOURCES = [
    ("arc_agi", "a.json", DEEP, NESTING),
    ("arc_agi", "a.json", " " * 10_000_001, "limit of 10,000,000 bytes"),
    ("chess", "a.csv.zst", "PuzzleId,FEN,Moves\n" + "x" * 10**6, "over 100,000 characters"),
    ("chess", "a.pgn.zst", "1. e4 {" + ("x" * 999 + "\n") * 2000, "1,000,000 characters"),
    ("chemistry", "a.csv.zst", "rxn_smiles\n" + (" " * 9999 + "\n") * 1100, EXPANSION),
    ("embodied_cot", "traj_data.json", DEEP, NESTING),
    ("embodied_cot", "traj_data.json", " " * 10_000_001, "limit of 10,000,000 bytes"),
    ("robot_planning", "h5_a.json", DEEP, NESTING),
    ("robot_planning", "h5_a.json", '[{"id": "' + "x" * 10**7, "limit of 10,000,000 characters"),
    ("visual_search", "a.jsonl", DEEP, NESTING),
    ("visual_search", "a.jsonl", "x" * 10_000_001, "limit of 10,000,000 characters"),
    ("visual_search", "a.jsonl", visual_cot, PIXELS),
]


@pytest.mark.parametrize(("config", "name", "text", "limit"), SOURCES, ids=range(len(SOURCES)))
def test_a_source(tmp_path, config, name, text, limit):
    path, out = tmp_path / name, tmp_path / "out"
    text = text(tmp_path) if callable(text) else text
    packed(path, text) if name.endswith(".zst") else path.write_text(text)
    assert re.search(limit, told(lambda: build(config, out, source=path, workers=1), out))


def test_math_problems(tmp_path):
    """Through the reader, since the build first asks for Asymptote."""
    (deep := tmp_path / "a.jsonl").write_text(DEEP)
    assert re.search(NESTING, told(lambda: list(math_files.read_entries(deep, deep)), tmp_path))
    long = packed(tmp_path / "b.jsonl.zst", json.dumps({"problem": "x" * 10**6}))
    said = told(lambda: list(math_files.read_entries(long, long)), tmp_path)
    assert "at most 100000 characters" in said


def test_a_source_of_photographs(tmp_path):
    def refusal(source):
        return told(lambda: build("visual_jigsaw", out, source=source, workers=1), out)

    out, photos = tmp_path / "out", tmp_path / "photos"
    photos.mkdir()
    (photos / "a.png").write_bytes(blank(9000))
    sparse(photos / "b.png", 10**11)
    said = refusal(photos)
    assert PIXELS in said
    assert "limit of 300,000,000 bytes" in said
    table = pa.table({"image": [bytes(3 * 10**6)]})
    pq.write_table(table, tmp_path / "a.parquet", compression="zstd")
    assert EXPANSION in refusal(tmp_path / "a.parquet")


@pytest.mark.parametrize(
    ("layout", "limit"),
    [
        ({"shape": (9, 10**9), "dtype": "u1", "chunks": (1, 99)}, "50,000,000"),
        ({"shape": (9, 1), "dtype": "S900000000", "chunks": (1, 1)}, "50,000,000"),
        ({"shape": (9000, 10**5), "dtype": "u1", "chunks": (9000, 10**5)}, "500,000,000"),
    ],
)
def test_a_robots_recording(tmp_path, layout, limit):
    with h5py.File(tmp_path / "a.hdf5", "w") as file:
        file.create_dataset(f"{CAMERAS}/top", compression="gzip", **layout)
    said = told(lambda: read_frames(tmp_path / "a.hdf5", "ur_1rgb", "top", [0]), tmp_path)
    assert f"limit of {limit} bytes" in said


def test_import(tmp_path):
    def refusal(source):
        return told(lambda: import_published(source, tmp_path / "out"), tmp_path / "out")

    assert PIXELS in refusal(write_jsonl(tmp_path, [record(problem_image_1=blank(9000))]))
    many = {f"reasoning_image_{number}": blank(8000) for number in range(5)}
    cells = record(trace="".join(map(marker, many)), **many)
    assert ROW_PIXELS in refusal(write_jsonl(tmp_path, [cells]))
    cells = record(problem_image_1=bytes(3 * 10**6))
    assert EXPANSION in refusal(write_parquet(tmp_path / "a.parquet", [cells], compression="zstd"))
    (tmp_path / "a.jsonl").write_text(f"{DEEP}\n{'x' * 10_000_001}\n")
    assert re.search(f"(?s){NESTING}.*10,000,000 characters", refusal(tmp_path / "a.jsonl"))


@pytest.mark.parametrize(
    ("name", "text", "limit"),
    [
        ("a.jsonl", '{"question":' + DEEP, NESTING),
        ("a.jsonl", "x" * 10_000_001, "10,000,000 characters"),
        ("a.csv", "question,solution\n" + "x" * 10**6, "over 100,000 characters"),
        ("a.csv", "question,solution,answer,solution_images\nWhy?,So.,1,a.png", PIXELS),
    ],
    ids=range(4),
)
def test_a_question_bank(tmp_path, name, text, limit):
    (tmp_path / "a.png").write_bytes(blank(9000))
    (tmp_path / name).write_text(text)
    assert re.search(limit, told(lambda: list(QuestionBank(tmp_path / name, "physics")), tmp_path))


def test_contest_problems(tmp_path):
    table = pa.table({"question": ["Why?"], "solutions": [DEEP]})
    pq.write_table(table, deep := tmp_path / "deep.parquet")
    table = pa.table({"question": ["x" * 3 * 10**6]})
    pq.write_table(table, bomb := tmp_path / "bomb.parquet", compression="zstd")
    for file, limit in ((deep, NESTING), (bomb, EXPANSION)):
        assert re.search(limit, told(lambda: list(read_problems(tmp_path, [file])), tmp_path))  # noqa: B023


def test_a_benchmarks_files(tmp_path):
    (tmp_path / "a.png").write_bytes(blank(9000))
    assert PIXELS in told(lambda: picture_file(tmp_path, "a.png"), tmp_path)
    (tmp_path / "a.jsonl").write_text(DEEP)
    assert re.search(
        NESTING, told(lambda: list(jsonl_questions(tmp_path / "a.jsonl", [])), tmp_path)
    )


def test_the_pictures_given_to_generate(tmp_path):
    (tmp_path / "a.png").write_bytes(blank(9000))
    assert PIXELS in told(lambda: _question_parts("?", [tmp_path / "a.png"]), tmp_path)
    os.truncate(tmp_path / "a.png", 10**11)
    said = told(lambda: _question_parts("?", [tmp_path / "a.png"]), tmp_path)
    assert "limit of 300,000,000 bytes" in said


def repeated(value, count):
    return pa.DictionaryArray.from_arrays(pa.array([0] * count, pa.int32()), pa.array([value]))


def write_coded(table, path, **options):
    """Without Arrow's own schema, a reader lays out every repeat."""
    write_table(table, path, compression="zstd", store_schema=False, **options)


write_table = pq.write_table
LONG = "x" * 10**5
REPEATS = {
    "in every row": (lambda: repeated(LONG, 10**4), {}, EXPANSION),
    "in one row": (
        lambda: pa.ListArray.from_arrays([0, 10**5], repeated(LONG, 10**5)),
        {},
        EXPANSION,
    ),
    "in small groups": (lambda: repeated(LONG, 500), {"row_group_size": 5}, EXPANSION),
    "as a prefix": (
        lambda: pa.array([LONG] * 50),
        {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"},
        EXPANSION,
    ),
    "as JSON": (lambda: pa.array([LONG] * 50, pa.json_()), {}, EXPANSION),
    "as nulls": (
        lambda: pa.ListArray.from_arrays([0, 10**6], pa.nulls(10**6, "int8")),
        {},
        EXPANSION,
    ),
    "as rows": (lambda: repeated("x", 25_000), {}, "one row for each stored byte"),
}


@pytest.mark.parametrize("kind", REPEATS)
def test_a_repeated_value_counts_each_time(tmp_path, kind):
    column, options, limit = REPEATS[kind]
    write_coded(pa.table({"a": column()}), tmp_path / "a.parquet", **options)
    assert (tmp_path / "a.parquet").stat().st_size < 50_000
    assert limit in told(lambda: parquet.open_parquet(tmp_path / "a.parquet"), tmp_path)


def test_a_dictionary_of_honest_values_is_no_bomb(tmp_path):
    values = [Random(number // 3).randbytes(1000) for number in range(3000)]
    write_coded(pa.table({"a": [[{"bytes": value}] for value in values]}), tmp_path / "a.parquet")
    assert parquet.open_parquet(tmp_path / "a.parquet").metadata.num_rows == 3000


@pytest.mark.parametrize("command", FOLDER_READERS)
def test_a_dictionary_bomb_in_a_dataset(tmp_path, command, monkeypatch):
    def bomb(table):
        rows = table.take([0] * 5000)
        return rows.set_column(rows.schema.names.index("answer"), "answer", repeated(LONG, 5000))

    data, out = write(tmp_path / "data"), tmp_path / "out"
    monkeypatch.setattr(pq, "write_table", write_coded)
    rewrite_shard(data, bomb)
    assert EXPANSION in told(lambda: FOLDER_READERS[command](data, out), out)


@pytest.mark.parametrize("read", [import_published, read_for_training])
def test_a_dictionary_bomb_in_the_authors_layout(tmp_path, read):
    path = tmp_path / "a.parquet"
    write_coded(pa.table(dict.fromkeys(TEXT_COLUMNS, repeated(LONG, 10**4))), path)
    assert EXPANSION in told(lambda: read(path, tmp_path / "out"), tmp_path / "out")
