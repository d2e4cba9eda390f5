import pytest
import torch
from safetensors.torch import load_file
from transformers import TrainerCallback

from tests.trainers.models.bagel.support import TINY
from tests.trainers.support import make_trainer
from zebra_cot import load_model
from zebra_cot.errors import InputError

SAVING = {"max_steps": 3, "save_strategy": "steps", "save_steps": 2}


def test_the_average_weighs_each_step_and_not_the_start(tmp_path):
    trainer, history = make_trainer(tmp_path, TINY, max_steps=3, ema_decay=0.5), []

    class Note(TrainerCallback):
        def on_step_end(self, *_, **__):
            history.append(trainer.reasoner.llm2vae.weight.detach().clone())

    trainer.add_callback(Note())
    trainer.train()
    wanted = (history[0] + 2 * history[1] + 4 * history[2]) / 7
    torch.testing.assert_close(load_model(tmp_path / "ema").llm2vae.weight, wanted)
    assert torch.equal(load_model(tmp_path).llm2vae.weight, history[2])


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({"model": TINY, "packing": True, "max_length": 400}, "model.safetensors"),
        ({"model": "anole-nano", "nano_fit_steps": 1, "lora_rank": 2}, "adapter_model.safetensors"),
    ],
)
def test_a_resumed_run_ends_with_the_same_average(tmp_path, settings, weights):
    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    make_trainer(whole, ema_decay=0.9, **SAVING, **settings).train()
    make_trainer(resumed, ema_decay=0.9, **SAVING, **settings).train(str(whole / "checkpoint-2"))
    torch.testing.assert_close(*(load_file(run / "ema" / weights) for run in (whole, resumed)))
    average, last = (load_model(folder).state_dict() for folder in (resumed / "ema", resumed))
    assert any(not torch.equal(average[name], last[name]) for name in last)


def test_a_run_without_an_average_cannot_resume_with_one(tmp_path):
    make_trainer(tmp_path, **SAVING).train()
    with pytest.raises(InputError, match=r"Cannot resume: .* ema_decay None"):
        make_trainer(tmp_path, ema_decay=0.9, **SAVING).train(True)
