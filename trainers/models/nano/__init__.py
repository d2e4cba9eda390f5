"""What the families' nano presets share: tokenizers that are fitted on the dataset."""
