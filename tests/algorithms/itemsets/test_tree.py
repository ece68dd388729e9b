import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from dmkit.algorithms.itemsets.eclat import frequent_itemsets
from dmkit.algorithms.itemsets.tree import tree_of
from dmkit.algorithms.itemsets.workable import workable_count
from dmkit.catalog.catalog import load
from dmkit.engine.context import StepContext
from dmkit.engine.workers import Threads
from dmkit.model.ragged import offsets_of
from tests.algorithms.itemsets import samples
from tests.oracles import itemsets as oracle


def context():
    return StepContext(load(), Threads(), "test", {}, None)


@given(samples.baskets, st.integers(1, 4))
def test_every_set_is_found_at_its_row(baskets, count):
    data = dmkit.read_baskets(baskets)
    tree = frequent_itemsets(context(), data, count)
    row_of = {frozenset(items): row for row, items in enumerate(tree.frame["items"].to_list())}
    wanted = oracle.subsets(data.items.texts.to_list())
    codes = data.items.codes([item for itemset in wanted for item in sorted(itemset)[::-1]])
    nodes = tree.find(codes, offsets_of(np.array([len(itemset) for itemset in wanted])))
    assert np.maximum(nodes, -1).tolist() == [row_of.get(itemset, -1) for itemset in wanted]
    for itemset, row in row_of.items():
        subsets = tree.subsets[tree.offsets[row] : tree.offsets[row + 1]]
        assert set(subsets) == {row_of.get(itemset - {item}, -1) for item in itemset}
        assert tree.parents[row] == subsets[-1]


@given(samples.baskets, st.integers(1, 4))
def test_a_frame_in_any_order_gives_the_tree_back(baskets, count):
    tree = frequent_itemsets(context(), dmkit.read_baskets(baskets), count)
    shuffled = tree.with_frame(tree.frame.sample(fraction=1, shuffle=True, seed=0))
    assert tree_of(shuffled).frame.equals(tree.frame)


@given(samples.baskets, st.integers(1, 60), st.none() | st.integers(1, 3))
def test_the_workable_count_is_the_lowest_that_fits(baskets, most, length):
    counts = oracle.frequent(baskets, 1, length).values()
    fitting = (n for n in range(2, len(baskets)) if sum(each >= n for each in counts) <= most)
    chosen = workable_count(context(), dmkit.read_baskets(baskets), most, length)
    assert chosen == next(fitting, len(baskets))
