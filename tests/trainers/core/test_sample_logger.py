import sys
from unittest import mock

import numpy as np
import pytest
import torch
from PIL import Image
from transformers.integrations import (
    MLflowCallback,
    TensorBoardCallback,
    TrackioCallback,
    WandbCallback,
)

from tests.trainers.support import as_dataset, logged, make_trainer, tiles, toy_row
from zebra_cot import Trace
from zebra_cot.errors import InputError
from zebra_cot.trainers.core.sample_logger import _log_image
from zebra_cot.trainers.core.sample_sheet import draw_sheet


def test_samples_are_saved_and_tracked_and_leave_training_as_it_was(tmp_path):
    def trainer_with_dropout(**settings):
        settings["overwrite_output_dir"] = True
        trainer = make_trainer(tmp_path, eval_rows=as_dataset([toy_row(20)]), **settings)
        for layer in trainer.reasoner.decoder_layers:
            layer.self_attn.attention_dropout = 0.5
        return trainer

    plain = trainer_with_dropout(max_steps=3)
    plain.train()
    sampled = trainer_with_dropout(
        max_steps=3, sample_steps=2, sample_options={"max_new_tokens": 3}
    )
    reason, asked = sampled.reasoner.reason_batch, []

    def reason_and_use_randomness(questions, **options):
        asked.extend(question[0] for question in questions)
        torch.rand(1)
        return reason(questions, **options)

    sampled.reasoner.reason_batch = reason_and_use_randomness
    board = mock.Mock(spec=TensorBoardCallback, tb_writer=mock.Mock())
    for event in (name for name in dir(TensorBoardCallback) if name.startswith("on_")):
        getattr(board, event).return_value = None
    sampled.callback_handler.callbacks.append(board)
    sampled.train()
    assert logged(sampled) == logged(plain)
    assert asked == ["Puzzle 20: how many steps?"] * 2
    for call, step in zip(board.tb_writer.add_image.call_args_list, (2, 3), strict=True):
        saved = Image.open(tmp_path / "samples" / f"question-0-step-00000{step}.png")
        assert np.array_equal(call.args[1], saved)
        assert call.args[2] == step


def test_other_trackers_get_the_sheet_through_their_own_modules(monkeypatch):
    wandb, trackio, mlflow = clients = mock.Mock(), mock.Mock(), mock.Mock()
    trackers = {"wandb": WandbCallback, "trackio": TrackioCallback, "mlflow": MLflowCallback}
    sheet = tiles(0)
    for (name, tracker), client in zip(trackers.items(), clients, strict=True):
        monkeypatch.setitem(sys.modules, name, client)
        _log_image(mock.Mock(spec=tracker), "q", sheet, 3)
    for client in (wandb, trackio):
        client.Image.assert_called_once_with(sheet)
        client.log.assert_called_once_with({"samples/q": client.Image(), "train/global_step": 3})
    mlflow.log_image.assert_called_once_with(sheet, key="q", step=3)


def test_a_sheet_shows_the_drawings_and_bounds_a_long_trace():
    wanted = Trace(["?", Image.new("L", (3000, 2))], ["word " * 5000, tiles(0)] * 40, "1")
    sheet = draw_sheet(wanted, Trace("?", ["", Image.new("RGB", (8, 8), "orange")]), "Model")
    assert sheet.height < 2000
    assert (np.asarray(sheet) == (255, 165, 0)).all(-1).sum() == 192**2


def test_a_wrong_sample_option_fails_before_training(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'max_images'"):
        make_trainer(tmp_path, sample_steps=1, sample_options={"max_image": 1})
