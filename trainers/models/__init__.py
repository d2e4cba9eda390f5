"""The model families, a folder each, and how their checkpoints are opened."""
