"""Saving and resuming a run: its output folder, checkpoints, fingerprint and LoRA base."""
