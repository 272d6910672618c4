"""Programs that check the project itself, and are not shipped."""
