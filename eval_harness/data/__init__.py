"""Choosing and reading the rows of a dataset folder that an evaluation asks about."""
