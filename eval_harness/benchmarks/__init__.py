"""The external benchmarks of the paper. Each has one adapter file, listed in registry.py."""
