"""Network layers and losses that the model families share."""
