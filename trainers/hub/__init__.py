"""Model cards, and uploading a saved model to the Hugging Face Hub."""
