"""Two-by-two tables as (count, antecedent_count, consequent_count, rows), and Fisher's test."""

from fractions import Fraction
from itertools import product
from math import comb


def tables(largest):
    for rows in range(1, largest + 1):
        for left, right in product(range(rows + 1), repeat=2):
            for both in range(max(0, left + right - rows), min(left, right) + 1):
                yield both, left, right, rows


def fisher(both, left, right, rows):
    ways = (comb(right, k) * comb(rows - right, left - k) for k in range(both, left + 1))
    return Fraction(sum(ways), comb(rows, left))
