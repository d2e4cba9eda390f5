"""`TrainerCore` and its parts: options, model and LoRA setup, FSDP, EMA and sample logging."""
