"""The time to decode text and a picture, and for Bagel a trace beside the authors' loop."""

from typing import Any

import torch

from benchmarks import bagel_decoding
from benchmarks.gpu.meter import Figures, measured
from benchmarks.gpu.workload import Size, make_model, reason
from zebra_cot.trainers.models.bagel.flow import FlowSampler


def check(family: str, size: Size, device: torch.device) -> dict[str, Any]:
    """Each time includes reading a prompt with one picture."""
    dtype = torch.bfloat16 if device.type == "cuda" else torch.float32
    model = make_model(family, size, device, dtype)
    reason(model, size, max_images=0, max_new_tokens=2)  # warm up
    with measured(device) as text:
        reason(model, size, max_images=0, max_new_tokens=size.text_tokens)
    text["tokens_per_second"] = size.text_tokens / text["seconds"]
    with measured(device) as picture:
        reason(model, size, max_images=1, max_new_tokens=0)
    results = {f"{size.text_tokens} text tokens": text, "one picture": picture}
    return results | (beside_authors_loop(model, size) if family == "bagel" else {})


def beside_authors_loop(model: Any, size: Size) -> dict[str, Figures]:
    trace = bagel_decoding.make_trace(model, size.drawings)
    sampler = FlowSampler(denoising_steps=size.denoising_steps)
    results = {}
    for decode in (bagel_decoding.baseline, bagel_decoding.ours):
        with measured(model.device) as figures:
            bagel_decoding.write_trace(decode, model, trace, sampler)
        results[f"trace of {size.drawings} drawings, {decode.__name__}"] = figures
    return results
