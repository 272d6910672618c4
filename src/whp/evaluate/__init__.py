"""A term's value in a world, exactly or as a ball."""
