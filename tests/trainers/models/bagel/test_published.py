"""The paper's checkpoint as it is published, with small random weights."""

import json
import math

import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.hub import Hub, Repo
from tests.trainers.models.bagel.published import write_published
from zebra_cot import load_model
from zebra_cot.cli import app
from zebra_cot.trainers import is_reasoner

NAME = "multimodal-reasoning-lab/Bagel-Zebra-CoT"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return write_published(tmp_path_factory.mktemp("published") / "model")


def assert_has_the_real_ids(model, tiny):
    processor = model.processor
    markers = processor.text_start, processor.text_end, processor.vision_start, processor.vision_end
    assert markers == (151_644, 151_645, 151_652, 151_653)
    text = "The rook's 2 moves:\n  a1-a8, ×é."
    assert model.tokenizer.encode(text) == tiny.tokenizer.encode(text)


def test_it_loads_from_the_hub_and_again_after_saving(published, tiny, tmp_path, monkeypatch):
    hub = Hub(tmp_path / "home")
    hub.point_here(monkeypatch)
    hub.repos["model", NAME] = Repo({path.name: path.read_bytes() for path in published.iterdir()})
    try:
        assert is_reasoner(NAME)
        model = load_model(NAME)
    finally:
        hub.close()
    assert_has_the_real_ids(model, tiny)
    model.save_pretrained(tmp_path / "saved")
    assert_has_the_real_ids(load_model(tmp_path / "saved"), tiny)


def test_it_trains_on_real_rows_generates_and_is_evaluated(published, samples, tmp_path):
    def run(*args):
        done = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    rows, tuned, page = tmp_path / "rows", tmp_path / "tuned", tmp_path / "trace.html"
    run("import", samples / "published/zebra_cot.jsonl", "--out", rows, "--config", "chess", "maze")
    one_step = "--max_steps", 1, "--per_device_train_batch_size", 1, "--warmup_steps", 0
    one_step += "--logging_steps", 1, "--save_strategy", "no", "--configs", "chess"
    said = run("train", "--model", published, "--dataset", rows, "--output_dir", tuned, *one_step)
    assert "leaving out 0 rows" in said
    logged = json.loads((tuned / "trainer_state.json").read_text())["log_history"][0]
    assert logged["text_loss"] == pytest.approx(math.log(152_064), rel=0.05)
    assert 0 < logged["image_loss"] < math.inf

    Image.new("RGB", (64, 48), "red").save(picture := tmp_path / "board.png")
    brief = "--max-new-tokens", 3, "--max-images", 1, "--option", "denoising_steps=2"
    run("generate", tuned, "--question", "Who wins?", "--image", picture, "--out", page, *brief)
    assert "Who wins?" in page.read_text()

    asked = "--split", "train", "--configs", "chess", "--conditions", "q,1mt", *brief
    for model in (published, tuned):
        run("eval", rows, "--model", model, "--out", tmp_path / "run", *asked)
        results = json.loads((tmp_path / "run/results.json").read_text())
        assert results["usage"]["answered"] == 2
        assert [total["output_tokens"] > 0 for total in results["conditions"].values()] == [
            True
        ] * 2
