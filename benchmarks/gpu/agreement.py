"""A small model's loss, gradients and greedy decoding on a device, against the CPU in float32."""

from copy import deepcopy
from typing import Any

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch import Tensor

from benchmarks.gpu.workload import Size, make_model, make_trace, reason
from zebra_cot.trainers.models.protocol import TrainingExample
from zebra_cot.trainers.models.registry import family_of

CPU = torch.device("cpu")
# Limits on |found - wanted| / |wanted|. cuDNN runs float32 convolutions in TF32, with 10 bits of
# mantissa, and bfloat16 has 7. A wrong attention mask gives errors of over 0.1.
TOLERANCES = {"float32": 2e-3, "bfloat16": 5e-2}
MAX_PIXEL_ERROR = 1.0  # the mean, in levels out of 255


def check(family: str, size: Size, device: torch.device) -> dict[str, Any]:
    reference = make_model(family, size, CPU, torch.float32)
    model = deepcopy(reference).to(device)
    wanted = loss_and_gradients(reference, size, packing=False, precision="float32")
    results = {}
    for packing in (False, True):
        for precision, tolerance in TOLERANCES.items():
            found = loss_and_gradients(model, size, packing, precision)
            errors = [float((x - y).norm() / y.norm()) for x, y in zip(found, wanted, strict=True)]
            results[f"packing={packing}, {precision}"] = {
                "loss_error": errors[0],
                "gradient_error": errors[1],
                "passed": all(error < tolerance for error in errors),
            }
    return results | {"greedy decoding, float32": compare_decoding(model, reference, size)}


def loss_and_gradients(
    model: Any, size: Size, packing: bool, precision: str
) -> tuple[Tensor, Tensor]:
    options = family_of(model).options(packing=packing)
    model.prepare_training(options)
    examples = [TrainingExample(make_trace(size, n, seed=n), seed=n) for n in (2, 0, 1)]
    with torch.no_grad():
        batch = model.make_batch(examples)
    with torch.autocast(model.device.type, torch.bfloat16, enabled=precision == "bfloat16"):
        sums = model(**send_to_device(batch.inputs, model.device))["sums"]
    loss = sum(sums[name] * x for name, x in model.loss_scales(batch.counts, options).items())
    gradients = torch.autograd.grad(loss, [x for x in model.parameters() if x.requires_grad])
    return loss.detach().cpu(), torch.cat([x.flatten() for x in gradients]).cpu()


def compare_decoding(model: Any, reference: Any, size: Size) -> dict[str, Any]:
    found, wanted = (
        reason(x, size, 1, size.text_tokens, temperature=0) for x in (model, reference)
    )
    pixels = [np.asarray(trace.images[0], float) for trace in (found, wanted)]
    error, same_text = (
        float(np.abs(pixels[0] - pixels[1]).mean()),
        found.thoughts == wanted.thoughts,
    )
    passed = same_text and error < MAX_PIXEL_ERROR
    return {"same_text": same_text, "pixel_error": error, "passed": passed}
