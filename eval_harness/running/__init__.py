"""Running an evaluation: planning it, asking the model and grading its replies."""
