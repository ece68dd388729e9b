from functools import cache
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from dmkit.algorithms.itemsets import searching
from dmkit.model.errors import BudgetError
from tests.algorithms.itemsets import samples
from tests.oracles import itemsets as oracle

MINERS = ["eclat", "declat", "apriori", "fp_growth"]
KINDS = ["all", "closed", "maximal"]
FORTY = [[f"i{n}" for n in range(40)]] * 2

every_miner = pytest.mark.parametrize("miner", MINERS)


def mined(miner, baskets, **settings):
    return getattr(dmkit.mine, miner)(baskets, **settings)


def rows(run):
    return run.to_polars().select("items", "count").rows()


def expected(baskets, *arguments):
    counts = oracle.frequent(baskets, *arguments)
    return [(sorted(itemset), counts[itemset]) for itemset in oracle.in_order(baskets, counts)]


@pytest.mark.oracle("eclat", "declat", "apriori", "fp-growth")
@pytest.mark.parametrize("kind", KINDS)
@given(samples.baskets, st.integers(1, 6), st.none() | st.integers(1, 4), st.sampled_from([1, 3]))
def test_miners_give_the_rows_of_the_oracle_in_order(kind, baskets, count, length, threads):
    data, right = dmkit.read_baskets(baskets), expected(baskets, count, length, kind)
    for miner in MINERS:
        run = mined(miner, data, min_count=count, max_length=length, kind=kind, threads=threads)
        assert rows(run) == right, miner


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "shape", [(511, 7, 0.95), (512, 7, 2), (513, 7, 0.7), (1500, 7, 0.6), (1500, 60, 0.03)]
)
def test_searches_that_outgrow_their_room_start_again(monkeypatch, shape, kind):
    baskets = samples.random_baskets(1, *shape)
    data, right = dmkit.read_baskets(baskets), expected(baskets, 3, None, kind)
    monkeypatch.setattr(searching, "_ROOM", 32)
    for miner in MINERS:
        assert rows(mined(miner, data, min_count=3, kind=kind)) == right, miner


@pytest.mark.parametrize("items", [255, 256, 257, 70_000])
def test_codes_of_every_width(items):
    names = [f"{n:05}" for n in range(items)]
    baskets = [[name] for name in names] + [[names[0], *names[-2:]]] * 2
    assert rows(dmkit.mine.eclat(baskets, min_count=2)) == expected(baskets, 2)


@every_miner
def test_row_order_does_not_matter(miner):
    baskets = samples.random_baskets(2, 300, 10, 0.4)
    forward, backward = (mined(miner, each, min_count=3) for each in (baskets, baskets[::-1]))
    assert forward.digest == backward.digest


@every_miner
def test_a_support_is_an_exact_share(miner):
    run = mined(miner, [["p", "q"]] * 7 + [["z"]] * 93, min_support=0.07)
    assert rows(run) == [(["z"], 93), (["p"], 7), (["q"], 7), (["p", "q"], 7)]


@pytest.mark.parametrize("support", [0, 2])
def test_a_support_out_of_range_points_to_min_count(support):
    with pytest.raises(dmkit.DmkitError, match="min_count"):
        dmkit.mine.itemsets([["p"]], min_support=support)


def test_a_support_of_one_means_every_row():
    assert rows(dmkit.mine.itemsets([["p", "q"], ["p"]], min_support=1)) == [(["p"], 2)]


@every_miner
@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_result_has_its_columns_and_a_hint(miner, kind):
    run = mined(miner, [["p"], ["q"], ["r"]], min_count=2**40, kind=kind)
    assert (len(run), run.to_polars().columns) == (0, ["items", "count", "support"])
    assert "1/3" in run.notes[-1]


@every_miner
def test_the_budget_is_exact(miner):
    with pytest.raises(BudgetError, match="max_length"):
        mined(miner, FORTY, min_count=2, max_patterns=100_000)
    assert len(mined(miner, FORTY, min_count=2, max_length=3, max_patterns=10_700)) == 10_700
    with pytest.raises(BudgetError):
        mined(miner, FORTY, min_count=2, max_length=3, max_patterns=10_699)


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_closed_sets_are_found_without_their_subsets(kind):
    assert rows(dmkit.mine.itemsets(FORTY, min_count=2, kind=kind)) == [(sorted(FORTY[0]), 2)]
    assert (
        "max_length" in dmkit.mine.itemsets(FORTY, min_count=2, kind=kind, max_length=3).notes[-1]
    )
    with pytest.raises(BudgetError, match="eclat"):
        dmkit.mine.apriori(FORTY, min_count=2, kind=kind, max_patterns=1000)


def test_maximal_sets_are_found_without_the_closed_ones():
    baskets = [list(each) for each in combinations(FORTY[0], 39)]
    assert len(dmkit.mine.itemsets(baskets, min_count=1, kind="maximal")) == 40
    with pytest.raises(BudgetError):
        dmkit.mine.itemsets(baskets, min_count=1, kind="closed", max_patterns=1000)


def test_closed_sets_may_be_long():
    baskets = [[f"{n:03}" for n in range(length)] for length in range(1, 301)]
    found = rows(dmkit.mine.itemsets(baskets, min_count=1, kind="closed"))
    assert found == [(basket, 301 - len(basket)) for basket in baskets]


@every_miner
def test_only_items_keep_every_row(miner):
    run = mined(
        miner, [["p", "q", "r"], ["p", "r"], ["q"], ["z"]], min_count=1, only_items=["p", "q"]
    )
    assert run.to_polars().rows() == [(["p"], 2, 0.5), (["q"], 2, 0.5), (["p", "q"], 1, 0.25)]


@cache
def _read(path):
    return dmkit.read_baskets(path)


@pytest.mark.parametrize(
    ("file", "count", "sizes"),
    [
        ("chess.dat", 1598, [1_272_932, 369_450, 11_463]),
        ("mushroom.dat", 813, [574_431]),
        ("retail.dat", 9, [240_852, 189_077, 75_200]),
        ("T10I4D100K.dat", 10, [411_365, 283_397, 127_264]),
        ("groceries.csv", 3, [166_682, 104_832, 42_611]),
    ],
)
def test_public_data_gives_the_counts_of_other_tools(public, file, count, sizes):
    data = _read(public / "data" / file)
    for kind, size in zip(KINDS, sizes, strict=False):
        miners = MINERS if kind == "all" else ["eclat", "fp_growth"]
        first, *others = (mined(m, data, min_count=count, kind=kind).to_polars() for m in miners)
        assert len(first) == size
        assert all(first.equals(other) for other in others)
