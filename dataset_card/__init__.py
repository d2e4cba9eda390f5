"""Sharing a dataset folder: its card, validation, upload to the Hub, and static site."""
