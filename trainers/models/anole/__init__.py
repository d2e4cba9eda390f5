"""Anole (Chern et al., 2024): Chameleon, which generates a picture as discrete VQGAN codes."""

VQGAN_FILES = ("vqgan.ckpt", "tokenizer/vqgan.ckpt")
