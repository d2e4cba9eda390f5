from types import SimpleNamespace

import pytest

from zebra_cot.eval_harness.eval_sets import EvalSet
from zebra_cot.eval_harness.models import exposure as reasons
from zebra_cot.eval_harness.models.exposure import exposure
from zebra_cot.splits import SplitMethod, generated_rule
from zebra_cot.trainers.models.lineage import Lineage, TrainingRun

TODAY = SplitMethod("physics", True, generated_rule("physics"))
OLDER = TODAY._replace(rule="v1")
HASHED = SplitMethod("physics", False, "v1")
STATED = HASHED._replace(rule="stated")
AUTHORS = "multimodal-reasoning-lab/Bagel-Zebra-CoT"


def trained(*runs, root=None):
    return Lineage(root is not None, root, tuple(TrainingRun(placements=(rows,)) for rows in runs))


CASES = {
    "held out": (trained(TODAY), TODAY, None),
    "another config": (trained(OLDER._replace(config="maze")), TODAY, None),
    "imported rows, then generated": (trained(HASHED), TODAY, None),
    "its own import": (trained(HASHED, root="ByteDance-Seed/BAGEL-7B-MoT"), HASHED, None),
    "the authors' on generated rows": (trained(root=AUTHORS), TODAY, None),
    "an older model": (trained(OLDER), TODAY, reasons.OTHER_RULE),
    "an older dataset": (trained(TODAY), OLDER, reasons.OTHER_RULE),
    "an older run before today's": (trained(OLDER, TODAY), TODAY, reasons.OTHER_RULE),
    "an older stream": (trained(OLDER._replace(config="")), TODAY, reasons.OTHER_RULE),
    "both older": (trained(OLDER), OLDER, reasons.LEAKY_RULE),
    "a stated split that was hashed": (trained(HASHED), STATED, reasons.OTHER_RULE),
    "the authors'": (trained(root=AUTHORS), HASHED, reasons.AUTHORS_WEIGHTS),
    "tuned from the authors'": (trained(HASHED, root=AUTHORS), HASHED, reasons.AUTHORS_WEIGHTS),
    "a downloaded copy": (Lineage(pretrained=True), HASHED, reasons.UNKNOWN_WEIGHTS),
}


def found(lineage, rows, split="test"):
    eval_set = EvalSet("physics", 1, list, {}, frozenset([rows]))
    return exposure(SimpleNamespace(lineage=lineage), [eval_set], split).get("physics")


@pytest.mark.parametrize(("lineage", "rows", "reason"), CASES.values(), ids=CASES)
def test_the_lineage_says_whether_rows_may_have_been_seen(lineage, rows, reason):
    assert found(lineage, rows) == reason


def test_training_rows_are_seen_only_by_a_model_that_trained_on_them():
    assert found(trained(TODAY), TODAY, "train") == reasons.SAME_SPLIT
    assert found(trained(), TODAY, "train") is None
