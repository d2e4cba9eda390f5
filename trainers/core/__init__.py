"""What every trainer shares: loading, LoRA, sharding, EMA, saving and resuming."""
