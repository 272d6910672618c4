"""What each command prints with `--json`. Keys may be added, but none may change its meaning."""
