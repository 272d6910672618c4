"""Library lookup: which earlier theorems to try uncited, and what to say of them."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from whp import refute
from whp.check.files.conclusions import CONVEXITY, TOPICS, topics
from whp.check.files.loading import Ref
from whp.check.files.precedents import Precedents, Shelf
from whp.elaborate.outline import Claim, Statement, Variable
from whp.kernel.certificates import conjuncts
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import (
    ARRAYS,
    CONNECTIVES,
    FUNCTIONS,
    NORMS,
    PROPERTIES,
    RING,
    STRUCTURED,
    operators,
    subterms,
)
from whp.prove.context import Context
from whp.prove.lookup.application import Application, Opened
from whp.prove.lookup.fitting import (
    UNDER_A_LAW,
    Fit,
    may_be_instance,
    resemblance,
    rough_resemblance,
    telling_operators,
)
from whp.prove.methods.unasked import is_about_reals
from whp.terms.build import TRUE
from whp.terms.printing import show
from whp.terms.sorts import REAL
from whp.terms.term import Term, fresh, substitute

# These tell nothing of which means and sums a conclusion is about.
_COMMON = RING | CONNECTIVES | FUNCTIONS | STRUCTURED | {"var", "bound", "fun", "scope", "apply"}
_OF_VECTORS = ARRAYS | NORMS | PROPERTIES - {"subgaussian"} | {"dot", "trace", "real_grad"}
_OF_VECTORS |= CONVEXITY
_MOST_READ = 64  # of the library's statements
_MOST_EXACT = 3
_MOST_FITTED = 8
_MOST_EXAMINED = 16  # many theorems about laws have the same operators, and do not fit
_ALIKE = 0.8  # if none of those fits this well, all that resemble the goal this much are examined
_MOST_TRIED = 4
_MOST_MISSING = 3
_CLOSE, _CLOSE_IF_SUPPORTED = 0.4, 0.3
_REMOTE = 0.2  # a lower likeness earns no try at all

_Test = Callable[[frozenset[str], frozenset[str]], bool]


@dataclass(frozen=True)
class _Kind:
    """All that the first choice of theorems knows of a statement."""

    operators: frozenset[str]
    topics: frozenset[str]
    is_scalar: bool
    has_vectors: bool

    def admits(self, concluded: frozenset[str], is_routine: bool) -> bool:
        if self.is_scalar and not _is_scalar(concluded):
            return False
        # The prover applies the routine ones by itself, and nearly any claim resembles one.
        return not self.has_vectors or not (is_routine or concluded.isdisjoint(_OF_VECTORS))


@lru_cache(maxsize=1024)
def _likeliest(shelf: Shelf, kind: _Kind) -> list[Ref]:
    """Oldest first."""
    rough = {
        ref: rough_resemblance(each - TOPICS, kind.operators)
        for ref, each in shelf.operators.items()
        if each & TOPICS <= kind.topics and kind.admits(each, ref in shelf.routine)
    }
    likely = set(sorted(filter(rough.get, rough), key=lambda ref: -rough[ref])[:_MOST_READ])
    return [ref for ref in rough if ref in likely]


@dataclass(frozen=True, eq=False)
class _Candidate:
    ref: Ref
    statement: Statement
    fit: Fit

    @property
    def is_close(self) -> bool:
        """Whether it earns a try before the general searches."""
        if self.fit.support < 1 and _passes_on_a_bound(self.statement):
            return False
        return self.fit.likeness >= (_CLOSE if self.fit.support < 1 else _CLOSE_IF_SUPPORTED)


class Lookup:
    def __init__(self, precedents: Precedents, context: Context, claim: Claim) -> None:
        self._precedents = precedents
        self._context = context
        self._goal = claim.formula
        self._binders = claim.binders
        self._opened = Opened.of(context, claim.formula)
        self._remarks: dict[_Candidate, str] = {}
        self._applicable: list[_Candidate] = []  # those whose premises hold
        self._used: dict[Theorem, _Candidate] = {}
        self._instances: set[Theorem] = set()
        self._is_scalar = all(x.sort is REAL for x in context.variables) and not any(
            part.op in UNDER_A_LAW for part in subterms(claim.formula)
        )

    @cached_property
    def _similar(self) -> dict[Ref, Statement]:
        formulas, modules = (self._goal, *self._context.assumptions), self._precedents.modules
        kind = _Kind(
            telling_operators(self._goal),
            frozenset().union(*map(topics, formulas)),
            self._is_scalar,
            any(operators(each) & _OF_VECTORS for each in formulas),
        )
        own = self._precedents.own().items()
        likely = [
            *_likeliest(self._precedents.library, kind),
            *(ref for ref, each in own if kind.admits(each, modules.heading(ref).routine)),
        ]
        statements = {ref: each for ref in likely if (each := modules.statement(ref))}
        ranks = {r: resemblance(s.claim.formula, self._goal) for r, s in statements.items()}
        ranked = sorted(filter(ranks.get, ranks), key=lambda ref: -ranks[ref])
        return {ref: statements[ref] for ref in ranked}

    @cached_property
    def _matching(self) -> list[Ref]:
        """Those whose conclusion has the goal for an instance, the most particular first."""
        overlaps = {
            ref: self._opened.overlap(each.formula)
            for ref, each in self._similar.items()
            if may_be_instance(self._goal, each.claim.formula)
        }
        return sorted(filter(overlaps.get, overlaps), key=lambda ref: -overlaps[ref])[:_MOST_EXACT]

    @cached_property
    def _candidates(self) -> list[_Candidate]:
        most = _MOST_FITTED if self._is_scalar else _MOST_EXAMINED
        first = [*self._matching, *list(self._similar)[:most]]
        found = self._fitted(first)
        if self._is_scalar or any(each.fit.likeness >= _ALIKE for each in found):
            return found
        rest = [ref for ref in takewhile(self._is_alike, self._similar) if ref not in first]
        return sorted(found + self._fitted(rest), key=lambda each: -each.fit.score)[:_MOST_TRIED]

    def _is_alike(self, ref: Ref) -> bool:
        return resemblance(self._similar[ref].claim.formula, self._goal) >= _ALIKE

    def _fitted(self, refs: list[Ref]) -> list[_Candidate]:
        found: list[_Candidate] = []
        for ref in dict.fromkeys(refs):
            statement = self._similar[ref]
            fits = self._opened.fits(statement.formula)
            found += [_Candidate(ref, statement, fit) for fit in fits if fit.likeness >= _REMOTE]
            if fits and fits[0].likeness == fits[0].support == 1:
                break
            if len({each.ref for each in found}) >= _MOST_FITTED:
                break
        return sorted(found, key=lambda each: -each.fit.score)[:_MOST_TRIED]

    def exact_proof(self) -> Theorem | None:
        """This costs next to nothing when it fails."""
        close = [each for each in self._fitted(self._matching) if each.is_close]
        return self._first_proof(close, thorough=False)

    @cached_property
    def quick_proof(self) -> Theorem | None:
        close = [each for each in self._candidates if each.is_close]
        if not close or (close[0].fit.likeness < 1 and self._context.doubts(self._goal)):
            return None
        return self._first_proof(close, thorough=False)

    def thorough_proof(self) -> Theorem | None:
        notes = dict(self._context.work.notes)  # these are about the goal, and may be reported
        proof = self.quick_proof or self._first_proof(self._candidates, thorough=True)
        self._context.work.notes = notes
        return proof

    def source(self, proof: Theorem) -> str | None:
        """The theorem that the statement is an instance of, if this proof of it shows that."""
        return self._used[proof].ref.name if proof in self._instances else None

    def remark(self, is_defined: bool) -> str:
        """On the theorem that came nearest, if one did."""
        best = max(self._remarks, key=lambda candidate: candidate.fit.score, default=None)
        remark = "" if best is None else self._remarks[best]
        return remark if is_defined or not remark else f"{remark}, and that all terms are defined"

    def definedness(self) -> list[Theorem]:
        """Recall what the fitting theorem's own check showed, and return the means that exist."""
        proof, context, means = self.quick_proof, self._context, []
        if not self._applicable:
            return []
        candidate = self._applicable[0] if proof is None else self._used[proof]
        precedent = self._precedents.take(candidate.ref, candidate.statement)
        for theorem in (precedent.theorem, *precedent.definedness) if precedent else ():
            instance = self._application(candidate, thorough=False).instance(theorem)
            for fact in logic.split(instance) if instance else ():
                is_general = fact.formula.free.issubset(context.variables)
                if not is_general or not fact.hypotheses.issubset(context.assumptions):
                    fact = self._opened.close(fact)
                context.remember(fact)
                if any(part.op.startswith("integrable") for part in subterms(fact.formula)):
                    means.append(fact)
        return means

    def _application(self, candidate: _Candidate, thorough: bool) -> Application:
        most_missing = _MOST_MISSING if candidate.is_close else 0
        binding = candidate.fit.binding
        return Application(self._opened, binding, thorough, most_missing)

    def _first_proof(self, candidates: list[_Candidate], thorough: bool) -> Theorem | None:
        for candidate in candidates:
            precedent = self._precedents.take(candidate.ref, candidate.statement)
            application = self._application(candidate, thorough)
            instance = application.instance(precedent.theorem) if precedent else None
            if instance is not None and not application.missing:
                self._applicable.append(candidate)
            proof = None
            try:
                proof = instance and application.reach(instance)
            finally:  # if the time runs out, this is what it went on
                if instance is not None and candidate.is_close and application.is_instance:
                    self._note(candidate, application, reached=proof is not None)
            if proof is not None and not application.missing:
                proof = self._opened.close(proof)
                self._used[proof] = candidate
                is_idle = candidate.fit.support < 1 and _passes_on_a_bound(candidate.statement)
                if application.is_instance and not is_idle:
                    self._instances.add(proof)
                return proof
        return None

    def _note(self, candidate: _Candidate, application: Application, reached: bool) -> None:
        name, missing = candidate.ref.name, application.missing
        names = zip((*self._opened.variables, *application.fixed), self._binders, strict=False)
        written = {x: fresh(name, x.sort, *self._context.variables) for x, name in names}
        if not all(
            x in written or x in self._context.variables
            for formula in (*missing, *([] if application.left is None else [application.left]))
            for x in formula.free
        ):
            return  # it is about a variable that the user has no name for
        if reached and missing and not _passes_on_a_bound(candidate.statement):
            sources = _sources(candidate.statement)
            needs = (
                show(substitute(formula, written))
                + (f" ({sources[place]})" if place < len(sources) else "")
                for formula, place in missing.items()
            )
            remark = f"`{name}` would give this, but it needs {' and '.join(needs)}"
            self._remarks[candidate] = remark
        elif application.left is not None and not missing and not reached:
            left = show(substitute(application.left, written))
            remark = f"`{name}` is close, but leaves {left} to prove"
            self._remarks[candidate] = remark


class EarlierLemmas:
    """The precedents, for any step. Nothing is read until a step is hard."""

    def __init__(self, precedents: Precedents) -> None:
        self._precedents = precedents
        self._places: dict[Term, dict[Ref, Statement]] = {}

    def statements(self, about: frozenset[str]) -> Collection[Term]:
        return self._noted(self._read(_has_only, about))

    def about_reals(self, functions: frozenset[str]) -> Collection[Term]:
        found = self._read(_has_mostly, functions)
        return self._noted({r: each for r, each in found.items() if is_about_reals(each.formula)})

    @cached_property
    def _own(self) -> dict[Ref, frozenset[str]]:
        """Only a library theorem with a topic of its own waits to be cited."""
        return {ref: each - TOPICS for ref, each in self._precedents.own(unwritten=True).items()}

    def _read(self, suits: _Test, names: frozenset[str]) -> dict[Ref, Statement]:
        own = (ref for ref, each in self._own.items() if suits(each, names))
        refs = (*_suitable(self._precedents.library, suits, names), *own)
        return {ref: each for ref in refs if (each := self._precedents.modules.statement(ref))}

    def _noted(self, statements: dict[Ref, Statement]) -> Collection[Term]:
        for ref, statement in statements.items():
            self._places.setdefault(statement.formula, {})[ref] = statement
        return dict.fromkeys(each.formula for each in statements.values())

    def theorem(self, statement: Term) -> Theorem | None:
        taken = (self._precedents.take(*place) for place in self._places[statement].items())
        return next((precedent.theorem for precedent in taken if precedent), None)


@lru_cache(maxsize=1024)
def _suitable(shelf: Shelf, suits: _Test, names: frozenset[str]) -> list[Ref]:
    return [ref for ref, each in shelf.operators.items() if suits(each, names)]


def _has_only(concluded: frozenset[str], about: frozenset[str]) -> bool:
    return bool(telling := concluded - _COMMON) and telling <= about


def _has_mostly(concluded: frozenset[str], functions: frozenset[str]) -> bool:
    own = concluded & FUNCTIONS - {"pow"}  # a whole power is no function
    return _is_scalar(concluded) and 2 * len(own & functions) >= len(own)


def seems_false(context: Context, formula: Term) -> bool:
    """This gives no verdict, as the formula is not known to be defined."""
    problem = (context.variables, context.assumptions, formula)
    return refute.counterexample(*problem, refute.Effort.QUICK) is not None


def _is_scalar(operators: frozenset[str]) -> bool:
    return operators.isdisjoint({"apply", "item", "len", "KL", "card", *UNDER_A_LAW})


def _passes_on_a_bound(statement: Statement) -> bool:
    """As in `E[f] <= b`, which fits any bound: what it then needs is the goal in other words."""
    return any(
        side.op == "var" and side not in other.free
        for part in conjuncts(statement.claim.formula)
        if part.op in ("le", "lt")
        for side, other in (part.args, part.args[::-1])
        if other.op in UNDER_A_LAW and all(arg.op == "var" for arg in other.args)
    )


def _sources(statement: Statement) -> list[str]:
    """Where each premise of the statement's formula comes from."""
    sources = []
    for premise in statement.premises:
        if isinstance(premise, Variable):
            sources += [f"from the type of its `{premise.name}`"] * (premise.guard is not TRUE)
        elif premise.claim.formula is not TRUE:
            label = f"`{premise.label}`" if premise.label else f"at line {premise.span.line}"
            sources.append(f"its assumption {label}")
    return sources
