"""Every reader of users' material takes a split from the same places, by the same rule."""

import json

import pytest

from tests.builders.building.test_source_rows import Numbers
from tests.builders.published.support import record
from tests.builders.refine.banks import item, write_bank
from tests.builders.refine.sketch.test_contests import contest
from tests.builders.science.chemistry.test_uspto import AMIDE
from tests.builders.science.geometry.test_math_source import ENTRY
from zebra_cot.builders import Recipe
from zebra_cot.builders.building.source_rows import source_rows
from zebra_cot.builders.published.readers.local import local_files
from zebra_cot.builders.published.splitting import Splitter
from zebra_cot.builders.refine.sketch.contests import read_problems
from zebra_cot.builders.refine.structure.question_bank import QuestionBank
from zebra_cot.builders.science.chemistry.uspto import Uspto
from zebra_cot.builders.science.geometry import asymptote
from zebra_cot.builders.science.geometry.math_source import MathSource


def imported(path):
    path.write_text(json.dumps({name: str(cell) for name, cell in record().items()}))
    files = local_files(path, None)
    return Splitter(files, []).of_row(files[0], "line 1", {})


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
