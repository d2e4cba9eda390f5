"""Mazes on a square grid: shortest paths, connected regions and tours."""
