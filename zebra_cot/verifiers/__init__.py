"""Checking a model's answers and drawings against the task that made the row."""
