"""Exporting a dataset folder in the layouts that other trainers read."""
