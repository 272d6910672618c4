"""`whp report`: gathers what the page shows."""
