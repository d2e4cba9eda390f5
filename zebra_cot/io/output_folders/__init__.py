"""Output folders: ownership, locking, format versions and atomic replacement."""
