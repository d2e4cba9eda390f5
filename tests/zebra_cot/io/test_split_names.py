"""Every reader of users' material takes splits from names by the same rule."""

import json

import pytest

from tests.builders.building.test_source_rows import Numbers
from tests.builders.games.arc_agi.test_source import mirrored
from tests.builders.games.chess.test_puzzles import PUZZLES
from tests.builders.published.support import record
from tests.builders.refine.banks import item, write_bank
from tests.builders.refine.sketch.test_contests import contest
from tests.builders.science.chemistry.test_uspto import AMIDE
from tests.builders.science.geometry.test_math_source import ENTRY
from tests.builders.visual_2d.visual_search.test_visual_cot import LINE, photo
from tests.builders.visual_3d.embodied_cot.test_alfred import trial
from tests.builders.visual_3d.robot_planning import test_robomind as robomind
from zebra_cot.builders import Explanation, Recipe
from zebra_cot.builders.building.source_rows import source_rows
from zebra_cot.builders.published.input import PublishedInput
from zebra_cot.builders.refine.sketch.contests import read_problems
from zebra_cot.builders.refine.structure.question_bank import QuestionBank
from zebra_cot.builders.registry import source_for
from zebra_cot.builders.science.chemistry.uspto import Uspto
from zebra_cot.builders.science.geometry import asymptote
from zebra_cot.builders.science.geometry.math_source import MathSource
from zebra_cot.builders.source import Example
from zebra_cot.io.entries import Entry


def imported(path):
    path.write_text(json.dumps({name: str(cell) for name, cell in record().items()}))
    inputs = PublishedInput(str(path))
    return inputs.split_of_row(inputs.files[0], Entry("line 1", {}))


def bank(path):
    (found,) = QuestionBank(write_bank(path.parent, [item()], path.name), "physics")
    return found.split if found.group.startswith("stated:") else None


def contests(path):
    path.write_text(json.dumps(contest()))
    (found,) = read_problems(path, [path])
    return found.split if found.is_split_stated else None


def uspto(path):
    path.write_text(f"rxn_smiles\n{AMIDE}\n")
    return next(Uspto().records(path)).split


def math(path):
    path.write_text(json.dumps(ENTRY))
    return next(MathSource().records(path)).split


def any_other_source(path):
    ((row, split),) = source_rows(Numbers([0]), path, Recipe(), None, 1)
    return split if row["group"].startswith("stated:") else None


@pytest.mark.parametrize("reader", [imported, bank, contests, uspto, math, any_other_source])
@pytest.mark.parametrize(
    ("name", "beside", "split"),
    [
        ("train", "notes", None),
        ("train/rows", "notes", None),
        ("test_project/rows", "notes", None),
        ("Test", "notes", "test"),
        ("testing", "notes", "test"),
        ("testing/rows", "notes", "test"),
        ("train", "val", "train"),
        ("optics_test", "optics_train", "test"),
        ("train/rows", "test/rows", "train"),
        ("seg_test/rows", "seg_train/rows", "test"),
        ("val/optics/rows", "train/optics/rows", "validation"),
        ("train/optics/rows", "val/optics/rows", "train"),
    ],
)
def test_readers_agree(tmp_path, monkeypatch, reader, name, beside, split):
    monkeypatch.setattr(asymptote, "require_asymptote", lambda: None)
    suffix = ".csv" if reader is uspto else ".jsonl"
    path, other = (tmp_path / "in" / f"{stem}{suffix}" for stem in (name, beside))
    for file in (path, other):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    assert reader(path) == split


def write_visual_cot(folder):
    photo().save(folder / "a.png")
    (folder / "a.jsonl").write_text(json.dumps(LINE))


def write_alfred(folder):
    trial(folder.parent.parent, folder.name, "a")


def write_robomind(folder):
    robomind.record(folder)
    (folder / "h5_ur_1rgb.json").write_text(json.dumps([robomind.annotation()]))


def text_file(name, text):
    return lambda folder: (folder / name).write_text(text)


# The config, what writes one record into a folder, and the paths in it to give as --source.
SOURCES = {
    "photos": (
        "visual_jigsaw",
        lambda folder: photo().save(folder / "a.png"),
        ["..", ".", "a.png"],
    ),
    "arc": ("arc_agi", text_file("a.json", json.dumps(mirrored(1))), ["..", ".", "a.json"]),
    "math": ("geometry", text_file("a.json", json.dumps(ENTRY)), ["..", ".", "a.json"]),
    "uspto": ("chemistry", text_file("a.csv", f"rxn_smiles\n{AMIDE}\n"), ["..", ".", "a.csv"]),
    "alfred": ("embodied_cot", write_alfred, ["..", ".", "task/a/traj_data.json"]),
    "visual_cot": ("visual_search", write_visual_cot, [".", "a.jsonl"]),
    "robomind": ("robot_planning", write_robomind, [".", "h5_ur_1rgb.json"]),
    "puzzles": ("chess", text_file("a.csv", PUZZLES[0]), ["a.csv"]),
    "games": ("chess", text_file("a.pgn", "1. e4 e5 *"), ["a.pgn"]),
}


@pytest.mark.parametrize("kind", SOURCES)
@pytest.mark.parametrize(
    ("name", "split"), [("testing", "test"), ("Hold-out set", "test"), ("VAL", "validation")]
)
def test_every_source_keeps_a_held_out_folder_held_out(tmp_path, monkeypatch, kind, name, split):
    monkeypatch.setattr(asymptote, "require_asymptote", lambda: None)
    config, write, inner_paths = SOURCES[kind]
    (folder := tmp_path / "alfred" / name).mkdir(parents=True)
    write(folder)
    example = Example("say", None, {}, Explanation(["Which?"], ["This."], 1), "1", "integer")
    for path in ((folder / inner).resolve() for inner in inner_paths):
        source = source_for(config, path)
        monkeypatch.setattr(type(source), "examples", lambda *_: [example])
        rows = source_rows(source, path, Recipe(), None, 1)
        assert {(found, row["group"][:7]) for row, found in rows} == {(split, "stated:")}, path


@pytest.mark.parametrize("kind", ["arc", "math", "uspto"])
def test_a_split_that_is_linked_from_another_disk_is_read(tmp_path, kind, monkeypatch):
    monkeypatch.setattr(asymptote, "require_asymptote", lambda: None)
    config, write, _ = SOURCES[kind]
    for name in ("in", "disk"):
        (tmp_path / name).mkdir()
    write(tmp_path / "disk")
    (tmp_path / "in" / "test").symlink_to(tmp_path / "disk")
    records = source_for(config, tmp_path / "in").records(tmp_path / "in")
    assert [record.split for record in records] == ["test"]


@pytest.mark.parametrize(
    ("name", "split"),
    [("val/b_test", "test"), ("test/train_1", "test"), ("val_test", "test"), ("train_test", None)],
)
def test_names_that_disagree_never_put_a_held_out_file_in_train(tmp_path, name, split):
    (path := tmp_path / f"{name}.pgn").parent.mkdir(exist_ok=True)
    path.touch()
    assert any_other_source(path) == split
