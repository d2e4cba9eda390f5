"""From datasets to packed batches: sources, mixing, filtering, packing and caching."""
