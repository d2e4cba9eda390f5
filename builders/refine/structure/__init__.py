"""Structure: a model turns a question bank's worked solutions into traces."""
