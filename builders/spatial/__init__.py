"""Spatial tasks. This config is ours, and is none of the paper's subdomains."""
