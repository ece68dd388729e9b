"""Seeded baskets for the tests of itemsets and rules."""

import numpy as np
from hypothesis import strategies as st


def random_baskets(seed, rows, items, density):
    """Items of uneven frequency, of which `i0` is in the first basket and `twin` goes with `i1`."""
    random = np.random.default_rng(seed)
    present = random.random((rows, items)) < density * random.uniform(0.5, 1.5, items)
    present[0, 0] = True
    names = [f"i{i}" for i in range(items)]
    baskets = [[name for name, has in zip(names, row, strict=True) if has] for row in present]
    return [[*basket, "twin"] if "i1" in basket else basket for basket in baskets]


baskets = st.builds(
    random_baskets,
    seed=st.integers(0, 1000),
    rows=st.sampled_from([1, 2, 5, 12, 31, 32, 33, 63, 64, 65, 200]),
    items=st.integers(1, 6),
    density=st.sampled_from([0.15, 0.5, 0.9]),
)
