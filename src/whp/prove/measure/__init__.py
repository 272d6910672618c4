"""The routine reasoning about means, sums and events."""
