"""From what a formula prints to a tree. A part that is not understood becomes opaque."""
