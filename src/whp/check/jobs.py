"""What a worker does: elaborate and check one theorem, given the lemmas established before it."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from whp.check.limits import OutOfTime
from whp.check.loading import Modules, Ref, Source
from whp.check.session import Lemma, Session, SpotChecker
from whp.check.shelf import Shelf, Unchecked
from whp.check.targets import Target
from whp.check.wording import why_too_large, with_written_goals
from whp.check.workers import Clock, debugging
from whp.elaborate.outline import Heading, Inexpressible, Statement
from whp.kernel.rules import recall, trust
from whp.results.source import InputError, Span, start_of
from whp.results.verdicts import TheoremResult, Verdict


@dataclass(frozen=True, slots=True)
class Admitted:
    """An axiom or an open lemma. It is taken on trust, but only where it is defined."""

    conditions_shown: tuple[int, ...]
    is_open: bool


# Of an established lemma, all that it rests on. Of one that cannot be used, a sentence on why.
Standing: TypeAlias = tuple[str, ...] | Admitted | str
Answer: TypeAlias = TheoremResult | tuple[InputError, ...]


@dataclass(frozen=True, slots=True)
class Checker:
    """The functions that judge a theorem. They are pickled by name where workers are spawned."""

    check: Callable[[Statement | Inexpressible, Session, Shelf | None], TheoremResult]
    warm_up: Callable[[], object]

    @classmethod
    def standard(cls) -> Checker:
        from whp.check.theorem import check_theorem
        from whp.prove.scalar import warm_up

        return cls(check_theorem, warm_up)


@dataclass(frozen=True, slots=True)
class Job:
    target: Target
    lemmas: Mapping[Ref, Standing]
    spot_checker: SpotChecker | None
    # Of the theorems of its own file that are settled, whether each rests on nothing. Lookup then
    # need not start again for them.
    neighbours: Mapping[str, bool]


@dataclass(frozen=True, slots=True)
class Judged:
    result: TheoremResult
    taken: tuple[Ref, ...]  # the theorems that lookup asked for, apart from stamped ones


@dataclass(frozen=True, slots=True)
class Needs:
    """The theorem may use these lemmas, and its job did not say how they stand."""

    lemmas: tuple[Ref, ...]


Reply: TypeAlias = Answer | Judged | Needs


class Handler:
    """Answers jobs. It lasts as long as its worker, and so do the lemmas that it has recalled."""

    def __init__(self, modules: Modules, checker: Checker, library: Mapping[Ref, bool]) -> None:
        """`library` tells of each of its theorems whether it is stamped."""
        self._library = library
        self._modules = modules
        self._checker = checker
        self._recalled: dict[tuple[Ref, Standing], Lemma | str] = {}
        self._recalled_from_library: dict[tuple[Ref, Standing], Lemma | str] = {}

    def with_files(self, sources: Mapping[Path, Source]) -> Handler:
        """For a run on these files. It keeps what was recalled from the library."""
        other = Handler(self._modules.with_files(sources), self._checker, self._library)
        other._recalled_from_library = self._recalled_from_library
        return other

    def __call__(self, job: Job, clock: Clock) -> Reply:
        try:
            if isinstance(job.target, Path):
                return self._errors(job.target, clock)
            return self._check(job.target, job, clock)
        except InputError as error:
            return (error,)
        except Unchecked as wanted:
            return Needs((wanted.ref,))
        except MemoryError:
            raise
        except OutOfTime as late:
            reason = str(late)
        except RecursionError as error:
            reason = why_too_large(error)
        except Exception as error:
            reason = internal_error(error)
        return given_up(self._modules, job.target, reason)

    def _errors(self, path: Path, clock: Clock) -> Answer:
        module = self._modules[path]
        for heading in module.headings:  # the module keeps these, and a long file gets its time
            with suppress(InputError):
                module.statement(heading.name)
            clock.tick()
        return tuple(module.errors())

    def _check(self, ref: Ref, job: Job, clock: Clock) -> Judged | Needs:
        if missing := [lemma for lemma in self._modules.cited(ref) if lemma not in job.lemmas]:
            return Needs(tuple(missing))
        self._checker.warm_up()
        lemmas = {lemma: self._lemma(lemma, standing) for lemma, standing in job.lemmas.items()}
        routine = [
            lemma
            for each in self._modules.routine_before(ref)
            if isinstance(lemma := lemmas[each], Lemma) and not _is_open(job.lemmas[each])
        ]
        session = _Session(self._modules, ref, lemmas, routine, clock, job.spot_checker)
        statement = self._modules[ref.path].statement(ref.name)
        clock.tick()
        started = time.perf_counter()
        shelf = self._shelf(ref, job)
        result = self._checker.check(statement, session, shelf)
        if isinstance(statement, Statement) and statement.proof is not None:
            text = self._modules[ref.path].text
            result = with_written_goals(result, statement.claim, statement.proof, text)
        taken = [each for each in shelf.taken if not self._library.get(each)] if shelf else []
        seconds = time.perf_counter() - started - result.suggestion_seconds
        return Judged(replace(result, seconds=seconds), tuple(sorted(taken)))

    def _shelf(self, ref: Ref, job: Job) -> Shelf | None:
        """The library cites what it uses, so that its theorems can be checked side by side."""
        if ref in self._library:
            return None
        proved = {lemma: True for lemma, stamped in self._library.items() if stamped}
        proved |= {Ref(ref.path, name): holds for name, holds in job.neighbours.items()}
        proved |= {lemma: standing == () for lemma, standing in job.lemmas.items()}
        return Shelf(self._modules, ref, self._library.keys(), proved)

    def _lemma(self, ref: Ref, standing: Standing) -> Lemma | str:
        if isinstance(standing, str):
            return standing
        known = self._recalled_from_library if ref in self._library else self._recalled
        if (ref, standing) not in known:
            statement = self._modules[ref.path].statement(ref.name, with_proof=False)
            known[ref, standing] = _recalled(statement, standing)
        return known[ref, standing]


def _recalled(
    statement: Statement | Inexpressible, standing: tuple[str, ...] | Admitted
) -> Lemma | str:
    name = statement.heading.name
    if isinstance(statement, Inexpressible):
        return f"`{name}` cannot be used: {statement.message}"
    if isinstance(standing, Admitted):
        return Lemma(statement, trust(name, statement.where_defined(standing.conditions_shown)))
    return Lemma(statement, recall(statement.formula, standing))


def _is_open(standing: Standing) -> bool:
    return isinstance(standing, Admitted) and standing.is_open


@dataclass(slots=True)
class _Session:
    modules: Modules
    theorem: Ref
    lemmas: Mapping[Ref, Lemma | str]
    routine: Sequence[Lemma]
    clock: Clock
    spot_checker: SpotChecker | None

    def lemma(self, name: str) -> Lemma | str:
        ref = self.modules.resolve(name, self.theorem)
        if ref is None or ref not in self.lemmas:
            return f"`{name}` is not a lemma that this proof cites"
        return self.lemmas[ref]

    def routine_lemmas(self) -> Sequence[Lemma]:
        return self.routine

    def timed(self, span: Span, share: float = 1.0) -> AbstractContextManager[None]:
        return self.clock.timed(span, share)


def standing_of(name: str, answer: Answer) -> Standing:
    """Whether later proofs may use a theorem. Apart from the stamps, only this admits one."""
    if not isinstance(answer, TheoremResult):
        span = answer[0].span
        return f"`{name}` cannot be used: {span.file}:{span.line}: {answer[0].message}"
    is_open = answer.verdict is Verdict.OPEN
    holds = answer.verdict is (Verdict.CONDITIONAL if answer.axioms else Verdict.PROVED)
    if not holds and not is_open:
        return f"`{name}` cannot be used, as it is {answer.verdict.value}"
    if holds and answer.conditions_shown is None:
        return answer.axioms
    if answer.expected in (Verdict.REFUTED, Verdict.UNDEFINED):
        return f"`{name}` cannot be used, as it is expected to be {answer.expected.value}"
    return Admitted(answer.conditions_shown or (), is_open)


def given_up(modules: Modules, target: Target, reason: str) -> Answer:
    if isinstance(target, Path):
        span = start_of(modules[target].file)
        return (InputError(span, f"not all of this file could be read: {reason}"),)
    return _left_open(modules.heading(target), f"the check was given up: {reason}")


def _left_open(heading: Heading, message: str) -> TheoremResult:
    return TheoremResult(
        heading.name, heading.span, Verdict.OPEN, heading.title, heading.expected, message
    )


def internal_error(error: Exception) -> str:
    if debugging():
        traceback.print_exception(error)
    what = f"{type(error).__name__}: {str(error)[:200]}"
    return f"internal error ({what}); this is a bug in whp, and WHP_DEBUG=1 shows where"
