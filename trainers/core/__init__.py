"""`TrainerCore` and its parts: model setup, LoRA, FSDP, EMA, saving and resuming."""
