"""Terms and the steps of a proof as SymPy objects, and what SymPy makes of them."""
