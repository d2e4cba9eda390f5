"""A third model family: a bigram model over bytes. docs/adding-a-model.md points here."""
