"""Trees to terms: names, types, definedness and proof outlines."""
