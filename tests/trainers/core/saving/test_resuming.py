"""A run goes on only from a checkpoint of the same model, rows and settings."""

import shutil

import pytest
import torch

from tests.trainers.support import TINY_ANOLE, as_dataset, make_trainer, tiles, toy_dataset, toy_row
from zebra_cot.errors import InputError
from zebra_cot.trainers import Mixture, load_model
from zebra_cot.trainers.core.saving.fingerprint import rows_digest
from zebra_cot.trainers.data.traces import undecoded
from zebra_cot.trainers.models.checkpoint import RUN_RECORD
from zebra_cot.trainers.models.identity import weights_hash

SAVING = {"save_strategy": "steps", "save_steps": 1}


def other_model():
    model = load_model(TINY_ANOLE)
    torch.nn.init.zeros_(model.lm_head.weight)
    return model


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    make_trainer(folder, **SAVING).train()
    return folder


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


def as_released(folder):
    """0.1.0 stored all but this file."""
    for path in folder.rglob(RUN_RECORD):
        path.unlink()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learning_rate": 1e-5}, r"learning_rate 0.001 \(here 1e-05\)"),
        ({"per_device_train_batch_size": 4}, "total batch size 2"),
        ({"image_loss_weight": 2.0, "seed": 1}, "seed 42 .*; image_loss_weight 1.0"),
        ({"rows": toy_dataset(8).shuffle(seed=0)}, "other rows"),
        ({"model": other_model}, "other starting weights"),
        ({"max_steps": 1}, "at step 2, and this run ends at step 1"),
    ],
)
def test_another_run_is_refused(run, finished, settings, message):
    settings = {name: x() if name == "model" else x for name, x in settings.items()}
    with pytest.raises(InputError, match=f"Cannot resume: .*{message}"):
        make_trainer(run, **settings).train(True)
    assert weights_hash(load_model(run)) == weights_hash(load_model(finished))


def test_resuming_at_the_last_step_saves_the_model_and_trains_no_further(run, finished):
    (run / "model.safetensors").unlink()
    assert make_trainer(run).train(True).global_step == 2
    assert weights_hash(load_model(run)) == weights_hash(load_model(finished))


def test_a_run_is_extended_from_the_checkpoint_itself_with_its_batch_divided_otherwise(run):
    (run / "eval_results.json").write_text("{}")
    halves = {"per_device_train_batch_size": 1, "gradient_accumulation_steps": 2}
    make_trainer(run, run / "checkpoint-2", max_steps=3, **halves, **SAVING).train(True)
    assert [past.settings["Steps"] for past in load_model(run).lineage.runs] == [3]
    assert not (run / "eval_results.json").exists()
    assert make_trainer(run, max_steps=3).train(True).global_step == 3


def test_a_checkpoint_from_elsewhere_does_not_replace_the_folders_run(run, finished):
    with pytest.raises(InputError, match="already holds another run"):
        make_trainer(run).train(str(finished / "checkpoint-1"))


def test_a_shorter_run_does_not_replace_a_model_that_no_checkpoint_holds(run):
    longer = make_trainer(run, max_steps=4)
    longer.train(True)
    with pytest.raises(InputError, match="at step 4, and this run would replace it at step 3"):
        make_trainer(run, max_steps=3).train(True)
    assert weights_hash(load_model(run)) == weights_hash(longer.reasoner)
    assert make_trainer(run, max_steps=3, overwrite_output_dir=True).train(True).global_step == 3


def test_a_model_that_was_saved_over_the_runs_own_is_not_replaced(run, tmp_path):
    other = make_trainer(tmp_path / "other", max_steps=1, learning_rate=1e-5)
    other.train()
    for model in (other.reasoner, other_model()):
        model.save_pretrained(run)
        with pytest.raises(InputError, match="already holds another run"):
            make_trainer(run, max_steps=3).train(True)


def test_a_folder_in_which_0_1_0_mixed_two_runs_loses_neither(run, tmp_path):
    make_trainer(tmp_path / "second", max_steps=1, learning_rate=1e-5).train()
    as_released(shutil.copytree(tmp_path / "second", run, dirs_exist_ok=True))
    for settings, message in (
        ({"learning_rate": 1e-5}, "Peak learning rate 0.001"),
        ({"rows": toy_dataset(7)}, "other rows"),
        ({}, "already holds another run"),
    ):
        with pytest.raises(InputError, match=message):
            make_trainer(run, max_steps=8, **settings).train(True)


def test_an_adapter_resumes_on_its_own_base_alone(tmp_path):
    lora = {"lora_rank": 2, **SAVING}
    make_trainer(tmp_path, load_model(TINY_ANOLE), max_steps=1, **lora).train()
    for change in (lambda _: None, as_released):
        change(tmp_path)
        with pytest.raises(InputError, match="other starting weights"):
            make_trainer(tmp_path, other_model(), **lora).train(True)
    make_trainer(tmp_path, tmp_path / "base", **lora).train(True)
    for name in ("", "checkpoint-1", "checkpoint-2"):
        assert load_model(tmp_path / name).lm_head.weight.any()


def test_a_stream_must_give_again_every_row_that_was_trained_on(tmp_path):
    def resume(numbers, **settings):
        rows = as_dataset(map(toy_row, numbers)).to_iterable_dataset()
        return make_trainer(tmp_path, rows=rows, max_steps=3, **settings).train(True)

    make_trainer(tmp_path, rows=toy_dataset(5).to_iterable_dataset(), **SAVING).train()
    for numbers in ([0, 1, 2, 9, 4], [0, 2, 1, 3, 4]):
        with pytest.raises(InputError, match="other rows than this stream"):
            resume(numbers)
    halves = {"per_device_train_batch_size": 1, "gradient_accumulation_steps": 2}
    assert resume(range(5), **halves).global_step == 3


def test_rows_are_known_by_their_content_and_order(tmp_path):
    rows = [toy_row(number) for number in range(3)]
    repainted = rows[2] | {"images": [tiles("other"), *rows[2]["images"][1:]]}
    reworded = rows[2] | {"messages": toy_row(5)["messages"]}
    variants = [rows, rows[:2], rows[::-1], [*rows[:2], repainted], [*rows[:2], reworded]]
    given = [as_dataset(variant) for variant in variants]
    given += [Mixture({"a": given[0], "b": given[1]}, {"a": weight}) for weight in (1, 2)]
    digests = [rows_digest(undecoded(one)) for one in given]
    assert len(set(digests)) == len(given)
    given[0].to_parquet(tmp_path / "copy.parquet")
    copy = type(given[0]).from_parquet(str(tmp_path / "copy.parquet"), cache_dir=str(tmp_path))
    assert rows_digest(undecoded(copy.remove_columns("license"))) == digests[0]
    repainting = copy.with_transform(
        lambda batch: batch | {"images": [[tiles(0)]] * len(batch["id"])}
    )
    assert rows_digest(undecoded(repainting)) == digests[0]
