"""FSDP2 sharding, since a 7B model's optimiser state does not fit on one GPU.

Ranks must all-gather the same modules in the same order. accelerate's own policy would also wrap
the autoencoder, the ViT and the LM head, which each rank calls a different number of times.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from safetensors.torch import load_file
from torch import nn
from torch.distributed.checkpoint.state_dict import StateDictOptions, set_model_state_dict
from torch.distributed.fsdp import FSDPModule, MixedPrecisionPolicy, OffloadPolicy, fully_shard
from transformers import TrainingArguments
from transformers.integrations import is_deepspeed_zero3_enabled
from transformers.training_args import ParallelMode

from zebra_cot.errors import InputError
from zebra_cot.trainers.models.protocol import Reasoner

COMPUTE_DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}


def check_launch(args: TrainingArguments) -> None:
    """Refuse what cannot work before a large model is loaded."""
    if args.fsdp and args.parallel_mode != ParallelMode.DISTRIBUTED:
        raise InputError("fsdp needs a launcher. Start with torchrun or accelerate, or unset it.")
    if is_deepspeed_zero3_enabled():
        raise InputError(
            "DeepSpeed ZeRO-3 would hang when ranks have different numbers of images. "
            "Shard with `fsdp: true` instead."
        )


def shard(model: nn.Module, reasoner: Reasoner, accelerator: Accelerator) -> None:
    """One FSDP unit for each decoder layer, and one for the rest except the frozen autoencoder.

    `model` is `reasoner`, or PEFT's wrapper around it.
    """
    plugin = accelerator.state.fsdp_plugin
    _check(plugin)
    autoencoder = reasoner.autoencoder.to(accelerator.device)
    # Casting inputs would round the noise, the timesteps and the targets of the flow loss.
    precision = MixedPrecisionPolicy(
        COMPUTE_DTYPES.get(accelerator.mixed_precision), torch.float32, cast_forward_inputs=False
    )
    options: dict[str, Any] = {
        "mp_policy": precision,
        "offload_policy": plugin.cpu_offload or OffloadPolicy(),
    }
    for layer in reasoner.decoder_layers:
        fully_shard(layer, reshard_after_forward=plugin.reshard_after_forward, **options)
    fully_shard(model, ignored_params=set(autoencoder.parameters()), **options)
    # Otherwise evaluate() before train() would ask accelerate to shard the model again.
    accelerator.prepare_model(model, device_placement=False, evaluation_mode=True)


def load_weights(model: nn.Module, accelerator: Accelerator, checkpoint: Path) -> None:
    """Rank 0 reads a checkpoint's safetensors, and sends each rank its shards."""
    accelerator.wait_for_everyone()
    weights: dict[str, Any] = {}
    if accelerator.is_main_process:
        for path in checkpoint.glob("model*.safetensors"):
            weights |= load_file(path)
    options = StateDictOptions(full_state_dict=True, broadcast_from_rank0=True)
    set_model_state_dict(model, weights, options=options)


@contextmanager
def unsharded(model: nn.Module) -> Iterator[None]:
    """Gather the full weights on every rank, for decoding. All ranks must enter together.

    FSDP's forward hooks are disabled meanwhile. They would all-gather on every forward pass, and
    hang when ranks decode traces of different lengths.
    """
    units: list[Any] = [module for module in model.modules() if isinstance(module, FSDPModule)]
    with ExitStack() as stack:
        for unit in units:
            unit.unshard()
            stack.callback(unit.reshard)
            for name in ("_forward_pre_hooks", "_forward_hooks"):
                stack.callback(setattr, unit, name, getattr(unit, name))
                setattr(unit, name, {})
        yield


def _check(plugin: Any) -> None:
    needs = {
        "version: 2": plugin.fsdp_version == 2,
        "state_dict_type: FULL_STATE_DICT": plugin.state_dict_type.name == "FULL_STATE_DICT",
        "cpu_ram_efficient_loading: false": not plugin.cpu_ram_efficient_loading,
        "activation_checkpointing: false, as the trainer has its own": (
            not plugin.activation_checkpointing
        ),
    }
    for setting, is_met in needs.items():
        if not is_met:
            raise InputError(f"Training needs FSDP's {setting}. Set that in fsdp_config.")
