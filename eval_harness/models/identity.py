"""Telling whether a Python object is still the one that gave a saved reply."""

import uuid


def object_identity(name: str | None) -> str:
    """Nothing shows that a Python object is unchanged, unless its owner vouches by naming it."""
    return name or uuid.uuid4().hex
