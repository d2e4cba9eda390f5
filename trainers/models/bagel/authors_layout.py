"""Read and write the authors' checkpoint layout: two weight files and a config for each part."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from zebra_cot.errors import InputError
from zebra_cot.io.atomic import atomic_path, write_json
from zebra_cot.trainers.models.bagel import EXTRA_CONFIG, TEXT_CONFIG
from zebra_cot.trainers.models.bagel.modeling.config import BagelConfig
from zebra_cot.trainers.models.bagel.modeling.network import BagelNetwork
from zebra_cot.trainers.models.checkpoint import Checkpoint

VISION_CONFIG = "vit_config.json"
# Bagel-Zebra-CoT's, then BAGEL's.
WEIGHT_FILES = ("model_bf16.safetensors", "ema.safetensors")
VAE_FILE, VAE_PREFIX = "ae.safetensors", "vae."

# Our names for the keys of EXTRA_CONFIG.
EXTRA_NAMES = {
    "latent_patch_size": "latent_patch_size",
    "max_latent_size": "latent_grid",
    "vit_max_num_patch_per_side": "vit_grid",
    "connector_act": "connector_act",
}
VAE_NAMES = {
    "ch": "base_channels",
    "ch_mult": "multipliers",
    "num_res_blocks": "blocks",
    "z_channels": "latent_channels",
    "scale_factor": "scale",
    "shift_factor": "shift",
}


def read_config(checkpoint: Checkpoint) -> BagelConfig:
    for name in (TEXT_CONFIG, VISION_CONFIG):
        checkpoint.required_file(name)
    extra = checkpoint.json(EXTRA_CONFIG)
    config = BagelConfig(
        text_config={**checkpoint.json(TEXT_CONFIG), "tie_word_embeddings": False},
        vision_config=checkpoint.json(VISION_CONFIG),
        vae_config=_renamed(extra.get("vae", {}), VAE_NAMES),
        **_renamed(extra, EXTRA_NAMES),
    )
    # SigLIP's last layer is declared, but neither stored nor used.
    config.vision_config.num_hidden_layers -= 1
    return config


def read_settings(checkpoint: Checkpoint) -> dict[str, Any]:
    """Decoding resizes pictures as training did, so the limits for inference are not read."""
    limits = checkpoint.json(EXTRA_CONFIG).get("resize", {})
    return _renamed(limits, {"train_vae": "vae_resize", "train_vit": "vit_resize"})


def open_weights(checkpoint: Checkpoint) -> dict[str, Any]:
    """Every tensor under our name for it, as a lazy safetensors slice."""
    vae = open_tensors(checkpoint.required_file(VAE_FILE))
    return {
        **open_tensors(_weight_file(checkpoint)),
        **{VAE_PREFIX + name: tensor for name, tensor in vae.items()},
    }


def open_tensors(path: Path) -> dict[str, Any]:
    try:
        file = safe_open(path, "pt")
    except SafetensorError as error:
        raise InputError(f"{path} is damaged or incomplete ({error}). Fetch it again.") from error
    return {name: file.get_slice(name) for name in file.keys()}  # noqa: SIM118


def write(network: BagelNetwork, folder: Path, weights_name: str, dtype: torch.dtype) -> None:
    if weights_name not in WEIGHT_FILES:
        raise InputError(f"The authors' code reads {' or '.join(WEIGHT_FILES)}.")
    # Any of these would be loaded instead of the new weights, or together with the new files.
    ours = ("adapter_model.safetensors", "model.safetensors", "model-*.safetensors")
    conflicts = [name for name in (*WEIGHT_FILES, *ours) if name != weights_name]
    if others := [x.name for name in conflicts for x in folder.glob(name)]:
        raise InputError(f"{folder} already holds {others[0]}. Choose another folder.")
    state = network.state_dict()
    if any(".lora_" in name or tensor.is_meta for name, tensor in state.items()):
        raise InputError("Load the model with load_model, without offloading, before exporting it.")
    # The position embeddings are not weights, and keep their precision.
    rest = {
        name: tensor.to("cpu", tensor.dtype if name.endswith(".pos_embed") else dtype)
        for name, tensor in state.items()
        if not name.startswith(VAE_PREFIX)
    }
    for name, tensors in ((weights_name, rest), (VAE_FILE, network.vae.state_dict())):
        with atomic_path(folder / name) as scratch:
            save_file({key: x.contiguous() for key, x in tensors.items()}, scratch)
    for name, value in _configs(network.config, network.settings).items():
        write_json(folder / name, value)
    network.tokenizer.save_pretrained(folder)
    # The authors' tokenizer reads vocab.json and merges.txt, which transformers no longer writes.
    network.tokenizer.backend_tokenizer.model.save(str(folder))


def _configs(config: BagelConfig, settings: Mapping[str, Any]) -> dict[str, Any]:
    text, vision = config.text_config.to_dict(), config.vision_config.to_dict()
    # Their version of transformers reads only rope_theta.
    text["rope_theta"] = text.pop("rope_parameters")["rope_theta"]
    vision["num_hidden_layers"] += 1
    extra = {theirs: getattr(config, ours) for theirs, ours in EXTRA_NAMES.items()}
    extra["vae"] = {theirs: getattr(config.vae_config, ours) for theirs, ours in VAE_NAMES.items()}
    extra["resize"] = {"train_vae": settings["vae_resize"], "train_vit": settings["vit_resize"]}
    return {TEXT_CONFIG: text, VISION_CONFIG: vision, EXTRA_CONFIG: extra}


def _weight_file(checkpoint: Checkpoint) -> Path:
    for name in WEIGHT_FILES:
        if path := checkpoint.file(name):
            return path
    # The authors' trainer writes model.safetensors, and people rename it.
    others = [path for path in Path(checkpoint.name).glob("*.safetensors") if path.name != VAE_FILE]
    if len(others) != 1:
        raise InputError(
            f"{checkpoint.name} has no {' or '.join(WEIGHT_FILES)}. Give its weights either name."
        )
    return others[0]


def _renamed(values: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    return {ours: values[theirs] for theirs, ours in names.items() if theirs in values}
