"""What datasets and models share on the Hugging Face Hub: cards, licences and uploads."""
