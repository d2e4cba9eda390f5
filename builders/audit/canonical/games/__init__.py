"""Canonical forms of the games and puzzles."""

from zebra_cot.builders.audit.canonical.games import chess, maze

FORMS = {name: form for config in (chess, maze) for name, form in config.FORMS.items()}
