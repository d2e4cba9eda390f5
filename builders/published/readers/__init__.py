"""Reading files in the authors' layout from JSONL, Parquet or the Hub."""
