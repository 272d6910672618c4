"""Logs of inferences as data, in the format of `docs/proof-format.md`.

None of this is trusted: a log becomes theorems again only through the kernel's rules.
"""

VERSION = 1
