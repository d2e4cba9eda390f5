"""Selecting and reading the rows of a dataset folder for an evaluation."""
