"""From a step and the facts near it to a lemma of the `.whp` language. Start at `lemma.py`."""
