"""No model is lost: used folders, two trainers at once, full disks and kills."""

import os
import resource
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from transformers import TrainerCallback

from tests.trainers.models.bagel.support import TINY
from tests.trainers.support import TINY_ANOLE, make_trainer, toy_dataset
from zebra_cot.errors import InputError, ZebraError
from zebra_cot.trainers import load_model
from zebra_cot.trainers.core.saving import run_files
from zebra_cot.trainers.core.saving.output_folder import UNFINISHED, TrainingFolder
from zebra_cot.trainers.models.identity import weights_hash

SAVING = {"save_strategy": "steps", "save_steps": 1}
REPLACING = {"overwrite_output_dir": True, "learning_rate": 0.01}
USERS = ("notes.json", "my_results.json", "ema/notes.txt", "checkpoint-2/eval/results.json")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def after_save(trainer, action):
    class Callback(TrainerCallback):
        def on_save(self, *_, **__):
            action()

    trainer.add_callback(Callback())
    return trainer


def interrupt():
    raise KeyboardInterrupt


@contextmanager
def files_of_at_most(size):
    """Writes past it fail in the kernel, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    samples = {"sample_steps": 2, "sample_count": 1, "sample_options": {"max_new_tokens": 1}}
    trainer = make_trainer(folder, ema_decay=0.5, **SAVING, **samples)
    earlier = os.umask(0o002)
    try:
        trainer.train()
        trainer.save_metrics("eval", {"eval_loss": 1.0})
        trainer.save_model()
    finally:
        os.umask(earlier)
    return folder


@pytest.fixture
def used(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


def test_every_saved_file_is_known_as_the_runs_and_follows_the_umask(finished):
    names = set(contents(finished))
    assert {"eval_results.json", "ema/model.safetensors", "trainer_state.json"} < names
    assert {finished / name for name in names} == set(run_files.run_files(finished))
    assert {stat.S_IMODE((finished / name).stat().st_mode) for name in names} == {0o664}


def test_a_used_folder_is_refused_and_left_as_it_is(used, finished):
    trainer = make_trainer(used, TINY)
    for attempt in (trainer.train, trainer.save_model, lambda: trainer.train(False)):
        with pytest.raises(InputError, match=r"already holds .* overwrite_output_dir"):
            attempt()
    trainer.create_model_card()
    assert contents(used) == contents(finished)
    for path in run_files.final_files(used):  # as if that run had been killed
        path.unlink()
    with pytest.raises(InputError, match="already holds"):
        trainer.train()


def test_overwriting_leaves_nothing_of_the_old_run_and_all_of_the_users(used, tmp_path):
    theirs = dict.fromkeys(("README.md", *USERS), b"mine")
    write(used, theirs)
    best = {"eval_strategy": "steps", "eval_steps": 1, "load_best_model_at_end": True}
    settings = {"eval_rows": toy_dataset(1), "max_steps": 1, **SAVING, **REPLACING, **best}
    trainer = make_trainer(used, TINY, **settings)
    trainer.train()
    assert weights_hash(load_model(used)) == weights_hash(trainer.reasoner)
    found = contents(used)
    assert theirs.items() <= found.items()
    assert {used / name for name in found.keys() - theirs} == set(run_files.run_files(used))
    ours = {name.partition("/")[0] for name in found.keys() - theirs}
    assert not ours & {"ema", "samples", "checkpoint-2", "eval_results.json", "all_results.json"}
    assert list(used.glob("[._]*")) == []
    assert [name for name in found if b"_unfinished" in found[name]] == []
    assert trainer.state.best_model_checkpoint == str(used / "checkpoint-1")


@pytest.mark.parametrize(
    "name", ["config.json", "checkpoint-1/model.safetensors", "ema/config.json"]
)
def test_a_file_that_no_run_wrote_is_never_overwritten(tmp_path, name):
    write(tmp_path, {name: b"mine"})
    with pytest.raises(InputError, match=f"{name} was not written by a zebra-cot training run"):
        make_trainer(tmp_path, ema_decay=0.5, **REPLACING).train()
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("rank", [0, 2], ids=["full", "lora"])
def test_an_interrupted_replacement_keeps_the_old_run_and_resumes(used, finished, rank):
    with pytest.raises(KeyboardInterrupt):
        after_save(make_trainer(used, lora_rank=rank, **SAVING, **REPLACING), interrupt).train()
    with pytest.raises(InputError, match="would be deleted as this run starts from it"):
        make_trainer(used, used / UNFINISHED / "checkpoint-1", **REPLACING).train()
    kept = {name: data for name, data in contents(used).items() if UNFINISHED not in name}
    assert kept == contents(finished)
    trainer = make_trainer(used, learning_rate=0.01, lora_rank=rank)
    trainer.train(True)
    model = trainer.model.merge_and_unload() if rank else trainer.reasoner
    assert weights_hash(load_model(used)) == weights_hash(model)
    assert not (used / "ema").exists()
    assert load_model(used / "checkpoint-1").lineage.runs[0].settings["Peak learning rate"] == 0.01


def test_a_full_disk_keeps_the_old_run_and_the_new_model_can_be_saved_later(used, finished):
    trainer = make_trainer(used, TINY, max_steps=1, image_cache_gb=0, **REPLACING)
    for attempt in (trainer.train, trainer.save_model):
        with files_of_at_most(50_000), pytest.raises(ZebraError, match=r"Cannot save .* too large"):
            attempt()
        assert contents(used) == contents(finished)
    trainer.save_model()
    assert weights_hash(load_model(used)) == weights_hash(trainer.reasoner)
    assert list(used.glob("*/")) == []


def test_a_checkpoint_that_does_not_fit_is_explained_and_keeps_its_weights(tmp_path):
    trainer = make_trainer(tmp_path, image_cache_gb=0, **SAVING)
    cramped = files_of_at_most(50_000)
    trainer._save_optimizer_and_scheduler = cramped(trainer._save_optimizer_and_scheduler)
    with pytest.raises(ZebraError, match=r"Cannot save .* GB free"):
        trainer.train()
    assert not (tmp_path / "checkpoint-1" / "optimizer.pt").exists()
    assert weights_hash(load_model(tmp_path / "checkpoint-1")) == weights_hash(trainer.reasoner)
    trainer.save_model()


def test_a_base_that_does_not_fit_is_explained(tmp_path):
    with files_of_at_most(50_000), pytest.raises(ZebraError, match="Cannot save"):
        make_trainer(tmp_path, load_model(TINY_ANOLE), lora_rank=2)


def test_a_kill_at_any_point_of_a_replacement_leaves_one_whole_model(tmp_path, monkeypatch):
    shared = ("config.json", "model.safetensors", "zebra_cot.json")
    old = dict.fromkeys((*shared, "ema/model.safetensors"), b"old") | {"notes": b"mine"}
    new = dict.fromkeys((*shared, "tokenizer.json"), b"new") | {"notes": b"mine"}
    folder, moments = tmp_path / "out", []
    write(folder, old)

    def record(change):
        def recording(*args, **options):
            moments.append(shutil.copytree(folder, tmp_path / str(len(moments))))
            return change(*args, **options)

        return recording

    with monkeypatch.context() as patch:
        for name in ("rename", "unlink"):
            patch.setattr(os, name, record(getattr(os, name)))
        ours = [folder / name for name in old if name != "notes"]
        with TrainingFolder(folder).replacing(lambda _: ours) as stage:
            write(stage, {name: data for name, data in new.items() if name != "notes"})
    outcomes = []
    for killed in moments:
        moment = contents(killed)
        if "model.safetensors" in moment:  # else nothing loads
            assert {moment.get(name) for name in shared} == {moment["model.safetensors"]}
        with TrainingFolder(killed).locked():
            outcomes.append([old, new].index(contents(killed)))
    assert outcomes == sorted(outcomes)
    assert min(outcomes.count(0), outcomes.count(1)) >= 4


def test_a_second_trainer_is_kept_out_and_cannot_swap_the_firsts_base(tmp_path):
    lora = {"lora_rank": 2, "max_steps": 1, "overwrite_output_dir": True, **SAVING}
    first = make_trainer(tmp_path, load_model(TINY_ANOLE), **lora)
    other = load_model(TINY_ANOLE)
    torch.nn.init.zeros_(other.lm_head.weight)
    second = make_trainer(tmp_path, other, **lora)

    def intrude():
        for attempt in (second.train, second.save_model):
            with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="Another run"):
                pool.submit(attempt).result()

    after_save(first, intrude).train()
    # The second may then replace it, but until it has, the first's adapters keep their base.
    with pytest.raises(KeyboardInterrupt):
        after_save(second, interrupt).train()
    for folder in (tmp_path, tmp_path / "checkpoint-1"):
        assert load_model(folder).lm_head.weight.any()
    second.pop_callback(second.callback_handler.callbacks[-1])
    second.train(True)
    for folder in (tmp_path, tmp_path / "checkpoint-1"):
        assert not load_model(folder).lm_head.weight.any()
    first.args.overwrite_output_dir = False
    with pytest.raises(InputError, match="already holds"):
        first.save_model()


def test_an_adapter_does_not_replace_its_own_base(used):
    for path in run_files.final_files(used):
        path.unlink()
    with pytest.raises(InputError, match="needs its base"):
        make_trainer(used, used / "checkpoint-2", lora_rank=2, **REPLACING).train()


def test_the_limit_on_checkpoints_spares_the_users_copy(tmp_path):
    def keep_a_copy():
        if not (tmp_path / "checkpoint-best").exists():
            shutil.copytree(tmp_path / "checkpoint-1", tmp_path / "checkpoint-best")

    trainer = make_trainer(tmp_path, max_steps=4, save_total_limit=2, **SAVING)
    after_save(trainer, keep_a_copy).train()
    steps = [path.name.removeprefix("checkpoint-") for path in tmp_path.glob("checkpoint-*")]
    assert sorted(steps) == ["3", "4", "best"]
    saved = torch.load(Path(tmp_path, "training_args.bin"), weights_only=False)
    assert saved.save_total_limit == trainer.args.save_total_limit == 2


def test_metrics_that_were_saved_before_training_stay(tmp_path):
    trainer = make_trainer(tmp_path)
    trainer.save_metrics("eval", {"eval_loss": 9.0})
    before = (tmp_path / "eval_results.json").read_bytes()
    trainer.train()
    assert (tmp_path / "eval_results.json").read_bytes() == before
