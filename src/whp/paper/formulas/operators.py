"""Functions, sums, extrema, means and gradients, and how far the argument of each reaches."""

from __future__ import annotations

import re
from collections.abc import Sequence

from whp.paper.formulas import letters
from whp.paper.formulas.cursor import Cursor, Unreadable
from whp.paper.formulas.groups import MID, grouped, split
from whp.paper.formulas.names import head_of, word_of
from whp.paper.formulas.tree import Expr, bound_by, conjuncts, number
from whp.syntax.tex.nodes import GROUP, TEXT, Node, spelling
from whp.syntax.tex.symbols import FUNCTIONS, RELATIONS, SIGNS, commands

_BINDERS = {r"\sum": "sum", r"\prod": "prod", r"\sup": "sup", r"\inf": "inf"}
_BINDERS |= {"max": "sup", "min": "inf"}
_REACHING = commands("lim limsup liminf arg bigcup bigcap bigotimes argmin argmax iint oint")
_REACHING_WORD = re.compile(r"arg\s*(m(in|ax))?|ess\s*(sup|inf)|m(in|ax)imi[sz]e")
_NAMED = commands("det deg dim ker sinh cot sec arcsin arccos gcd partial")
_MEANS = {"E": "E", "Ex": "E", "Exp": "E", "P": "Pr", "Pr": "Pr", "Prob": "Pr"}
_MEANS |= {"Var": "Var", "var": "Var", "V": "Var", "Cov": "Cov", "cov": "Cov"}
_MOST_TERMS = 8  # after the first of a body
_PLAIN = ("( )", "[ ]", r"\{ \}", "{ }")
_ORDER = re.compile(r"(\\tilde\{)?(\\mathcal\{O\}|O|o|\\Omega|\\Theta|\\text\{poly\})\}?")


def read(cursor: Cursor) -> Expr | None:
    if not (text := cursor.peek()):
        return None
    start, node = cursor.at, cursor.nodes[cursor.at]
    name = head[0] if (head := head_of(node)) else ""
    word = word_of(name)
    if text in _BINDERS and (text not in FUNCTIONS or _has_no_list(cursor)):
        return _binder(cursor, start)
    if (
        text == r"\Pi"
        and cursor.peek(1) == "_"
        and re.match(r"[ijkt](=|\\in|$)", spelling(cursor.nodes[start + 1].args[0]))
    ):
        return (
            _binder(cursor, start)
            if cursor.peek(2) not in ("", GROUP, *RELATIONS, *SIGNS)
            else None
        )
    if text in FUNCTIONS:
        return _function(cursor, start)
    if text == r"\int":
        return _integral(cursor, start)
    if text == r"\nabla" or (node.args and [n.text for n in node.args[0]] == [r"\nabla"]):
        return _gradient(cursor, start)
    if _reaches(cursor):
        cursor.take()
        cursor.script("_"), cursor.script("^")
        while cursor.peek() and cursor.peek() not in RELATIONS:
            cursor.take()
        return cursor.opaque(cursor.nodes[start : cursor.at])
    if mean := _mean_at(cursor, name, word):
        return _mean(cursor, start, mean)
    if word in ("1", "I") and _is_indicator(cursor):
        cursor.take()
        held = cursor.script("_") or cursor.take().args[0]
        return cursor.made(start, "indicator", (cursor.inner(held),))
    if word in ("tr", "Tr", "trace", "Trace") and cursor.peek(1):
        cursor.take()
        return cursor.made(start, "function", (_operand(cursor),), "trace")
    if text in _NAMED:
        cursor.take()
        head_symbol = cursor.made(
            start, "symbol", letters.indices(cursor, cursor.script("_")), text
        )
        return cursor.made(start, "call", (head_symbol, _operand(cursor)))
    if cursor.peek(1) == GROUP and _ORDER.fullmatch(name) and not cursor.setting.kind_of(name):
        cursor.at += 2
        whole = cursor.opaque(cursor.nodes[start : cursor.at])
        return cursor.made(start, "order", (whole,))
    return None


def _reaches(cursor: Cursor, ahead: int = 0) -> bool:
    r"""As `\lim` and `\arg\min` do, to the end of their side."""
    head = head_of(cursor.nodes[cursor.at + ahead]) if cursor.peek(ahead) else None
    return cursor.peek(ahead) in _REACHING or bool(
        head and _REACHING_WORD.fullmatch(word_of(head[0]))
    )


def _has_no_list(cursor: Cursor) -> bool:
    r"""Of `\max`, which is a function if a list follows."""
    following = cursor.nodes[cursor.at + 1 : cursor.at + 2]
    return not (following and following[0].text == GROUP and split(following[0].args[0], ",")[1])


def _operand(cursor: Cursor) -> Expr:
    return cursor.inner(cursor.take().args[0]) if cursor.brackets() in _PLAIN else cursor.factor()


def _function(cursor: Cursor, start: int) -> Expr:
    word, setting = cursor.take().text, cursor.setting
    below, above = cursor.script("_"), cursor.script("^")
    if word == "kl" and spelling(above) == "-1":
        word, above = "kl_inverse", ()
    fewest, most = FUNCTIONS[word]
    is_bracketed = cursor.brackets() in _PLAIN
    if is_bracketed:
        if cursor.brackets() == "{ }" and word != "exp":
            setting.guess(cursor.nodes[start : cursor.at + 1], "has all of that for its argument")
        args = letters.arguments(cursor, cursor.take())[0]
    else:
        args = [_bare_argument(cursor, start)]
    is_odd = bool(above) and (above[0].text in "-([" or (word == "exp" and spelling(above) != "2"))
    if not fewest <= len(args) <= most or is_odd or (below and word != "log"):
        return cursor.opaque(cursor.nodes[start : cursor.at])
    found = cursor.made(start, "function", args, {"arctan": "atan"}.get(word, word))
    if below and spelling(below) == "2":
        found = cursor.made(start, "function", args, "log2")
    elif below:
        logarithms = [Expr("function", [each], "ln") for each in (args[0], cursor.inner(below))]
        found = cursor.made(start, "div", logarithms)
    if is_bracketed and cursor.peek() in ("^", "!") and most == 1 and not setting.in_comment:
        setting.guess(cursor.nodes[start : cursor.at + 1], "has its last sign on the value")
    return cursor.made(start, "power", (found, cursor.inner(above))) if above else found


def _bare_argument(cursor: Cursor, start: int) -> Expr:
    r"""`\ln 2m` is taken for `\ln(2m)`, and `\ln m \ln n` for a product."""
    first, factors = cursor.at, [cursor.term() if cursor.peek() in SIGNS else cursor.factor()]
    while factors[0].op == "number" and cursor.peek() and head_of(cursor.nodes[cursor.at]):
        factors.append(cursor.factor())
    goes_on = cursor.starts_factor() and cursor.peek() not in (*FUNCTIONS, *_BINDERS)
    if factors[1:] or goes_on or cursor.peek() == "/":
        seen = cursor.nodes[start : cursor.at]
        cursor.setting.guess(seen, "is all of that function and its argument")
    return cursor.made(first, "mul", factors) if factors[1:] else factors[0]


def _conditions(cursor: Cursor, script: Sequence[Node]) -> list[Expr]:
    """What stands under a sum or an extremum. `i, j \\in S` is two conditions."""
    if len(script) == 1 and script[0].text == r"\substack" and script[0].args:
        script = script[0].args[0]
    parts = split(grouped(script), ",", ":", ";", r"\\", MID)[0]
    found = [cursor.inner(part) for part in parts if part]
    for at in reversed(range(len(found) - 1)):
        following = found[at + 1]
        is_shared = following.op == "relation" and following.name in (r"\in", "=", r"\sim")
        if found[at].op == "symbol" and is_shared:
            found[at] = following.with_args((found[at], following.args[1]))
    return found


def _ranges(conditions: Sequence[Expr], top: Expr | None) -> list[Expr] | None:
    found = []
    for each in conditions:
        links = conjuncts(each)
        signs = [link.name if link.op == "relation" else "" for link in links]
        index, high = (links[0].args * 2 or (each, each))[:2]
        if signs == ["="] and top is not None:
            ends = [high, top]
        elif signs in (["<=", "<="], ["<=", "<"]) and top is None:
            last = links[1].args[1]
            last = Expr("add", (last, Expr("neg", [number(1)]))) if signs[1] == "<" else last
            index, ends = high, [index, last]
        elif signs == [r"\in"] and (whole := whole_range(high)):
            ends = list(whole)
        elif signs == [">="] and high.op == "number":
            ends = [high, Expr("constant", (), "oo")]
        elif each.is_name and top is not None:
            index, ends = each, [number(1), top]
        else:
            return None
        if not index.is_name:
            return None
        found.append(Expr("range", (index, *ends), "whole" if signs[0] in ("=", r"\in") else ""))
    return found or None


def whole_range(members: Expr) -> tuple[Expr, Expr] | None:
    r"""The ends of `[n]` or `\{1, \dots, n\}`."""
    items = members.args
    if members.op == "list" and members.name == "[ ]" and len(items) == 1:
        return number(1), items[0]
    if members.op == "list" and len(items) > 2 and items[-2].op == "dots":
        steps = [each.name for each in items[:-2] if each.op == "number"]
        if len(items) == 3 or steps in (["0", "1"], ["1", "2"], ["0", "1", "2"], ["1", "2", "3"]):
            return items[0], items[-1]
    return None


def _binder(cursor: Cursor, start: int) -> Expr:
    op = _BINDERS.get(cursor.take().text, "prod")
    below, above = cursor.script("_"), cursor.script("^")
    conditions = _conditions(cursor, below)
    heads = _ranges(conditions, cursor.inner(above) if above else None)
    if heads and op in ("sup", "inf") and not all(each.name for each in heads):
        heads = None  # the ends of `0 \le x \le 1` do not make `x` whole
    extra = [cursor.inner(above)] if above else []
    heads = heads or [Expr("over", conditions, "".join(each.key for each in extra), below)]
    own = [each.letter for head in heads for each in bound_by(Expr(op, [head]))]
    numbers = own if heads[0].op == "range" else []
    other = _second_index(conditions, cursor)
    own += [other.letter] if other else []
    cursor.setting.bound += numbers
    cursor.setting.summed.append(spelling(below[:1]))
    try:
        body = _body(cursor, start, own, op)
    finally:
        cursor.setting.summed.pop()
        del cursor.setting.bound[len(cursor.setting.bound) - len(numbers) :]
    if other and other.letter in body.letters and heads[0].op == "over":
        heads = [heads[0].with_args((conditions[0].args[0], other, *conditions))]
    if op in ("sup", "inf") and (values := _listed(conditions)):
        cases = [body.substituted({conditions[0].args[0]: each}) for each in values]
        return cursor.made(start, "function", cases, "max" if op == "sup" else "min")
    if not own:
        return cursor.opaque(cursor.nodes[start : cursor.at])
    for head in reversed(heads):
        body = cursor.made(start, op, (head, body))
    return body


def _second_index(conditions: Sequence[Expr], cursor: Cursor) -> Expr | None:
    r"""`j` in `\sum_{i < j}`, unless it is bound already."""
    if len(conditions) != 1 or conditions[0].name not in (r"\sim", "!=", "<"):
        return None
    first, second = conditions[0].args
    is_pair = (
        first.is_name and second.is_name and first.name + second.name in ("ij", "uv", "ab", "jk")
    )
    outer = (*cursor.setting.bound, *cursor.setting.summed)
    return second if is_pair and second.name not in outer else None


def starts_anew(cursor: Cursor, ahead: int) -> bool:
    """Whether a sum there binds the index of an open one, whose body has then ended."""
    if (
        not cursor.setting.summed
        or cursor.peek(ahead) not in _BINDERS
        or cursor.peek(ahead + 1) != "_"
    ):
        return False
    return spelling(cursor.nodes[cursor.at + ahead + 1].args[0][:1]) in cursor.setting.summed


def _listed(conditions: Sequence[Expr]) -> Sequence[Expr]:
    r"""The values in `r \in \{-1, 1\}`."""
    if len(conditions) != 1 or conditions[0].name != r"\in" or not conditions[0].args[0].is_name:
        return ()
    members = conditions[0].args[1]
    is_listed = members.name == r"\{ \}" and 1 < len(members.args) < 4 and not members.letters
    return members.args if is_listed and all(x.op != "dots" for x in members.args) else ()


def _body(cursor: Cursor, start: int, own: Sequence[str], op: str) -> Expr:
    """One product, and the terms after it as far as the last in which the index is free."""
    first, terms = cursor.at, [cursor.term()]
    end = _end_of_body(cursor, own)
    while cursor.at < end:
        terms.append(cursor.term())
    end = cursor.at
    if terms[1:]:
        cursor.setting.guess(cursor.nodes[start:end], "has all of those terms in its body")
        return cursor.made(first, "add", terms)
    body = terms[0]
    if op == "prod" and body.op in ("mul", "div") and len(body.nodes) > 1:
        last = body.args[-1]
        if (last.letters.isdisjoint(own) and last.op != "number") or last.op == "prod":
            cursor.setting.guess(cursor.nodes[start:end], "has its last factor in the product")
    return body


def _end_of_body(cursor: Cursor, own: Sequence[str]) -> int:
    """It does not look ahead within a look ahead, which would take exponential time."""
    setting, here, end = cursor.setting, cursor.at, cursor.at
    if setting.is_looking_ahead:
        return end
    guesses, setting.is_looking_ahead = len(setting.guesses), True
    try:
        for _ in range(_MOST_TERMS):
            if cursor.peek() not in SIGNS or cursor.peek(1) in _BINDERS or _reaches(cursor, 1):
                break
            if not cursor.term().letters.isdisjoint(own):
                end = cursor.at
    except Unreadable:
        pass
    finally:
        cursor.at, setting.is_looking_ahead = here, False
        del setting.guesses[guesses:]
    return end


def _integral(cursor: Cursor, start: int) -> Expr:
    cursor.take()
    below, above = cursor.script("_"), cursor.script("^")
    nodes, inner = cursor.nodes, 0
    for at in range(cursor.at, len(nodes) - 1):
        inner += nodes[at].text == r"\int"
        is_d = nodes[at].text == "d" or (nodes[at].text == TEXT and nodes[at].words.strip() == "d")
        if is_d and head_of(nodes[at + 1]) and (inner := inner - 1) < 0:
            body = [
                n for n in nodes[cursor.at : at] if n is not nodes[at - 1] or n.text != r"\cdot"
            ]
            cursor.at = at + 1
            variable = letters.symbol_at(cursor)
            if variable and variable.is_name and below and above and not cursor.starts_factor():
                head = Expr("range", (variable, cursor.inner(below), cursor.inner(above)))
                cursor.setting.bound.append(variable.letter)
                value = cursor.inner(body) if body else number(1)
                cursor.setting.bound.pop()
                return cursor.made(start, "integral", (head, value))
            break
    else:
        cursor.at = len(nodes)
    while cursor.starts_factor():
        cursor.take()
    return cursor.opaque(nodes[start : cursor.at])


def _gradient(cursor: Cursor, start: int) -> Expr:
    cursor.take()
    below, above = cursor.script("_"), cursor.script("^")
    head = letters.symbol_at(cursor)
    if head is None or cursor.brackets() != "( )":
        if head is None and cursor.starts_factor():
            cursor.factor()
        return cursor.opaque(cursor.nodes[start : cursor.at])
    args, name = letters.arguments(cursor, cursor.take())
    if not below and not above and len(args) == 1:
        return cursor.made(start, "gradient", (head, *args))
    which = f"_{{{spelling(below)}}}" * bool(below) + f"^{spelling(above)}" * bool(above)
    head = Expr("symbol", head.args, rf"\nabla{which} {head.name}", head.nodes)
    return cursor.made(start, "call", (head, *args), name)


def _mean_at(cursor: Cursor, name: str, word: str) -> str:
    if cursor.peek() == r"\Pr":
        return "Pr"
    following = [n for n in cursor.nodes[cursor.at + 1 : cursor.at + 4] if n.text not in "_^"][:1]
    if not following or following[0].text in (*RELATIONS, *SIGNS, ",", r"\in"):
        return ""
    group = following[0] if following[0].text == GROUP else None
    is_event = group is not None and any(node.text in RELATIONS for node in group.args[0])
    if name in ("E", "P") and cursor.setting.kind_of(name) != "declared":
        is_mean = name == "E" and group is not None and group.words == "[ ]"
        return "Pr" if name == "P" and is_event else "E" if is_mean else ""
    if word in ("P", "V", "E") and name.startswith((r"\mathcal", r"\boldsymbol", r"\mathscr")):
        return ""
    if word in ("P", "V") and not (is_event or (group and name.startswith(r"\mathbb"))):
        return ""
    return _MEANS.get(word, "")


def _mean(cursor: Cursor, start: int, name: str) -> Expr:
    cursor.take()
    below, above = cursor.script("_"), cursor.script("^")
    while cursor.peek() == "_":
        below = (*below, Node(",", cursor.nodes[start].token), *cursor.script("_"))
    over = Expr("over", _conditions(cursor, below), spelling(above), below)
    given: list[Expr] = []
    is_raised = cursor.brackets() == "( )" and cursor.peek(1) == "^" and name == "E"
    if cursor.brackets() in _PLAIN and not is_raised:
        group = cursor.take()
        (body, *rest), _ = split(group.args[0], MID)
        if not body:
            raise Unreadable(group, "is empty")
        args = [cursor.inner(part) for part in split(body, ",")[0] if part]
        given = [cursor.inner(part) for part in rest if part]
    else:
        first, args = cursor.at, [cursor.factor()]
        while cursor.starts_factor() and not _mean_at_cursor(cursor):
            args.append(cursor.factor())
        if args[1:] or is_raised:
            cursor.setting.guess(cursor.nodes[start : cursor.at], "is the mean of all of that")
        args = [cursor.made(first, "mul", args)] if args[1:] else args
    if name == "Pr" and args[1:]:
        args = [Expr("and", args)]
    if len(args) != 1 + (name == "Cov"):
        return cursor.opaque(cursor.nodes[start : cursor.at])
    return cursor.made(start, "mean", (over, Expr("list", args), Expr("list", given)), name)


def _mean_at_cursor(cursor: Cursor) -> bool:
    head = head_of(cursor.nodes[cursor.at])
    return bool(head and _mean_at(cursor, head[0], word_of(head[0])))


def _is_indicator(cursor: Cursor) -> bool:
    if cursor.peek(1) not in ("_", GROUP):
        return False
    held: Sequence[Node] = grouped(cursor.nodes[cursor.at + 1].args[0])
    held = held[0].args[0] if len(held) == 1 and held[0].text == GROUP else held
    return any(each.text in RELATIONS or each.text in (r"\in", r"\notin") for each in held)


def continued(cursor: Cursor, start: int, op: str, items: Sequence[Expr]) -> Expr:
    r"""`a_1 + \dots + a_n` as a sum. The first and the last must differ in one index only."""
    whole = cursor.opaque(cursor.nodes[start : cursor.at])
    if len(items) < 3 or items[-2].op != "dots":
        return whole
    index = Expr("symbol", (), r"\text{k}")
    ends: set[tuple[Expr, Expr]] = set()

    def pattern(first: Expr, last: Expr) -> Expr:
        if first == last:
            return first
        if (first.op, first.name, len(first.args)) != (last.op, last.name, len(last.args)) or (
            not first.args
        ):
            ends.add((first, last))
            return index
        return first.with_args(list(map(pattern, first.args, last.args)))

    body = pattern(items[0], items[-1])
    if len(ends) != 1 or not (low := next(iter(ends))[0]).name.isdigit():
        return whole
    shown = [body.substituted({index: number(int(low.name) + at)}) for at in range(len(items) - 2)]
    if shown != list(items[:-2]):
        return whole
    return cursor.made(start, op, (Expr("range", (index, *ends.pop()), "whole"), body))
