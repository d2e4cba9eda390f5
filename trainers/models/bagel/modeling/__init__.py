"""Bagel's network: the language model, the vision encoder and the VAE."""
