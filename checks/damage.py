"""Damage to a proof's tables that mostly keeps their shape, so that it reaches the rules."""

import copy
from collections.abc import Sequence
from random import Random
from typing import Any

TABLES = ("sorts", "terms", "certificates", "inferences")
_KINDRED = [
    ["le", "lt", "eq", "implies", "and", "or"],
    ["add", "mul", "pow", "min", "max", "kl", "kl_inverse", "uniform", "normal", "apply"],
    ["exp", "ln", "inv", "floor", "sin", "cos", "atan", "abs", "sqrt", "tanh", "whole", "not"],
    ["fun", "scope"],
    ["true", "false", "pi"],
    ["real", "bool"],
    ["seq", "dist"],
    ["mean", "integrable", "tilt", "given"],
    ["clash", "split", "cases"],
    ["assume", "unfold"],
    ["discharge", "generalise", "specialise"],
    ["branch", "likely", "supremum", "induction", "recursion", "choice"],
]
_RATIONALS = ["0", "1", "-1", "2", "1/2", "-1/2", "40", "41", "2/4", "1/0", "f" * 300]
_JUNK: list[Any] = [None, True, -1, 0, 2**70, 1.0, "", "x", "\ud800", [], [[]], [0, 0], {}]


def damage(log: dict[str, Any], random: Random, tables: Sequence[str] = TABLES) -> None:
    """Make one change in one of these tables."""
    rows = log[random.choice([table for table in tables if log[table]])]
    place = random.randrange(len(rows))
    if random.random() < 0.4:  # a changed copy leaves the proof whole, so it alone is judged
        rows.append(copy.deepcopy(rows[place]))
        place = len(rows) - 1
    holder, key = rows, place
    while isinstance(holder[key], list | dict) and holder[key] and random.random() < 0.97:
        holder = holder[key]
        key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    old, luck = holder[key], random.random()
    if luck < 0.05:
        holder[key] = copy.deepcopy(random.choice(_JUNK))
    elif luck < 0.12 and holder is not rows:
        del holder[key]
    elif luck < 0.2 and isinstance(holder, list):
        holder.insert(key, copy.deepcopy(old))
    elif type(old) is int:
        holder[key] = random.choice([old - 1, old + 1, random.randint(0, abs(old) + 1)])
    elif isinstance(old, str):
        holder[key] = random.choice(next((kin for kin in _KINDRED if old in kin), _RATIONALS))
    else:
        holder[key] = copy.deepcopy(random.choice(rows))
