"""Canonical forms of the games and puzzles."""

from zebra_cot.builders.audit.canonical.forms import Form

FORMS: dict[str, Form] = {}
