"""`whp diff`: what each theorem of NEW claims, against OLD. Start at `covering.py`."""
