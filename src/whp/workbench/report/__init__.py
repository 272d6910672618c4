"""`whp report`: gathers what the page shows, and writes the file."""
