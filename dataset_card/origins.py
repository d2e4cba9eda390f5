"""Who made a config's rows: our code, the paper's authors, or a model."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from zebra_cot.manifest import ConfigEntry
from zebra_cot.subdomains import PUBLISHED_DATASET

GENERATED = "generated here"
AUTHORS = "the authors'"
FROM_SOURCE = "worked from a source"
MODEL_WRITTEN = "model-written"
MODEL_REWORDED = "model-reworded"
IMPORTED = "imported"
ORIGINS = (GENERATED, AUTHORS, FROM_SOURCE, MODEL_WRITTEN, MODEL_REWORDED, IMPORTED)

# `refine` adds "; VERB by MODEL" to the source of each row that it changes.
CREDIT_VERBS = {
    "structured": "wrote the steps from a worked solution",
    "sketched": "wrote the steps and chose what to draw",
    "reworded": "put the steps in its own words",
    "verified": "judged each step against its picture",
}
_CREDIT = re.compile(rf"; ({'|'.join(CREDIT_VERBS)}) by ")
_LABEL_NOTE = re.compile(r" \(model-labelled(.*)\)$")


class ModelWork(NamedTuple):
    model: str
    work: str
    is_label: bool


def rows_by_origin(entry: ConfigEntry) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for source, rows in entry.sources.items():
        counts[_origin(entry, source)] += rows
    return {origin: counts[origin] for origin in ORIGINS if counts[origin]}


def rows_by_model_work(entry: ConfigEntry) -> Counter[ModelWork]:
    counts: Counter[ModelWork] = Counter()
    for source, rows in entry.sources.items():
        for verb, credit in _credits(source):
            note = _LABEL_NOTE.search(credit)
            work = CREDIT_VERBS[verb] + (
                ", and estimated `reveal_step`" if note and note[1] else ""
            )
            counts[ModelWork(_LABEL_NOTE.sub("", credit), work, verb == "verified")] += rows
    return counts


def material_of(source: str) -> str:
    """The source without the credits that `refine` appended."""
    return _CREDIT.split(source)[0]


def _credits(source: str) -> Iterable[tuple[str, str]]:
    _, *pieces = _CREDIT.split(source)
    return dict.fromkeys(zip(pieces[::2], pieces[1::2], strict=True))


def _origin(entry: ConfigEntry, source: str) -> str:
    verbs = {verb for verb, _ in _credits(source)}
    if verbs & {"structured", "sketched"}:
        return MODEL_WRITTEN
    if "reworded" in verbs:
        return MODEL_REWORDED
    if entry.origin == "imported":
        # An import may as well hold an export of generated rows, or the user's own. The authors
        # also publish each subdomain as a dataset of its own.
        owner = PUBLISHED_DATASET.partition("/")[0]
        return AUTHORS if source.lower().startswith(f"{owner}/") else IMPORTED
    return GENERATED if entry.origin == "generated" else FROM_SOURCE
