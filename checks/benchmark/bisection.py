"""The rival of `whp eval --table`: what one would write in mpmath. It certifies nothing."""

import csv
import sys

from mpmath import log, mp, mpf, sqrt


def main(table: str, digits: str) -> None:
    mp.dps = int(digits)
    with open(table, newline="") as rows:
        for row in csv.DictReader(rows):
            q, divergence, m, delta = map(mpf, row.values())
            budget = (divergence + log(2 * sqrt(m) / delta)) / m
            low, high = q, mpf(1)
            for _ in range(mp.prec):
                p = (low + high) / 2
                if q * log(q / p) + (1 - q) * log((1 - q) / (1 - p)) <= budget:
                    low = p
                else:
                    high = p
            print(high)


if __name__ == "__main__":
    main(*sys.argv[1:])
