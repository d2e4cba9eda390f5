"""A release that drops a hook stops training with an error, and no private name goes unchecked."""

import inspect
import re
from importlib.metadata import version
from pathlib import Path

import pytest
import torch
from accelerate import Accelerator
from transformers import PreTrainedConfig, PreTrainedModel, Trainer, TrainingArguments
from trl import SFTTrainer

from tests.trainers.support import TINY_ANOLE, make_trainer
from zebra_cot import load_model
from zebra_cot.errors import ZebraError
from zebra_cot.trainers import private_api

ROOT = Path(__file__).parents[2]
PRIVATE = r"_[a-z]\w*"


def stop_using(monkeypatch, owner, name):
    """As a release would that keeps the definition, but calls something else."""

    def rename(names):
        return tuple("renamed" if x == name else x for x in names)

    for function in filter(inspect.isfunction, map(inspect.unwrap, vars(owner).values())):
        code = function.__code__
        renamed = code.replace(co_names=rename(code.co_names), co_consts=rename(code.co_consts))
        monkeypatch.setattr(function, "__code__", renamed)


@pytest.mark.parametrize(
    ("hook", "feature"),
    [
        ("_get_grad_norm", "the NaN guard"),
        ("_save_optimizer_and_scheduler", "EMA"),
        ("get_resumed_dataloader", "resuming"),
    ],
)
def test_a_hook_that_is_no_longer_called_is_reported(tmp_path, monkeypatch, hook, feature):
    stop_using(monkeypatch, Trainer, hook)
    message = f"transformers {version('transformers')} .* {hook}, .* {feature}.* pip install"
    with pytest.raises(ZebraError, match=message):
        make_trainer(tmp_path)


def test_a_hook_that_is_removed_is_reported(tmp_path, monkeypatch):
    monkeypatch.delattr(Trainer, "_load_best_model")
    with pytest.raises(ZebraError, match="_load_best_model"):
        make_trainer(tmp_path)


def test_loading_a_model_checks_its_names(monkeypatch):
    stop_using(monkeypatch, PreTrainedModel, "_keep_in_fp32_modules_strict")
    with pytest.raises(ZebraError, match="float32 autoencoders"):
        load_model(TINY_ANOLE)


def test_the_suggested_versions_are_the_pinned_ones():
    pins = (ROOT / "constraints.txt").read_text().split()
    assert {f"{name}=={pin}" for name, pin in private_api.TESTED_VERSIONS.items()} <= set(pins)


def test_every_private_name_that_the_trainers_use_is_checked():
    sources = (path for path in (ROOT / "trainers").rglob("*.py") if path.stem != "private_api")
    code = "\n".join(path.read_text() for path in sources)
    # On our own objects, a name is the library's if a base class has it too.
    bases = SFTTrainer, Trainer, TrainingArguments, PreTrainedModel, PreTrainedConfig
    library = "\n".join(inspect.getsource(inspect.getmodule(x)) for x in (*bases, Accelerator))
    inherited = {*re.findall(rf"self\.({PRIVATE})", library), *vars(torch.nn.Module())}
    members = set(re.findall(rf'(?:\.|    def |^    |")({PRIVATE})', code, re.MULTILINE))
    ours = set(re.findall(rf"(?:self\.|def )({PRIVATE})", code))
    used = (members & inherited) | (set(re.findall(rf"[\w)]\.({PRIVATE})", code)) - ours)
    checked = set(re.findall(rf"\b{PRIVATE}", inspect.getsource(private_api)))
    assert {"_n_gpu", "_version", "_run_epoch", "_forward_hooks", "_supports_sdpa"} <= used
    assert used - checked == set()
