"""Runs the checker, as a module or as a plain folder of any name."""

import importlib
import os
import sys
import types

if __name__ == "__main__":
    package = __package__
    if not package:  # run as a folder, which Python does not take for a package
        package = "_recheck"
        sys.modules[package] = types.ModuleType(package)
        sys.modules[package].__path__ = [os.path.dirname(os.path.abspath(__file__))]
    sys.exit(importlib.import_module(".command", package).main(sys.argv[1:]))
