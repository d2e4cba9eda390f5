import json

import pytest

from tests.trainers.support import as_dataset, make_trainer, toy_row
from zebra_cot.splits import SplitMethod
from zebra_cot.trainers import load_model
from zebra_cot.trainers.models.checkpoint import LINEAGE_NAME, Checkpoint
from zebra_cot.trainers.models.lineage import Lineage, TrainingRun

OLDER = {"config": "chess"}
TODAY = {"source": "generated", "group": "v2:7"}
BOTH = (SplitMethod("chess", False, "v1"), SplitMethod("maze", True, "v2"))


def mixed_rows():
    return as_dataset(toy_row(n) | (OLDER if n < 2 else TODAY) for n in range(4))


@pytest.mark.parametrize("streamed", [False, True])
def test_a_run_records_how_its_rows_were_split(tmp_path, streamed):
    rows = mixed_rows().to_iterable_dataset() if streamed else mixed_rows()
    make_trainer(tmp_path, rows=rows, ema_decay=0.5).train()
    for folder in (tmp_path, tmp_path / "ema"):
        assert load_model(folder).lineage.runs[-1].placements == BOTH


@pytest.mark.parametrize(
    "damage", [{"pretrained": ...}, {"root": 3}, {"runs": [{"data": {"config": {"maze": "x"}}}]}]
)
def test_a_damaged_lineage_counts_as_weights_of_unknown_origin(tmp_path, damage, caplog):
    lineage = Lineage(runs=(TrainingRun("a/b", {"config": {"maze": 4}}, BOTH, {}, {"x": (1, 2)}),))
    lineage.write(tmp_path)
    assert Lineage.read(Checkpoint(str(tmp_path))) == lineage
    path = tmp_path / LINEAGE_NAME
    stored = json.loads(path.read_text()) | damage
    path.write_text(json.dumps({name: x for name, x in stored.items() if x is not ...}))
    assert Lineage.read(Checkpoint(str(tmp_path))) == Lineage(pretrained=True)
    assert "Ignoring" in caplog.text


def test_a_resumed_run_remembers_the_rows_that_it_skips(tmp_path):
    settings = {"rows": mixed_rows(), "train_sampling_strategy": "sequential"}
    make_trainer(tmp_path, max_steps=1, save_strategy="steps", save_steps=1, **settings).train()
    assert load_model(tmp_path).lineage.runs[-1].placements == BOTH[:1]
    make_trainer(tmp_path, **settings).train(resume_from_checkpoint=True)
    assert load_model(tmp_path).lineage.runs[-1].placements == BOTH
