"""Spreading batches over processes or a cluster, through joblib.

The cut into batches and tasks, each batch's seed and the order of adding depend only on the world
and the number of trials. So the result is the same however many workers there are.
"""

from __future__ import annotations

import io
import pickle
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from whp.check.limits import allow_deep_recursion
from whp.terms.sorts import Sort
from whp.terms.term import Term
from whp.workbench.simulate.arrays import METER, OutOfReach
from whp.workbench.simulate.claims import Rate
from whp.workbench.simulate.trials import Tally, run_batch
from whp.workbench.simulate.worlds import World

_BATCHES_IN_A_TASK = 32
_TASKS_AT_ONCE = 1024
# Equal terms must be one object, so the threads of one process take turns at building them.
_BUILDING = threading.Lock()


@dataclass(frozen=True, slots=True)
class Job:
    world: World
    subject: Rate | Term
    seed: tuple[int, ...]  # the user's, and then what tells this job from the others
    trials: int
    batch: int
    bins: tuple[float, float] | None


class _Packer(pickle.Pickler):
    """A term has no pickle of its own, so it travels as the call that builds and checks it."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Term):
            return Term, (value.op, value.args, value.data, value.of)
        if isinstance(value, Sort):
            return Sort, (value.kind, value.args, value.name)
        return NotImplemented


def _packed(job: Job) -> bytes:
    _Packer(stream := io.BytesIO()).dump(job)
    return stream.getvalue()


def _run_task(place: int, packed: bytes, first: int) -> tuple[int, Tally | str]:
    allow_deep_recursion()
    total = Tally()
    try:
        with _BUILDING, np.errstate(all="ignore"):
            METER.restart()
            job: Job = pickle.loads(packed)
            root = job.world.frame(job.seed[0])
            for number in range(first, first + _BATCHES_IN_A_TASK):
                if (size := min(job.batch, job.trials - number * job.batch)) > 0:
                    rng = np.random.default_rng([*job.seed, number])
                    total.add(run_batch(job.subject, root, rng, size, job.bins))
    except OutOfReach as reason:
        return place, str(reason)
    return place, total


def run_jobs(jobs: Sequence[Job], workers: int | None) -> list[Tally | str]:
    """For each job its tally, or why it could not be run."""
    from joblib import Parallel, delayed

    tasks = (
        delayed(_run_task)(place, packed, first)
        for place, (job, packed) in enumerate(zip(jobs, map(_packed, jobs), strict=True))
        for first in range(0, -(-job.trials // job.batch), _BATCHES_IN_A_TASK)
    )
    totals: list[Tally | str] = [Tally() for _ in jobs]
    with Parallel(n_jobs=workers) as parallel:
        while wave := list(islice(tasks, _TASKS_AT_ONCE)):
            for place, part in parallel(wave):
                if isinstance(part, str):
                    totals[place] = part
                elif isinstance(total := totals[place], Tally):
                    total.add(part)
    return totals
