"""What the `% whp:` comments have said so far."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from whp.results.source import InputError, Span, did_you_mean
from whp.syntax.tex import comments, reach, refusals
from whp.syntax.tex.names import Identifiers, Name, name_at
from whp.syntax.tex.nodes import Node, outside, place_of
from whp.syntax.tex.premises import Premise, Premises
from whp.syntax.tex.scope import HOLE, Declared, Family, Scope, phrase_key
from whp.syntax.tex.symbols import BRACKETS, CLOSERS, OPERATORS, RELATIONS, SIGNS
from whp.syntax.tex.tokens import Token, is_digit, is_letter

_WORDS = ("let", "assume", "unknown", "reset", "skip")


class Context:
    def __init__(self) -> None:
        self.identifiers = Identifiers()
        self.skips_next: Token | None = None
        self._reset()

    def _reset(self) -> None:
        self.declared = Declared()
        self.broken: Span | None = None  # a comment that could not be read
        self.premises = Premises()
        self._assumed: set[str] = set()

    def scope(self, in_comment: bool = False) -> Scope:
        return Scope(self.declared, self.identifiers, in_comment)

    def obey(self, comment: Token, tokens: Sequence[Token]) -> None:
        """Raises `InputError`."""
        letters = "".join(token.text if len(token.text) == 1 else "\0" for token in tokens)
        found = re.match(r" *([A-Za-z]*) *", letters)
        assert found is not None
        word, rest = found[1], tokens[found.end() :]
        if word != "skip" and re.search(
            r"^[^%]*\d%", comment.file.text[comment.start : comment.end]
        ):
            raise comment.fault("this `%` may mean per cent, or start a remark", "write a fraction")
        if word == "skip":  # the reason may follow
            self.skips_next = comment
        elif word == "reset" and not rest:
            self._reset()
        elif word == "assume":
            self._assume(comments.nodes_of(rest), comment)
        elif word in ("let", "unknown"):
            self._declare(comments.nodes_of(rest), comment, is_unknown=word == "unknown")
        else:
            fix = "start it with `let`, `assume`, `unknown`, `reset` or `skip`"
            fix = "put `reset` on a line of its own" if word == "reset" else fix
            near = "" if word in _WORDS else did_you_mean(word, _WORDS)
            raise comment.fault("this `% whp:` comment says nothing that whp knows", near or fix)

    def _assume(self, nodes: Sequence[Node], comment: Token) -> None:
        scope = self.scope(in_comment=True)
        for part in comments.conjuncts(nodes):
            text = f"assume {comments.read_formula(part, scope, comment)}"
            uses = scope.take_used()
            if text not in self._assumed:
                self._assumed.add(text)
                self.premises.add(Premise(text, place_of(part).span, uses))

    def _declare(self, nodes: Sequence[Node], comment: Token, is_unknown: bool) -> None:
        waiting: list[Sequence[Node]] = []
        for item in comments.split(nodes, ",")[0]:
            (written, *types), colons = comments.split(item, ":")
            if not written or len(colons) > 1:
                fix = "write it as in `% whp: let m : nat, a, b : (0, 1]`"
                raise (colons[-1].token if colons else comment).fault("a name is missing here", fix)
            waiting.append(written)
            if types:
                scope = self.scope(in_comment=True)
                kind = comments.read_type(types[0], scope, colons[0].token)
                uses = scope.take_used()
                for each in waiting:
                    self._let(each, kind, uses, is_unknown)
                waiting = []
        if waiting and not is_unknown:
            raise refusals.fault(
                waiting[-1], "has no type", "add one, as in `: real` or `: (0, 1]`"
            )
        for each in waiting:
            self._let(each, "real", {}, is_unknown)

    def _let(
        self, nodes: Sequence[Node], kind: str, uses: Mapping[str, Name], is_unknown: bool
    ) -> None:
        r"""One name, or with `\cdot` alone in a pair of brackets, a family of unknowns."""
        self.declared.note_call(nodes)
        for at in range(1, len(nodes) - 1):
            opener, hole, closer = nodes[at - 1 : at + 2]
            is_pair = BRACKETS.get(opener.text) == closer.text or opener.key == closer.key
            if hole.text == HOLE and is_pair and not is_letter(opener.text):
                key, declare = _phrase(nodes).key, partial(self._let_one, kind, uses, True)
                family = Family(nodes[:at], nodes[at + 1 :], declare)
                alike = self.declared.families.setdefault(nodes[0].key, {})
                for member in alike[key].members if key in alike else ():
                    family.members.append(declare(member.nodes))
                alike[key] = family
                return
        self._let_one(kind, uses, is_unknown, nodes)

    def _let_one(
        self, kind: str, uses: Mapping[str, Name], is_unknown: bool, nodes: Sequence[Node]
    ) -> Name:
        found = name_at(nodes, 0)
        name = found[0] if found and found[1] == len(nodes) else _phrase(nodes)
        is_unknown = is_unknown or not found or name is not found[0]
        text = f"let {self.identifiers.of(name)} : {kind}"
        if name.key in uses:
            raise refusals.fault(nodes, "is used in its own type", "state that in an `assume` line")
        earlier = next(reversed(self.premises.lets[name.key]), None)
        if earlier and earlier.text != text and self.premises.constrains(name.key):
            reason = f"has another type since line {earlier.span.line}, and premises that use it"
            raise refusals.fault(nodes, reason, "put `% whp: reset` before this line")
        if earlier is None or (earlier.text, earlier.is_unknown) != (text, is_unknown):
            self.premises.add(Premise(text, place_of(nodes).span, uses, name, is_unknown))
        self.declared.add(name, is_unknown)
        self.declared.kinds[self.identifiers.of(name)] = kind
        return name


def _phrase(nodes: Sequence[Node]) -> Name:
    """What a paper writes as one quantity, though it is more than a name."""
    tops = [node.text for node in _outside_bars(nodes)]
    depth = sum((node.text in BRACKETS) - (node.text in CLOSERS) for node in nodes)
    are_loose = any(is_letter(b.text) and b.spaced for b in nodes[1:]) and all(map(is_letter, tops))
    is_list = are_loose and len(tops) == len(nodes)
    if is_list:
        raise refusals.fault(nodes, "is not one name", "put commas between the names")
    loose = (SIGNS if reach.reaches(nodes[0]) else OPERATORS) | RELATIONS.keys()
    if depth or is_digit(nodes[0].text) or any(text in loose for text in tops):
        raise InputError(
            place_of(nodes).span,
            f"{refusals.quoted(nodes)} is neither a name nor one quantity",
            "declare as in `let m : nat`, and give an unknown no operator outside its brackets",
        )
    return Name(phrase_key(nodes), tuple(nodes))


def _outside_bars(nodes: Sequence[Node]) -> Iterator[Node]:
    inside = False
    are_doubled = [node.text for node in nodes[:2]] == ["|", "|"]  # as in `||a - b||`
    bars = 0
    for node in outside(nodes):
        if node.text in ("|", r"\|"):
            bars += 1
            inside = bars % (4 if are_doubled else 2) > 0
        elif not inside:
            yield node
