"""Which split a row belongs to."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from zebra_cot.errors import InputError
from zebra_cot.hashing import derive_seed
from zebra_cot.subdomains import SUBDOMAINS

SPLITS = ("train", "validation", "test")
DEFAULT_TRAIN_ROWS = 100
HELD_OUT_PERCENT = 5
MIN_HELD_OUT_ROWS = 20

# A group may start with the version of the rule that chose its split, as in "v2:3fa9". A model's
# lineage uses that to tell whether today's test rows were held out from it. No prefix means v1.
FIRST_RULE = "v1"
STATED_RULE = "stated"
# Raise a config's number whenever the `identity` of one of its tasks changes.
GENERATED_RULES = dict.fromkeys(SUBDOMAINS, "v2") | {"visual_jigsaw": FIRST_RULE}
SPLIT_METHOD_COLUMNS = ("config", "source", "group")
_RULE = re.compile(rf"(v\d+|{STATED_RULE}):")


class SplitMethod(NamedTuple):
    """How rows of a config were assigned to splits. An empty `config` matches any config."""

    config: str
    generated: bool
    rule: str

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        config, source, group = (str(row.get(name) or "") for name in SPLIT_METHOD_COLUMNS)
        return cls(config, is_generated(source), rule_of(group))


def is_generated(source: str) -> bool:
    return source.startswith("generated")


def rule_of(group: str) -> str:
    prefix = _RULE.match(group)
    return prefix[1] if prefix else FIRST_RULE


def with_rule(rule: str, group: str) -> str:
    bare = bare_group(group)
    return bare if rule == FIRST_RULE else f"{rule}:{bare}"


def generated_rule(config: str) -> str:
    return GENERATED_RULES.get(config, FIRST_RULE)


def split_of(group: str) -> str:
    """Split 90/5/5 by a hash of the group alone, so that seeds and row order have no effect."""
    bucket = derive_seed("split", bare_group(group)) % 100
    if bucket < HELD_OUT_PERCENT:
        return "test"
    return "validation" if bucket < 2 * HELD_OUT_PERCENT else "train"


def split_sizes(train_rows: int, test_rows: int | None = None) -> dict[str, int]:
    """`test_rows` is the size of each held-out split."""
    if test_rows is not None and test_rows < 1:
        raise InputError(f"--test-rows must be at least 1, not {test_rows}.")
    held_out = test_rows or max(MIN_HELD_OUT_ROWS, train_rows * HELD_OUT_PERCENT // 100)
    return {"train": train_rows, "validation": held_out, "test": held_out}


def bare_group(group: str) -> str:
    """Without the rule's prefix, so that a new rule moves only problems whose identity changed."""
    return group.removeprefix(f"{rule_of(group)}:")
