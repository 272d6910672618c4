"""Turns statements into questions for the refuter."""

from dataclasses import dataclass
from pathlib import Path

from whp.elaborate.module import Module
from whp.elaborate.outline import Calc, Statement, Variable
from whp.refute import Effort, counterexample
from whp.syntax.parse import parse

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Question:
    variables: tuple
    assumptions: tuple
    claim: object

    def witness(self, effort=Effort.FULL):
        found = counterexample(self.variables, self.assumptions, self.claim, effort)
        return found and found.witness


@dataclass(frozen=True)
class Case:
    name: str
    claim: Question
    obligations: list
    links: dict  # the steps of its chains, by line


def case(statement):
    variables, assumptions, obligations = [], [], []

    def ask(formula):
        return Question(tuple(variables), tuple(assumptions), formula)

    for premise in statement.premises:
        if isinstance(premise, Variable):
            obligations += [ask(each.formula) for each in premise.obligations if each.necessary]
            variables.append(premise.term)
            assumptions.append(premise.guard)
        else:
            owed = premise.claim.obligations
            obligations += [ask(each.formula) for each in owed if each.necessary]
            assumptions.append(premise.claim.formula)
    obligations += [ask(each.formula) for each in statement.claim.obligations if each.necessary]
    chains = [s for s in (statement.proof.steps if statement.proof else ()) if isinstance(s, Calc)]
    links = {link.span.line: ask(link.claim.formula) for calc in chains for link in calc.links}
    return Case(statement.heading.name, ask(statement.claim.formula), obligations, links)


def cases_in(text):
    module = Module(parse(text, "cases.whp"))
    statements = [module.statement(heading.name) for heading in module.headings]
    return [case(each) for each in statements if isinstance(each, Statement)]


def cases(path):
    return cases_in((DATA / path).read_text())


def question(text):
    """The claim of one theorem, given without its heading."""
    return cases_in(f"theorem t {text}")[0].claim
