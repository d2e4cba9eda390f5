"""Reword: a model rewrites a solver's templated thoughts, and a guard checks the result."""
