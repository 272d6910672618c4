"""Terminal text and JSON. Nothing here decides a verdict."""
