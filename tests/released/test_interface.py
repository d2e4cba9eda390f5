"""The imports that the manual of 0.1.0 shows or needs, and the flags of that release."""

from importlib import import_module

import pytest
from typer.main import get_command

from zebra_cot.cli import app

IMPORTS = {
    "zebra_cot": (
        "Trace ZebraCoT ZebraError ZebraSFTConfig ZebraSFTTrainer load_model score score_drawings"
    ),
    "zebra_cot.builders": (
        "Explanation Recipe State Style Task build register_source register_task retry"
    ),
    "zebra_cot.builders.audit": "audit store_audit",
    "zebra_cot.builders.drawing": "COLOURS Canvas Grid",
    "zebra_cot.builders.published": "export_published import_published",
    "zebra_cot.builders.refine": "refine",
    "zebra_cot.builders.source": "Example Record Source",
    "zebra_cot.builders.storage": "Reject UnusableError",
    "zebra_cot.builders.visual_3d.rendering": "encode render segment",
    "zebra_cot.builders.visual_3d.scene": "Camera Scene Solid",
    "zebra_cot.builders.wording": "counted pick",
    "zebra_cot.dataset_card.pushing": "push",
    "zebra_cot.dataset_card.site": "write_site",
    "zebra_cot.dataset_card.validation": "validate",
    "zebra_cot.errors": "InputError",
    "zebra_cot.eval_harness": "METRIC_PATH Judge evaluate",
    "zebra_cot.labels": "model_labels reveal_step_estimator",
    "zebra_cot.registry": "IllegalStepError Reader register_reader",
    "zebra_cot.rewards": "answer_reward drawing_reward format_reward prompt_only",
    "zebra_cot.trace": "Part",
    "zebra_cot.trainers": "Finish Mixture is_reasoner",
}
FLAGS = {
    "zebra-cot": "plugin",
    "build": (
        "out rows preset total seed workers scheduler source tasks difficulty image-size brief "
        "overwrite"
    ),
    "import": "out config limit revision images credit license overwrite",
    "export": "out config split",
    "refine": (
        "mode out model dry-run max-calls attempts overwrite configs splits drop-flagged config "
        "license max-steps name max-new-tokens temperature option base-url api-key-env "
        "concurrency timeout retries max-failures"
    ),
    "validate": "rewrite-card workers",
    "push": "private overwrite workers",
    "audit": "configs max-tokens lengths no-lengths workers out card no-card",
    "browse": "out configs split limit",
    "train": "config show",
    "generate": "question image out max-new-tokens max-images temperature seed option dtype",
    "eval": (
        "model configs benchmarks conditions split limit preset out dry-run name max-new-tokens "
        "max-images temperature seed option processor-option base-url api-key-env concurrency "
        "timeout retries max-failures judge judge-scope judge-base-url judge-api-key-env "
        "judge-option"
    ),
    "rescore": (
        "dataset rules-only judge judge-scope judge-base-url judge-api-key-env judge-option "
        "concurrency timeout retries"
    ),
    "compare": "names out",
}


@pytest.mark.parametrize("module", IMPORTS)
def test_a_released_import_works(module):
    imported = import_module(module)
    assert [name for name in IMPORTS[module].split() if not hasattr(imported, name)] == []


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_has_its_released_flags(name):
    root = get_command(app)
    params = {"zebra-cot": root, **root.commands}[name].params
    flags = {flag for param in params for flag in (*param.opts, *param.secondary_opts)}
    assert {f"--{flag}" for flag in FLAGS[name].split()} - flags == set()
