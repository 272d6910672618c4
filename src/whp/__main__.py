"""`python -m whp`."""

import sys

from whp.cli import main

if __name__ == "__main__":
    sys.exit(main())
