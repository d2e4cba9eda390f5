"""BAGEL (Deng et al., 2025): one transformer that writes tokens and draws by flow matching."""

from zebra_cot.trainers.checkpoint import Checkpoint
from zebra_cot.trainers.protocol import Family

# The authors' config.json describes nothing that their weights need, and may not be JSON.
MODEL_TYPE = "zebra_bagel"
TEXT_CONFIG = "llm_config.json"


def _recognises(checkpoint: Checkpoint) -> bool:
    return checkpoint.model_type() == MODEL_TYPE or checkpoint.file(TEXT_CONFIG) is not None


FAMILY = Family(
    name="bagel",
    recognises=_recognises,
    load=f"{__name__}.loading:load",
    nano=f"{__name__}.nano:make_nano",
    nano_defaults={
        # At twice this, it can fail to learn to see the problem's picture.
        "learning_rate": 1e-3,
        # The preset draws without guidance.
        "guidance_text_dropout": 0.0,
        "guidance_image_dropout": 0.0,
    },
    licenses={"ByteDance-Seed/BAGEL-7B-MoT": "Apache-2.0"},
    terms="BAGEL itself is Apache-2.0, but a model tuned from it may have stricter terms.",
)
