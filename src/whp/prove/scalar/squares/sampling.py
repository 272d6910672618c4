"""A quick look, in floats, for a solution of a system. If there is one, no certificate exists."""

from __future__ import annotations

from math import copysign, inf, prod
from random import Random

from whp.prove.scalar.budget import Budget
from whp.prove.scalar.squares.system import Sparse, System, exponents

_STARTS, _STEPS = 4, 60
_MARGIN = 1e-9
_MAX_BITS = 200  # of a coefficient, so that no float overflows

Terms = list[tuple[float, list[int]]]  # a coefficient, and the place of each factor


def has_solution(system: System, budget: Budget) -> bool:
    """Also true if the numbers are too large for floats, as the solver could not read them."""
    gaps = [each.gap for each in system.inequalities]
    equations = [gap for gap, fact in system.equations if fact]
    every = (*gaps, *(gap for gap, _ in system.equations))
    if any(c.height_bits() > _MAX_BITS for gap in every for c in gap.values()):
        return True
    search = _Search(system, list(map(_terms, gaps)), list(map(_terms, equations)))
    for _ in range(_STARTS):
        budget.spend(_STEPS * (3 + sum(map(len, every))) // 2)
        if search.descend():
            return True
    return False


def _terms(gap: Sparse) -> Terms:
    return [
        (float(c), [place for place, count in enumerate(exponents(m)) for _ in range(count)])
        for m, c in gap.items()
    ]


def _values(terms: Terms, point: list[float]) -> list[float]:
    return [c * prod([point[place] for place in places]) for c, places in terms]


class _Search:
    def __init__(self, system: System, gaps: list[Terms], equations: list[Terms]) -> None:
        self.gaps, self.equations, self.size = gaps, equations, len(system.unknowns)
        self.signs = {place: float(*sign.gap.values()) for place, sign in system.signs.items()}
        self.roots = [(place, n, _terms(gap)) for place, (n, gap) in system.roots.items()][::-1]
        self.random = Random(0)

    def descend(self) -> bool:
        point = [self._draw(place) for place in range(self.size)]
        least = self._fault(point)
        for _ in range(_STEPS):
            trial, place = point.copy(), self.random.randrange(self.size)
            near = point[place] * self.random.lognormvariate(0, 0.4)
            trial[place] = self.random.choice((near, self._draw(place)))
            if (fault := self._fault(trial)) <= least:
                point, least = trial, fault
            if not least:
                return True
        return False

    def _draw(self, place: int) -> float:
        sign = self.signs.get(place) or self.random.choice((1, -1))
        return copysign(self.random.lognormvariate(0, 1.5), sign)

    def _fault(self, point: list[float]) -> float:
        """How far the point is from a solution, once it is moved to meet the equations."""
        for terms in self.equations:
            self._meet(terms, point)
        for place, index, terms in self.roots:
            if (radicand := sum(_values(terms, point))) < 0:
                return inf
            point[place] = radicand ** (1 / index)
        errors = (abs(_share(terms, point)) - _MARGIN / 100 for terms in self.equations)
        deficits = (_MARGIN - _share(terms, point) for terms in self.gaps)
        return sum(max(each, 0) for each in (*errors, *deficits))

    def _meet(self, terms: Terms, point: list[float]) -> None:
        for place in range(self.size):
            if max(places.count(place) for _, places in terms) == 1:
                values = _values(terms, point)
                moving = sum(v for v, (_, at) in zip(values, terms, strict=True) if place in at)
                ratio = 1 - sum(values) / moving if moving else 0
                if ratio > 0 or (ratio and place not in self.signs):
                    point[place] *= ratio
                    return


def _share(terms: Terms, point: list[float]) -> float:
    """The value, as a share of the size of its terms."""
    values = _values(terms, point)
    return sum(values) / (sum(map(abs, values)) or 1)
