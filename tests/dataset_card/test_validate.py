import shlex
import shutil
from random import Random

import pyarrow as pa
import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.dataset_card.support import TRAIN, card, edit, rewrite_row, rewrite_shard, write
from tests.support import folder_bytes, plain_row
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.cli import app
from zebra_cot.dataset_card import row_checks
from zebra_cot.dataset_card.card import picture_paths
from zebra_cot.dataset_card.validation import validate
from zebra_cot.errors import InputError
from zebra_cot.io.images import encode_png


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return write(write(tmp_path_factory.mktemp("sound")), "chess")


@pytest.fixture
def folder(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "my data")


def run(*args):
    return CliRunner().invoke(app, list(map(str, args)))


def test_a_sound_folder_passes_and_is_not_changed(folder):
    (folder / "notes.txt").write_text("mine")
    edit(folder / "README.md", "- interleaved\n", "- interleaved\n- my-tag\n")
    (folder / "README.md").write_bytes((card(folder) + "My words.").replace("\n", "\r\n").encode())
    before = folder_bytes(folder)
    result = run("validate", folder)
    assert (result.exit_code, result.output) == (
        0,
        "Valid. Checked the card, shards: 4, rows: 8.\n",
    )
    assert folder_bytes(folder) == before


def response(row):
    return row["messages"][1]["content"]


ROW_FAULTS = {
    "2 image parts but 1 images": lambda row: row["images"].pop(),
    "1 image parts but 2 images": lambda row: response(row).pop(1),
    "2 image parts but 0 images": lambda row: row.update(images=None),
    "image 1 cannot be read (The file is not": lambda row: row["images"][0].update(bytes=b"text"),
    "image 2 cannot be read (The image is damaged": lambda row: row["images"][1].update(
        bytes=row["images"][1]["bytes"][:45]
    ),
    "image 2 holds no bytes": lambda row: row["images"][1].update(bytes=None, path="/a.png"),
    "not a user turn and then": lambda row: row["messages"].reverse(),
    "each with content": lambda row: row["messages"][0].update(content=None),
    "neither a text nor an image": lambda row: response(row)[0].update(type="video"),
    "parts is neither": lambda row: response(row)[0].update(text=None),
    "does not begin with 'Final Answer:'": lambda row: response(row).pop(),
    "its answer is empty": lambda row: row.update(answer=""),
    "its license is empty": lambda row: row.update(license=None),
    "its config is 'chess'": lambda row: row.update(config="chess"),
    "state is not a JSON object": lambda row: row.update(state="[" * 100_000),
    "reveal_step is 3, with 1": lambda row: row.update(reveal_step=3),
}


@pytest.mark.parametrize("problem", ROW_FAULTS)
def test_a_bad_row_is_named(folder, problem):
    rewrite_row(folder, 1, ROW_FAULTS[problem])
    (fault,) = validate(folder).faults
    assert (fault.file, fault.row, fault.row_id) == (TRAIN, 1, "maze-1")
    assert problem in str(fault)


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 0xFF
    path.write_bytes(data)


SHARD_FAULTS = {
    "is missing": lambda folder: (folder / TRAIN).unlink(),
    "has 0 bytes": lambda folder: (folder / TRAIN).write_bytes(b""),
    "checksum": lambda folder: flip(folder / TRAIN, 30),
    "checksum is not": lambda folder: flip(folder / TRAIN, -40),
    "lacks the column group": lambda folder: rewrite_shard(folder, lambda t: t.drop("group")),
    "column id has another type": lambda folder: rewrite_shard(
        folder, lambda table: table.set_column(0, "id", pa.array([1, 2, 3]))
    ),
    "has 2 rows": lambda folder: rewrite_shard(folder, lambda table: table.slice(1)),
}


@pytest.mark.parametrize("problem", SHARD_FAULTS)
def test_a_bad_shard_is_named(folder, problem):
    SHARD_FAULTS[problem](folder)
    faults = validate(folder).faults
    assert {fault.file for fault in faults} == {TRAIN}
    assert problem in faults[0].problem


def test_a_manifest_that_understates_a_licence_is_caught(folder):
    rewrite_row(folder, 0, lambda row: row.update(license="CC-BY-NC-4.0"))
    (fault,) = validate(folder).faults
    assert str(fault) == "manifest.json: its licenses of maze are not those of the rows."


def edit_card(old, new):
    return lambda folder: edit(folder / "README.md", old, new)


def stale_card(folder):
    earlier = card(folder)
    write(folder, rows=4)
    (folder / "README.md").write_text(earlier, encoding="utf-8")


CARD_FAULTS = {
    "it is missing": lambda folder: (folder / "README.md").unlink(),
    "header is missing": edit_card("---\npretty", "pretty"),
    "cannot be read": edit_card("language:", "language: [:"),
    "byte order mark": edit_card("---\npretty", "\ufeff---\npretty"),
    "license is not cc-by-4.0": edit_card("license: cc-by-4.0", "license: nonsense"),
    "present shards of maze": edit_card(TRAIN, "maze/*.parquet"),
    "present shards of all": stale_card,
    "more configs": edit_card("configs:\n", "configs:\n- config_name: gone\n"),
    "missing or damaged": lambda folder: (folder / picture_paths(card(folder))[1]).write_text(
        "oid"
    ),
}


@pytest.mark.parametrize("problem", CARD_FAULTS)
def test_a_bad_card_is_named_and_the_remedy_mends_it(folder, problem):
    CARD_FAULTS[problem](folder)
    faults = validate(folder).faults
    assert {fault.file for fault in faults} == {"README.md"}
    assert any(problem in fault.problem for fault in faults)
    assert run(*shlex.split(faults[0].remedy.partition(": zebra-cot")[2])).exit_code == 0


def test_a_card_that_is_not_ours_is_not_rewritten(folder):
    (folder / "README.md").write_text("Mine")
    assert isinstance(run("validate", folder, "--rewrite-card").exception, InputError)
    assert card(folder) == "Mine"


def test_the_remedy_for_a_generated_shard_restores_it(tmp_path):
    recipe = Recipe(3, 24, tasks="shortest_path", difficulties="easy", brief=True)
    build("maze", tmp_path, rows=2, workers=1, recipe=recipe)
    before = folder_bytes(tmp_path)
    flip(tmp_path / TRAIN, 30)
    result = run("validate", tmp_path)
    assert result.exit_code == 1
    assert result.output.startswith(f"{TRAIN}: its checksum")
    command = result.output.splitlines()[-2].partition(": zebra-cot")[2]
    assert run(*shlex.split(command), "--workers", 1).exit_code == 0
    assert folder_bytes(tmp_path) == before


def test_memory_does_not_grow_with_the_shard(tmp_path, monkeypatch):
    picture, noise = encode_png(Image.new("RGB", (8, 8))), Random(0)
    with FolderUpdate(tmp_path, "generated", {}) as update:
        for number in range(800):
            question = [picture + noise.randbytes(30_000), "What is it?"]
            update.add(plain_row(str(number), question=question, steps=[]), "train")
    held, start = [], pa.total_allocated_bytes()
    monkeypatch.setattr(row_checks, "as_image", lambda _: held.append(pa.total_allocated_bytes()))
    assert validate(tmp_path, workers=1).passed
    assert len(held) == 800
    assert max(held) - start < sum(map(len, folder_bytes(tmp_path / "maze").values())) * 0.6
