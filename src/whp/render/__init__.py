"""Results as output, with one folder for each format. Nothing here decides a verdict."""
