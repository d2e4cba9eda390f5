"""The training data pipeline: loading, mixing, length filtering, packing and caching."""
