"""Open Anole and Chameleon checkpoints, and supply a VQ decoder where they lack one."""

import json
import pickle
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from accelerate.hooks import remove_hook_from_module
from accelerate.utils.modeling import get_state_dict_offloaded_model
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers.utils import logging

from zebra_cot.errors import InputError
from zebra_cot.trainers.models.anole import VQGAN_FILES
from zebra_cot.trainers.models.anole.model import Anole
from zebra_cot.trainers.models.checkpoint import CONFIG, WEIGHTS_INDEX, Checkpoint, check_tensors

VQ_PREFIX = "model.vqmodel."
DECODER_PREFIX = f"{VQ_PREFIX}decoder."
# No leading wildcard, which would also fetch the weights of a run's checkpoint-N folders.
MODEL_FILES = (CONFIG, WEIGHTS_INDEX, "model*.safetensors")
# Anole kept Chameleon's VQGAN, so this one suits every model derived from either.
VQGAN_REPO = Checkpoint("GAIR/Anole-7b-v0.1")
FULL_CODEBOOK_SIZE = 8192
PAPER_MODEL = r"Anole\WZebra\WCoT"


def load(
    checkpoint: Checkpoint,
    *,
    vqgan: str | PathLike[str] | None = None,
    **options: Any,
) -> Anole:
    """`vqgan` is the path of Meta's vqgan.ckpt. Other options go to `from_pretrained`."""
    if not (tokenizer := checkpoint.json("tokenizer.json")):
        raise InputError(f"{checkpoint.name} has no tokenizer.json. Copy it from the base model.")
    folder = checkpoint.folder(MODEL_FILES)
    try:
        with _quiet():
            model, report = Anole.from_pretrained(
                folder,
                use_safetensors=True,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
                **options,
            )
    except (OSError, SafetensorError) as error:
        raise InputError(f"Cannot read the weights of {checkpoint.name}: {error}") from error
    expected = {name: tensor.shape for name, tensor in model.state_dict().items()}
    found = expected | {name: shape for name, shape, _ in report["mismatched_keys"]}
    missing = set(report["missing_keys"])
    decoder = {name for name in expected if name.startswith(DECODER_PREFIX)}
    # Only a VQ decoder that is missing as a whole can be supplied.
    for name in missing - decoder if decoder <= missing else missing:
        del found[name]
    check_tensors(checkpoint.name, found, expected)
    if missing:
        model.make_decoder()  # one that was offloaded would have no tensors to fill
    _move_to_one_device(model.model.vqmodel)
    if missing:
        _load_decoder(model, Path(vqgan) if vqgan else _find_vqgan(checkpoint, model))
    model.set_tokenizer(Tokenizer.from_str(json.dumps(tokenizer)))
    if _is_paper_model(checkpoint):
        model.settings["image_fit"] = "crop"
    return model


def _is_paper_model(checkpoint: Checkpoint) -> bool:
    """Detect Anole-Zebra-CoT by Hub id, folder name or card title: its config is any Anole's."""
    name = Path(checkpoint.name).resolve().as_posix() if checkpoint.is_local else checkpoint.name
    if re.search(rf"{PAPER_MODEL}(/snapshots/\w+)?$", name, re.IGNORECASE):
        return True
    card = checkpoint.file("README.md")
    text = card.read_text(encoding="utf-8-sig", errors="replace") if card else ""
    return bool(re.search(rf"^# .*{PAPER_MODEL}", text, re.IGNORECASE | re.MULTILINE))


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide transformers' table of missing tensors: they are supplied, or named in an error."""
    level = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(level)


def _move_to_one_device(vq: nn.Module) -> None:
    """Put the VQGAN on one device, if `device_map` has split or offloaded it.

    As the last module it is offloaded first, and it reads its codebook without accelerate's hooks.
    """
    devices = [parameter.device for parameter in vq.parameters()]
    is_offloaded = torch.device("meta") in devices
    if is_offloaded or len(set(devices)) > 1:
        state = get_state_dict_offloaded_model(vq)
        remove_hook_from_module(vq, recurse=True)
        vq.load_state_dict(state, assign=True)
        vq.to("cpu" if is_offloaded else devices[0], torch.float32)


def _find_vqgan(checkpoint: Checkpoint, model: Anole) -> Path:
    is_full_size = model.config.vq_config.num_embeddings == FULL_CODEBOOK_SIZE
    remedy = (
        f"{checkpoint.name} has no VQ decoder, so it cannot draw. Put {VQGAN_FILES[1]} of "
        f"{VQGAN_REPO.name} beside its weights, or give its path as vqgan=."
    )
    for source in (checkpoint, VQGAN_REPO) if is_full_size else (checkpoint,):
        for name in VQGAN_FILES:
            try:
                if (path := source.file(name)) is not None:
                    return path
            except InputError as error:
                raise InputError(remedy) from error
    raise InputError(remedy)


def _load_decoder(model: Anole, path: Path) -> None:
    stored, vq = _read_vqgan(path), model.model.vqmodel
    wanted = {name: tensor for name, tensor in vq.state_dict().items() if "encoder" not in name}
    found = {name: stored[name].shape for name in wanted if name in stored}
    check_tensors(path, found, {name: tensor.shape for name, tensor in wanted.items()})
    codebook = "quantize.embedding.weight"
    # The tolerance allows for a checkpoint that was stored in bfloat16.
    if not torch.allclose(stored[codebook].float(), wanted[codebook].cpu(), rtol=0.01, atol=1e-4):
        raise InputError(f"{path} has a different codebook from the model, so it would draw noise.")
    vq.decoder.load_state_dict(
        {name: stored[f"decoder.{name}"] for name in vq.decoder.state_dict()}
    )


class _Stub:
    """Replaces any class or function that a Lightning checkpoint's pickle refers to."""

    def __init__(self, *_: Any) -> None: ...

    def __setstate__(self, _: Any) -> None: ...


def _read_vqgan(path: Path) -> dict[str, Tensor]:
    """Unpickle the tensors without importing or calling anything that the file refers to."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        foreign = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        stubs: list[Any] = [(type("Stub", (_Stub,), {}), name) for name in foreign]
        with torch.serialization.safe_globals(stubs):
            return dict(torch.load(path, map_location="cpu", weights_only=True)["state_dict"])
    except (pickle.UnpicklingError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is not a PyTorch checkpoint with a 'state_dict' that can be read as plain "
            f"tensors. Use {VQGAN_FILES[1]} of {VQGAN_REPO.name}."
        ) from error
