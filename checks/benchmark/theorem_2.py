"""McAllester's Theorem 2 in one world, written directly in NumPy: the yardstick for `whp simulate`.

It takes the same short cut, drawing only how often each point comes up.
"""

import json
import sys

import numpy as np

CONCEPTS, POINTS, M, DELTA = 8, 10, 100, 0.05
PRIOR = np.arange(1, CONCEPTS + 1)
LAW = np.arange(1, POINTS + 1)
LOSS = np.random.default_rng(0).integers(0, 5, (CONCEPTS, POINTS)) / 4
_BATCH = 1024


def world() -> dict[str, object]:
    return {
        "P": [f"{weight}/{PRIOR.sum()}" for weight in PRIOR],
        "D": [f"{weight}/{LAW.sum()}" for weight in LAW],
        "loss": LOSS.tolist(),
        "m": M,
        "delta": DELTA,
    }


def run(trials: int) -> dict[str, float]:
    rng, prior, law = np.random.default_rng(0), PRIOR / PRIOR.sum(), LAW / LAW.sum()
    sets = (np.arange(1, 2**CONCEPTS)[:, None] >> np.arange(CONCEPTS) & 1) * prior
    mass = sets.sum(1, keepdims=True)
    losses = sets / mass @ LOSS
    gap = np.sqrt((np.log(1 / mass) + np.log(1 / DELTA) + 2 * np.log(M)) / (2 * M)) + 1 / M
    room = gap - losses @ law[:, None]
    failures, total = 0, 0.0
    for start in range(0, trials, _BATCH):
        counts = rng.multinomial(M, law, min(_BATCH, trials - start))
        by_set = losses @ (counts.T / M)
        by_set += room
        slack = by_set.min(0)
        failures, total = failures + int((slack < 0).sum()), total + float(slack.sum())
    return {"failures": failures, "slack": total / trials}


if __name__ == "__main__":
    print(json.dumps(run(int(sys.argv[1]))))
