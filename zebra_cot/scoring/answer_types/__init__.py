"""One parser and one comparison for each answer type. registry.py lists them."""
