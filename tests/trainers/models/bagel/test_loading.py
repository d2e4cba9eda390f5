import json
import math
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from tests.support import DATA
from tests.trainers.models.bagel.support import TINY, mixed_traces
from zebra_cot import load_model
from zebra_cot.errors import InputError
from zebra_cot.trainers import is_reasoner
from zebra_cot.trainers.models import checkpoint
from zebra_cot.trainers.models.bagel import authors_layout
from zebra_cot.trainers.models.bagel.loading import tensor_shapes
from zebra_cot.trainers.models.bagel.model import Bagel
from zebra_cot.trainers.models.bagel.modeling.config import BagelConfig
from zebra_cot.trainers.models.checkpoint import check_tensors
from zebra_cot.trainers.models.lineage import TrainingRun
from zebra_cot.trainers.models.protocol import TrainingExample

LAYER = "language_model.model.layers.1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(TINY, tmp_path / "bagel")


def losses(model):
    batch = model.make_batch([TrainingExample(trace, 0) for trace in mixed_traces()[:2]])
    with torch.no_grad():
        return {name: float(x) for name, x in model(**batch.inputs)["sums"].items()}


@pytest.mark.parity
def test_the_full_size_model_takes_every_published_tensor(tmp_path):
    text = {"hidden_size": 3584, "intermediate_size": 18944, "num_hidden_layers": 28}
    text |= {"num_attention_heads": 28, "num_key_value_heads": 4, "vocab_size": 152064}
    vision = {"hidden_size": 1152, "intermediate_size": 4304, "num_hidden_layers": 27}
    vision |= {"num_attention_heads": 16, "patch_size": 14, "image_size": 980}
    for name, values in {"llm_config.json": text, "vit_config.json": vision}.items():
        (tmp_path / name).write_text(json.dumps(values))
    listed = json.loads((DATA / "bagel-7b-tensors.json").read_text())
    shapes = listed["model"] | {f"vae.{name}": shape for name, shape in listed["vae"].items()}
    assert sum(map(math.prod, shapes.values())) == 14_607_260_128 + 83_819_683
    config = authors_layout.read_config(checkpoint.Checkpoint(str(tmp_path)))
    check_tensors("BAGEL-7B-MoT", shapes, tensor_shapes(config))
    with torch.device("meta"):
        model = Bagel(BagelConfig())
        model.load_state_dict({name: torch.empty(shape) for name, shape in shapes.items()})
    assert model.config.text_config.rope_parameters["rope_theta"] == 1e6


@pytest.mark.parametrize("name", ["model_bf16.safetensors", "model.safetensors"])
def test_other_weight_file_names_and_an_unrelated_config_json(tiny, folder, name):
    (folder / "ema.safetensors").rename(folder / name)
    (folder / "config.json").write_text('{"model_type": "bagel", "name": ["BAGEL-7B-MoT"]}')
    (folder / "tokenizer.json").unlink()
    assert is_reasoner(folder)
    assert losses(load_model(folder, device_map=None, dtype=torch.float32)) == losses(tiny)


@pytest.mark.parametrize(
    ("file", "name", "value", "message"),
    [
        ("ema", f"{LAYER}.mlp_moe_gen.up_proj.weight", None, "is missing"),
        ("ema", "llm2vae.bias", torch.zeros(3), r"has shape \[3\] instead of \[64\]"),
        ("ema", f"{LAYER}.extra.weight", torch.zeros(3), "is unexpected"),
        ("ae", "decoder.conv_out.weight", None, "is missing"),
    ],
)
def test_a_wrong_tensor_is_named(folder, file, name, value, message):
    tensors = {**load_file(TINY / f"{file}.safetensors"), name: value}
    save_file({k: x for k, x in tensors.items() if x is not None}, folder / f"{file}.safetensors")
    with pytest.raises(InputError, match=f"{name} {message}"):
        load_model(folder)


@pytest.mark.parametrize("name", ["ae.safetensors", "ema.safetensors", "vit_config.json"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(InputError, match=name):
        load_model(folder)


def test_a_download_that_was_cut_short_is_named(folder):
    (folder / "ema.safetensors").write_bytes((TINY / "ema.safetensors").read_bytes()[:300_000])
    with pytest.raises(InputError, match=r"ema\.safetensors is damaged or incomplete"):
        load_model(folder)


def test_stored_bfloat16_stays_so_beside_a_float32_vae(tiny):
    model = load_model(TINY, dtype="auto", device_map=None)
    for name, parameter in model.named_parameters():
        assert parameter.dtype == (torch.float32 if name.startswith("vae.") else torch.bfloat16)
    assert losses(model) == pytest.approx(losses(tiny), rel=0.05)
    assert model.reason("Why?", max_new_tokens=2).stop_reason == "max_new_tokens"


def test_a_model_spread_over_devices_gives_the_same_losses(tiny, tmp_path):
    device_map = {name: "cpu" for name, _ in tiny.named_children() if name != "language_model"}
    for name in ("embed_tokens", "layers.0", "norm", "norm_moe_gen", "rotary_emb"):
        device_map[f"language_model.model.{name}"] = "cpu"
    device_map |= dict.fromkeys([LAYER, "language_model.lm_head", "vit_model", "vae"], "disk")
    model = load_model(TINY, dtype=torch.float32, device_map=device_map, offload_folder=tmp_path)
    assert model.get_output_embeddings().weight.is_meta
    assert losses(model) == pytest.approx(losses(tiny))


def test_writing_back_gives_the_authors_files(tiny, tmp_path):
    tiny.save_authors_layout(tmp_path, "ema.safetensors")
    for name in ("ema.safetensors", "ae.safetensors"):
        written, original = load_file(tmp_path / name), load_file(TINY / name)
        assert written.keys() == original.keys()
        for key, tensor in original.items():
            assert torch.equal(written[key].to(tensor.dtype), tensor), key
    for name in ("llm_config.json", "vit_config.json", "vocab.json"):
        written, original = (json.loads((at / name).read_text()) for at in (tmp_path, TINY))
        changed = {key for key, value in original.items() if written.get(key) != value}
        assert changed <= {"sliding_window", "torch_dtype"}
    assert (tmp_path / "merges.txt").read_text() == (TINY / "merges.txt").read_text()
    assert losses(load_model(tmp_path, dtype=torch.float32, device_map=None)) == losses(tiny)
    with pytest.raises(InputError, match=r"already holds ema\.safetensors"):
        tiny.save_authors_layout(tmp_path)


def test_the_authors_layout_keeps_the_lineage_and_is_not_hidden_by_ours(tmp_path):
    model = load_model(TINY)
    model.lineage = model.lineage.after(TrainingRun(settings={"Steps": 3}))
    model.save_authors_layout(tmp_path / "theirs")
    assert load_model(tmp_path / "theirs").lineage == model.lineage
    model.save_pretrained(tmp_path / "ours")
    with pytest.raises(InputError, match=r"already holds model\.safetensors"):
        model.save_authors_layout(tmp_path / "ours")


def test_our_own_layout_in_shards(tiny, tmp_path):
    tiny.save_pretrained(tmp_path, max_shard_size="2MB")
    assert (tmp_path / "model.safetensors.index.json").exists()
    assert losses(load_model(tmp_path, dtype=torch.float32, device_map=None)) == losses(tiny)
