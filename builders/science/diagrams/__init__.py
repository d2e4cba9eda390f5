"""Textbook diagrams for geometry and physics, drawn to scale and built up step by step."""
