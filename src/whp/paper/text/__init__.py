"""What a paper's prose and comments say of its letters, and where that holds."""
