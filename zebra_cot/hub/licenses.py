"""The licence that a mixture of rows, or a model trained on them, is labelled with."""

import re
from collections.abc import Iterable

# The Hub's identifiers, from the most permissive to the strictest.
BY_STRICTNESS = ("cc0-1.0", "mit", "apache-2.0", "cc-by-4.0", "cc-by-nc-4.0", "cc-by-nc-sa-4.0")
OTHER = "other"


def strictest_license(names: Iterable[str]) -> str:
    """The Hub's identifier, or "other" if any of the licences cannot be ranked."""
    identifiers = set(map(_identifier, names))
    if not identifiers or not identifiers <= set(BY_STRICTNESS):
        return OTHER
    return max(identifiers, key=BY_STRICTNESS.index)


def is_non_commercial(name: str) -> bool:
    return _identifier(name).startswith("cc-by-nc")


def is_ranked(name: str) -> bool:
    return _identifier(name) in BY_STRICTNESS


def _identifier(name: str) -> str:
    return re.sub(r"[\s_]+", "-", name.strip().lower())
