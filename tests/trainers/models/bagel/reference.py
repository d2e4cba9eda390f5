"""The authors' outputs on a tiny model. ZEBRA_BAGEL_REFERENCE names another set like it."""

import json
import os
import re
from functools import cache
from pathlib import Path

import torch
from PIL import Image
from safetensors.torch import load_file

from tests.support import DATA
from zebra_cot import Trace
from zebra_cot.trainers.models.bagel.contexts import CFGContexts
from zebra_cot.trainers.models.bagel.pictures import Resize
from zebra_cot.trainers.models.bagel.segments import SegmentKind

FOLDER = Path(os.environ.get("ZEBRA_BAGEL_REFERENCE", DATA / "bagel"))
CHECKPOINT = FOLDER / "checkpoint"
CASE = json.loads((FOLDER / "case.json").read_text(encoding="utf-8"))
RESIZES = {
    name: Resize(**limits)
    for name, limits in json.loads((CHECKPOINT / "bagel_extra.json").read_text())["resize"].items()
}


@cache
def vectors():
    return load_file(FOLDER / "expected.safetensors")


def check(actual, name):
    expected = vectors()[name]
    tolerance = 1e-4 if expected.is_floating_point() else int(expected.dtype == torch.uint8)
    actual = torch.as_tensor(actual).detach().cpu().double()
    torch.testing.assert_close(
        actual, expected.double(), atol=tolerance, rtol=0, msg=lambda text: f"{name}: {text}"
    )


def picture(image, resize, **_):
    return RESIZES[resize](Image.open(FOLDER / image))


def trace(row):
    """A row in the authors' layout, with its whitespace left for the processor to handle."""

    def parts(text):
        pieces = re.split(r"<image_start>\[(.*?)\]<image_end>", text)
        return [Image.open(FOLDER / row[x]) if odd % 2 else x for odd, x in enumerate(pieces)]

    steps = re.sub(r"THOUGHT\s*\d+:\s*", "", row["Text Reasoning Trace"])
    return Trace(parts(row["Question"]), parts(steps), row["Final Answer"])


def history(model, context):
    """A context that is listed segment by segment, with latents at their posterior mean."""
    processor, found = model.processor, CFGContexts()
    for item in context:
        if item["kind"] == "text":
            found.add_text(processor.text_segment(item["text"]))
        elif item["kind"] == "vit":
            seen = picture(item["image"], "infer_vit")
            found.add_picture(processor.picture_segment(SegmentKind.VIT, seen))
        else:
            seen = picture(item["image"], "infer_vae")
            segment = processor.picture_segment(SegmentKind.CLEAN, seen)
            found.add_picture(segment, mean_latents(model, seen))
    return found


def mean_latents(model, seen):
    return model.encode_pictures([seen], [torch.zeros(seen.tokens, model.config.latent_size)])[0]
