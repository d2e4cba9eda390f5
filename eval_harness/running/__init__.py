"""Running an evaluation: planning it, calling the model and grading its replies."""
