"""Text for a terminal. It is written through a `Console`, which makes it harmless."""
