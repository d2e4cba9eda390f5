"""Canonical forms of the games and puzzles."""

from zebra_cot.builders.audit.canonical.games import maze

FORMS = {name: form for config in (maze,) for name, form in config.FORMS.items()}
