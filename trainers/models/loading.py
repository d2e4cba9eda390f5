"""Find a model's family, and open its checkpoint."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from zebra_cot.errors import InputError, check_known, needs_extra
from zebra_cot.hashing import digest
from zebra_cot.trainers.models.checkpoint import (
    ADAPTER_CONFIG,
    BASE_FOLDER,
    CONFIG,
    MANIFEST,
    Checkpoint,
)
from zebra_cot.trainers.models.identity import content_identity, file_hashes
from zebra_cot.trainers.models.lineage import Lineage
from zebra_cot.trainers.models.protocol import Family, Reasoner
from zebra_cot.trainers.models.registry import families, presets

DTYPES = ("auto", "bfloat16", "float16", "float32")
_RESTORE = f'Restore it, or give the folder of a copy as "name" in the adapter\'s {MANIFEST}.'


def is_reasoner(name_or_path: str | PathLike[str]) -> bool:
    """Whether this folder or Hub id is a model of one of our families. Downloads no weights."""
    if _is_preset(name_or_path):
        return True
    checkpoint = Checkpoint.named(name_or_path)
    return bool(checkpoint.record(MANIFEST)) or any(x.recognises(checkpoint) for x in families())


def load_model(
    name_or_path: str | PathLike[str],
    *,
    revision: str | None = None,
    dtype: Any = None,
    **options: Any,
) -> Reasoner:
    """Open a folder or Hub id, ready to `reason`. A LoRA adapter is merged into its base.

    Every family takes `dtype` and `device_map`, as transformers does. By default a model goes to
    the GPU in bfloat16, or else stays on the CPU in float32. "auto" keeps the stored dtype.
    """
    if _is_preset(name_or_path):
        raise InputError(
            f"{name_or_path} is a preset, which has no weights yet. Train it with ZebraSFTTrainer "
            "or `zebra-cot train`, then load the output folder."
        )
    checkpoint = Checkpoint.named(name_or_path, revision)
    manifest = checkpoint.record(MANIFEST)
    with needs_extra("train"):
        from zebra_cot.trainers.private_api import check_model_api  # it imports torch

        check_model_api()
        options = device_options(dtype) | options
        if "base" in manifest:
            model = _load_adapter(checkpoint, manifest["base"], options)
        else:
            model = _family(checkpoint).load(checkpoint, **options)
    model.settings.update(manifest.get("settings", {}))
    model.lineage = Lineage.read(checkpoint)
    return model.eval()


def device_options(dtype: Any = None) -> dict[str, Any]:
    """The `dtype` and `device_map` to load any model with.

    The default ignores the stored dtype. Training saves float32, and a tuned model would otherwise
    take twice the memory of its base, and be compared with it at another precision.
    """
    import torch

    if isinstance(dtype, str):
        check_known("dtype", dtype, DTYPES)
    if torch.cuda.is_available():
        return {"dtype": dtype or torch.bfloat16, "device_map": "auto"}
    return {"dtype": dtype or torch.float32, "device_map": None}


def dtype_name(model: Any) -> str:
    """The language model's dtype. Its autoencoder stays in float32."""
    return str(model.get_input_embeddings().weight.dtype).removeprefix("torch.")


def model_identity(name_or_path: str | PathLike[str], revision: str | None = None) -> str:
    """A content hash of a model that is on disk, including its base if it is an adapter.

    It works for any transformers model. Copying a folder does not change it.
    """
    checkpoint = Checkpoint.named(name_or_path, revision)
    own = content_identity(checkpoint)
    if base := checkpoint.base:
        pinned = base.get("files") or content_identity(find_base(checkpoint, base))
        return digest(own, pinned, base["options"])
    name = checkpoint.json(ADAPTER_CONFIG).get("base_model_name_or_path")
    # transformers prefers the model in the adapter's own folder, where there is one.
    if name and checkpoint.file(CONFIG) is None:
        return digest(own, content_identity(Checkpoint.named(name)))
    return own


def _is_preset(name: str | PathLike[str]) -> bool:
    return name in presets() and not Path(name).is_dir()


def _family(checkpoint: Checkpoint) -> Family:
    for family in families():
        if family.recognises(checkpoint):
            return family
    checkpoint.json(CONFIG)  # which raises if that file is damaged
    names = " or ".join(family.name.title() for family in families())
    raise InputError(
        f"{checkpoint.name} holds no {names} checkpoint. Give a training run's output folder, one "
        "of its checkpoint-N folders, or a Hub id."
    )


def _load_adapter(adapter: Checkpoint, base: Mapping[str, Any], options: Mapping[str, Any]) -> Any:
    from peft import PeftModel

    source = find_base(adapter, base)
    check_base(adapter.name, source, base)
    if "files" not in base and "revision" not in base["options"]:
        _check_lineage(adapter, source)
    model = load_model(source.name, **{**base["options"], **options})
    return PeftModel.from_pretrained(model, str(adapter.folder(["adapter_*"]))).merge_and_unload()


def find_base(adapter: Checkpoint, base: Mapping[str, Any]) -> Checkpoint:
    """A base with no name is in base/, inside the adapter's folder or beside a checkpoint-N."""
    if (name := base["name"]) is None:
        folder = adapter.folder([f"{BASE_FOLDER}/*"]).resolve()
        name = next((at for at in (folder, folder.parent) if (at / BASE_FOLDER).is_dir()), folder)
        name /= BASE_FOLDER
    return Checkpoint.named(name, base["options"].get("revision"))


def _check_lineage(adapter: Checkpoint, source: Checkpoint) -> None:
    """For an adapter that stored no hashes of its base, detect retraining from the lineages."""
    expected, found = (
        [(run.settings, run.measured.get("loss")) for run in Lineage.read(checkpoint).runs]
        for checkpoint in (adapter, source)
    )
    if expected and found not in (expected[:-1], expected, []):
        raise InputError(
            f"The base of {adapter.name}, {source.name}, has been trained again since the adapter "
            f"was trained on it. {_RESTORE}"
        )


def check_base(adapter: str, source: Checkpoint, base: Mapping[str, Any]) -> None:
    """Refuse a base whose files differ from the stored hashes. A Hub base is pinned by commit."""
    if not source.is_local and ("files" in base or Path(source.name).is_absolute()):
        raise InputError(f"The base of {adapter} is no longer in {source.name}. {_RESTORE}")
    if source.base:
        raise InputError(f"The base of {adapter}, {source.name}, is now itself an adapter.")
    if "files" not in base:
        return
    differences = file_hashes(Path(source.name)).items() ^ base["files"].items()
    if changed := sorted({name for name, _ in differences}):
        raise InputError(
            f"The base of {adapter}, {source.name}, has changed since the adapter was trained "
            f"on it: {', '.join(changed)}. {_RESTORE}"
        )
