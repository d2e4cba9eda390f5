"""Results as an HTML page, as Markdown, as CSV and for the terminal."""
