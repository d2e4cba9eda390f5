"""Canonical forms of the games and puzzles."""

from zebra_cot.builders.audit.canonical.games import (
    arc_agi,
    checkers,
    chess,
    ciphers,
    connect_four,
    maze,
    rpm,
    tetris,
)

CONFIGS = (arc_agi, checkers, chess, ciphers, connect_four, maze, rpm, tetris)
FORMS = {name: form for config in CONFIGS for name, form in config.FORMS.items()}
