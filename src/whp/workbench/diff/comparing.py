"""What a worker does: compare two versions of one theorem, and read what they cite."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from whp.check.cache.fingerprints import Fingerprints
from whp.check.files.laws import LawSupply
from whp.check.files.loading import Modules, Ref
from whp.check.files.precedents import Precedents
from whp.check.jobs import internal_error
from whp.check.workers.limits import OutOfTime
from whp.check.workers.pool import Clock
from whp.elaborate.outline import Statement
from whp.gate.lemmas import leaves
from whp.kernel.rules import Theorem
from whp.prove.engine import empty_context
from whp.prove.lemmas.index import Entry
from whp.results.source import InputError
from whp.results.workbench.changes import Comparison, Difference, Relation
from whp.workbench.diff.alignment import Part, drawn_and_sought, is_renaming
from whp.workbench.diff.covering import Covering
from whp.workbench.diff.pairing import Pair
from whp.workbench.diff.questions import Oracle, Shortfall, is_certain

# By whether NEW covers OLD, and whether OLD covers NEW.
_RELATIONS = {
    (True, True): Relation.EQUIVALENT,
    (True, False): Relation.STRONGER,
    (False, True): Relation.WEAKER,
    (False, False): Relation.INCOMPARABLE,
}


@dataclass(frozen=True, slots=True)
class Compared:
    comparison: Comparison
    cited: dict[Ref, list[Ref]]  # by each version
    presumed: frozenset[str] = frozenset()  # the routine lemmas that it rests on


def unknown(reason: str) -> Comparison:
    return Comparison(Relation.UNKNOWN, (Difference(reason),))


class Comparer:
    def __init__(self, modules: Modules, routine: Sequence[Ref]) -> None:
        """The prover may use the routine lemmas and the laws among `routine`."""
        self._modules = modules
        self._routine = [ref for ref in routine if modules.heading(ref).routine]
        self._with_laws = partial(
            LawSupply(modules).presuming, list(filter(modules.is_law, routine))
        )
        self._proofs: list[Theorem] = []

    def __call__(self, pair: Pair, clock: Clock) -> Compared:
        cited, self._proofs = {}, []
        for ref in filter(None, pair):
            with suppress(InputError):
                cited[ref] = self._modules.cited(ref)
            clock.tick()
        try:
            with self._with_laws():
                comparison = self._compare(pair, clock)
        except InputError:
            comparison = unknown("a version of it has an error")
        except OutOfTime as late:
            comparison = unknown(str(late))
        except RecursionError:
            comparison = unknown("it is nested too deeply")
        except MemoryError:
            raise
        except Exception as error:
            comparison = unknown(internal_error(error))
        return Compared(comparison, cited, frozenset(x.inference[1] for x in leaves(self._proofs)))

    @cached_property
    def _tools(self) -> list[Entry]:
        operators, needs = self._modules.operators, self._modules.needs
        return [
            Entry(ref.name, operators(ref), partial(self._lemma, ref), needs(ref))
            for ref in self._routine
        ]

    def _lemma(self, ref: Ref) -> Theorem | None:
        statement = self._modules.statement(ref)
        precedents = Precedents(self._modules, ref, {ref: True})
        taken = None if statement is None else precedents.take(ref, statement)
        return None if taken is None else taken.theorem

    def _compare(self, pair: Pair, clock: Clock) -> Comparison:
        if pair.old is None or pair.new is None:
            return Comparison(Relation.ADDED if pair.old is None else Relation.REMOVED)
        refs = pair.old, pair.new
        old, new = (self._modules[r.path].statement(r.name, with_proof=False) for r in refs)
        if isinstance(old, Statement) and isinstance(new, Statement):
            module = self._modules[pair.new.path]
            claim = module.contents.theorem(module.entry(pair.new.name), with_proof=False).claim
            return self._relate(old, new, drawn_and_sought(claim), clock)
        if (
            len({*map(Fingerprints(self._modules).statement, refs)}) == 1
        ):  # the text is all there is
            return Comparison(Relation.SAME)
        return unknown(next(v.message for v in (new, old) if not isinstance(v, Statement)))

    def _relate(
        self, old: Statement, new: Statement, written: tuple[str, ...], clock: Clock
    ) -> Comparison:
        parts = {"NEW": Part.of(new), "OLD": Part.of(old)}
        with clock.timed("renaming"):
            if is_renaming(*parts.values()):
                return Comparison(Relation.SAME)
        oracle, context = Oracle(self._proofs), empty_context(self._tools)
        found: dict[str, Shortfall] = {}
        for thorough in (False, True):
            oracle.thorough = thorough
            for name, other in (("NEW", "OLD"), ("OLD", "NEW")):
                if name in found and (not found[name] or is_certain(found[name])):
                    continue
                try:
                    with clock.timed((name, thorough)):
                        covering = Covering(oracle, name, written=written)
                        found[name] = covering.of_statements(context, parts[name], parts[other])
                except OutOfTime as late:
                    message = f"{name} says less than {other}; {late}"
                    found[name] = [*found.get(name, ()), Difference(message)]
        return _conclusion(found["NEW"], found["OLD"])


def _conclusion(of_new: Shortfall, of_old: Shortfall) -> Comparison:
    differences = (*of_new, *of_old)
    if any(each and not is_certain(each) for each in (of_new, of_old)):
        worded = (each if each.witness else _as_doubt(each) for each in differences)
        return Comparison(Relation.UNKNOWN, tuple({each.message: each for each in worded}.values()))
    certain = tuple(each for each in differences if each.witness is not None)
    return Comparison(_RELATIONS[not of_new, not of_old], certain)


def _as_doubt(difference: Difference) -> Difference:
    return Difference(f"could not tell whether {difference.message}")
