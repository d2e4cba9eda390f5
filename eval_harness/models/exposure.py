"""Contamination check: whether, by its lineage, a model may have trained on the test rows."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from zebra_cot.clients.base import Model
from zebra_cot.eval_harness.eval_sets import EvalSet
from zebra_cot.splits import SplitMethod, generated_rule

if TYPE_CHECKING:
    from zebra_cot.trainers.models.lineage import Lineage

AUTHORS = "multimodal-reasoning-lab/"

AUTHORS_WEIGHTS = (
    "its weights come from the paper's authors, who trained on all the published rows "
    "and held none out"
)
UNKNOWN_WEIGHTS = (
    "its first weights are of unknown origin, and the paper's checkpoints were trained on all "
    "the published rows"
)
SAME_SPLIT = "they are training rows, and it was trained on such rows"
OTHER_RULE = "its training rows were split by another rule than these"
LEAKY_RULE = (
    "these rows and its training rows were split by an older rule, which lets a held-out "
    "problem be a training problem in disguise"
)


def exposure(model: Model, eval_sets: Iterable[EvalSet], split: str) -> dict[str, str]:
    """For each config that the model may have trained on, the first reason to think so."""
    lineage: Lineage | None = getattr(model, "lineage", None)
    if lineage is None:
        return {}
    found: dict[str, str] = {}
    for eval_set in eval_sets:
        for rows in sorted(eval_set.placements):
            for reason in _reasons(lineage, rows, split):
                found.setdefault(eval_set.name, reason)
    return found


def _reasons(lineage: "Lineage", rows: SplitMethod, split: str) -> Iterator[str]:
    if lineage.pretrained and not rows.generated:
        starts = [lineage.root, *(run.start for run in lineage.runs)]
        if any(name.lower().startswith(AUTHORS) for name in starts if name):
            yield AUTHORS_WEIGHTS
        elif lineage.root is None:
            yield UNKNOWN_WEIGHTS
    rules = {
        trained.rule
        for run in lineage.runs
        for trained in run.placements
        if trained.config in ("", rows.config) and trained.generated == rows.generated
    }
    if rules and split == "train":
        yield SAME_SPLIT
    if rules - {rows.rule}:
        yield OTHER_RULE
    if rules and rows.generated and rows.rule != generated_rule(rows.config):
        yield LEAKY_RULE
