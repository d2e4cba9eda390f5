import numpy as np
from PIL import Image

from tests.support import DATA
from zebra_cot import Trace
from zebra_cot.rows import make_row

TINY = DATA / "bagel" / "checkpoint"


def picture(seed, width=48, height=32):
    """A few blocks of flat colour."""
    blocks = np.random.default_rng(seed).integers(0, 2, (2, 2, 3), dtype=np.uint8) * 255
    return Image.fromarray(blocks).resize((width, height), Image.Resampling.NEAREST)


def mixed_traces():
    """Rows of every make-up, with pictures of several shapes."""
    return [
        Trace(["Which way?", picture(0)], ["Look.", picture(1), "Again.", picture(2), "So."], "up"),
        Trace("What is 2 + 2?", ["Add them."], "4"),
        Trace([picture(3, 32, 64), "Is it red?"], [], "no"),
        Trace("Draw two.", [picture(4, 64, 64), picture(5, 32, 32), "Done."], "yes"),
    ]


def as_row(trace, name):
    return make_row(
        id=str(name),
        config="maze",
        task="toy",
        question=trace.question,
        steps=trace.steps,
        answer=trace.answer,
        answer_type="text",
        group=str(name),
        source="tests",
        license="CC0",
    )
