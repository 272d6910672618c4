"""What whp is compared with. A rival is a module whose `METHODS` are tried in turn on a case."""
