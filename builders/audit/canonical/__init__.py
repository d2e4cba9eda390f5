"""A problem's canonical form: its state without names, colours, distractors or symmetry.

This checks `Task.identity` independently, so it reads stored states and imports no task.
"""

from collections.abc import Mapping
from typing import Any

from zebra_cot.builders.audit.canonical import games, science, spatial, visual
from zebra_cot.hashing import digest

FORMS = {**games.FORMS, **science.FORMS, **spatial.FORMS, **visual.FORMS}


def canonical_digest(task: str, state: Mapping[str, Any]) -> str | None:
    """Equal for equivalent problems. None for a task with no canonical form."""
    return digest(task, FORMS[task](state)) if task in FORMS else None
