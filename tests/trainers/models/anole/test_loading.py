import argparse
import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForImageTextToText

from tests.trainers.support import TINY_ANOLE, tiles
from zebra_cot.errors import InputError
from zebra_cot.trainers import load_model

WEIGHTS = load_file(TINY_ANOLE / "model.safetensors")
VQ = {
    name.removeprefix("model.vqmodel."): tensor.float()
    for name, tensor in WEIGHTS.items()
    if "vqmodel" in name
}


def copy_with(folder, weights):
    shutil.copytree(TINY_ANOLE, folder, dirs_exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    return folder


@pytest.fixture
def without_decoder(tmp_path):
    return copy_with(tmp_path, {k: v for k, v in WEIGHTS.items() if ".decoder." not in k})


def assert_complete(model):
    expected = {name: tensor.float() for name, tensor in WEIGHTS.items()}
    torch.testing.assert_close(dict(model.float().cpu().state_dict()), expected, atol=0, rtol=0)


def test_a_sharded_save_keeps_the_decoder_the_tokenizer_and_the_settings(tmp_path):
    model = load_model(TINY_ANOLE)
    model.settings["image_fit"] = "crop"
    model.save_pretrained(tmp_path, max_shard_size="1MB")
    assert len(list(tmp_path.glob("*.safetensors"))) > 2
    again = load_model(tmp_path)
    assert_complete(again)
    assert again.settings == {"image_size": 32, "image_fit": "crop", "guidance": "twgi"}
    assert again.vocabulary.encode("a  b\n") == model.vocabulary.encode("a  b\n")
    stock = AutoModelForImageTextToText.from_pretrained(tmp_path)
    assert torch.equal(stock.lm_head.weight.float(), again.lm_head.weight)


class Planted:
    """Unpickled freely, this makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return shutil.copyfile, (__file__, str(self.path))


def test_the_decoder_comes_from_a_lightning_file_whose_objects_are_not_run(without_decoder):
    marker = without_decoder / "marker"
    lightning = {
        "state_dict": VQ | {"loss.discriminator.weight": torch.ones(1)},
        "callbacks": {argparse.ArgumentParser: {"best": torch.ones(())}},
        "hyper_parameters": argparse.Namespace(rate=1),
        "planted": Planted(marker),
    }
    torch.save(lightning, without_decoder / "vqgan.ckpt")
    assert_complete(load_model(without_decoder))
    assert not marker.exists()


def test_the_vqgan_may_lie_elsewhere(without_decoder, tmp_path_factory):
    with pytest.raises(InputError, match=r"no VQ decoder.*vqgan\.ckpt"):
        load_model(without_decoder)
    path = tmp_path_factory.mktemp("meta") / "other.ckpt"
    torch.save({"state_dict": VQ}, path)
    assert_complete(load_model(without_decoder, vqgan=path, dtype=torch.bfloat16))


@pytest.mark.parametrize("has_decoder", [True, False])
def test_a_model_that_is_partly_offloaded_reads_and_draws(model, without_decoder, has_decoder):
    torch.save({"state_dict": VQ}, without_decoder / "vqgan.ckpt")
    device_map = dict.fromkeys(["model.layers", "model.norm", "model.rotary_emb"], "cpu")
    device_map |= dict.fromkeys(["model.embed_tokens", "model.vqmodel", "lm_head"], "disk")
    options = {"dtype": torch.float32, "device_map": device_map, "offload_folder": without_decoder}
    spread = load_model(TINY_ANOLE if has_decoder else without_decoder, **options)
    assert spread.lm_head.weight.is_meta
    (codes,) = spread.image_codes([tiles(0)])
    assert [codes] == model.image_codes([tiles(0)])
    assert spread.render(codes) == model.render(codes)
    question, limits = ["Why?", tiles(0)], {"max_new_tokens": 4, "max_images": 1, "seed": 0}
    assert spread.reason(question, **limits) == model.reason(question, **limits)


def test_the_vqgan_ignores_the_trainers_tf32(model):
    backends, seen = (torch.backends.cudnn.conv, torch.backends.cuda.matmul), []

    def note(*_):
        seen.extend(backend.fp32_precision for backend in backends)

    with torch.backends.flags(fp32_precision="tf32"):  # as TrainingArguments sets it
        with model.model.vqmodel.quantize.register_forward_hook(note):
            model.encode_pixels(torch.zeros(1, 3, 32, 32))
        note()
    assert seen == ["ieee", "ieee", "tf32", "tf32"]
    assert torch.get_float32_matmul_precision() == "highest"


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"weights": VQ}, "state_dict"),
        ({"state_dict": {k: v for k, v in VQ.items() if k != "decoder.conv_in.bias"}}, "conv_in"),
        ({"state_dict": VQ | {"decoder.conv_out.bias": torch.ones(5)}}, r"conv_out.bias.*\[5\]"),
        ({"state_dict": VQ | {"quantize.embedding.weight": torch.ones(64, 8)}}, "codebook"),
        (b"version https://git-lfs.github.com/spec/v1", "not a PyTorch checkpoint"),
    ],
)
def test_a_wrong_vqgan(without_decoder, contents, message):
    path = without_decoder / "vqgan.ckpt"
    path.write_bytes(contents) if isinstance(contents, bytes) else torch.save(contents, path)
    with pytest.raises(InputError, match=message):
        load_model(without_decoder)


@pytest.mark.parametrize(
    "name", ["model.layers.1.self_attn.q_norm.bias", "model.vqmodel.decoder.conv_in.weight"]
)
def test_missing_and_misshapen_tensors_are_named(tmp_path, name):
    with pytest.raises(InputError, match=f"{name} is missing"):
        load_model(copy_with(tmp_path, {k: v for k, v in WEIGHTS.items() if k != name}))
    with pytest.raises(InputError, match=rf"{name} has shape \[3\]"):
        load_model(copy_with(tmp_path, WEIGHTS | {name: torch.ones(3)}))


def test_damaged_files(tmp_path):
    weights = copy_with(tmp_path, WEIGHTS) / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(InputError, match="Cannot read the weights"):
        load_model(tmp_path)
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(InputError, match=r"tokenizer\.json"):
        load_model(tmp_path)


def test_a_newer_format_is_refused(tmp_path):
    (copy_with(tmp_path, WEIGHTS) / "zebra_cot.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="Upgrade"):
        load_model(tmp_path)
