"""Made-up baskets in which the truth is known."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import dmkit


def planted(seed, size=6000):
    """Two drinks that replace each other, an add-on, and goods of summer and of winter."""
    random = np.random.default_rng(seed)
    months = random.integers(1, 13, size)

    def drawn(share):
        return random.random(size) < share

    has = {f"staple{n}": drawn(0.3) for n in range(4)}
    is_thirsty, likes_cola = drawn(0.3), drawn(0.5)
    has |= {"cola": is_thirsty & likes_cola, "lemonade": is_thirsty & ~likes_cola}
    has |= {"chips": is_thirsty & drawn(0.7), "printer": drawn(0.15)}
    has["ink"] = has["printer"] & drawn(0.8)
    has |= {"ice": (months > 6) & drawn(0.3), "soup": (months <= 6) & drawn(0.3)}
    has["bag"] = drawn(1)
    lines = [
        (int(row), item, date(2024, months[row], 15))
        for item, held in has.items()
        for row in np.flatnonzero(held)
    ]
    log = pl.DataFrame(lines, ["invoice", "item", "date"], orient="row")
    return dmkit.read_log(log, basket="invoice", item="item", time="date")


def significant(run):
    frame = run.to_polars().filter(pl.col("adjusted_p") <= 0.05)
    sets = frame["items"] if "items" in frame else frame["itemset"].struct["items"]
    return set(map(tuple, sets))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("goal", ["substitutes", "dissociations"])
def test_substitutes_come_first_and_seasons_are_no_surprise(goal, seed):
    mine, data = getattr(dmkit.mine, goal), planted(seed)
    run = mine(data, min_support=0.02)
    assert significant(run) == {("cola", "lemonade")}
    assert run.to_polars()["adjusted_p"][0] < 1e-20
    assert "within each month" in run.notes[-1]
    assert significant(mine(data, min_support=0.02, within=None)) == {
        ("cola", "lemonade"),
        ("ice", "soup"),
    }


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("di_apriori", {"min_support": 0.01, "epsilon": 0.005}),
        ("substitutive_itemsets", {"min_support": 0.01, "epsilon": 0.005, "min_common": 0.2}),
        ("correlation_rules", {}),
    ],
)
def test_independent_items_are_seldom_significant(method, options):
    random = np.random.default_rng(0)
    samples = (random.random((2000, 25)) < random.uniform(0.03, 0.3, 25) for _ in range(20))
    runs = [getattr(dmkit.mine, method)(rows, **options) for rows in samples]
    assert not options or sum(map(len, runs)) > 100
    assert sum(bool(significant(run)) for run in runs) <= 1
