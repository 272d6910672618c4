"""The Python API. Its public names are those that `whp/__init__.py` lists."""
