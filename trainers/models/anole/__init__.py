"""Anole (Chern et al., 2024): Chameleon, which writes a picture as a run of discrete codes."""
