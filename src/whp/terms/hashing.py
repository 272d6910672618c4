"""The hash by which a stored proof cites a lemma. `docs/proof-format.md` fixes it."""

from __future__ import annotations

from functools import cache
from hashlib import sha256

from flint import fmpq

from whp.terms.sorts import Sort
from whp.terms.term import Term


def rational_text(value: fmpq) -> str:
    """In hexadecimal, which takes linear time at any length."""
    return f"{int(value.p):x}" + (f"/{int(value.q):x}" if value.q != 1 else "")


def hash_of_words(*words: str) -> str:
    return sha256(" ".join(words).encode(errors="surrogatepass")).hexdigest()


@cache
def _sort_hash(sort: Sort) -> str:
    return hash_of_words(sort.kind, *map(_sort_hash, sort.args), sort.name)


@cache
def term_hash(term: Term) -> str:
    sort = "-" if term.of is None else _sort_hash(term.of)
    data = rational_text(term.data) if term.op == "num" else term.data
    parts = [term_hash(arg) for arg in term.args]
    return hash_of_words(term.op, sort, *parts, "" if data is None else str(data))
