"""The tables of `whp eval`. Each is rounded up, unless it says otherwise."""
