import numpy as np

import dmkit
from dmkit.algorithms.changes.pooling import distinct


def test_rows_too_long_for_one_key_are_still_told_apart():
    matrix = np.random.default_rng(0).choice([-1, 5, 2**30], (300, 5)).astype(np.int32)
    rows, places = distinct(matrix)
    assert rows.tolist() == np.unique(matrix, axis=0).tolist()
    assert (rows[places] == matrix).all()


def test_counts_add_up_over_blocks_of_rows_on_any_number_of_threads():
    before, after = [["p", "q"], ["p"], ["z"]] * 7000, [["p", "q"], ["z"]] * 9000
    for threads in (1, 5):
        run = dmkit.mine.period_rules(before, after, min_support=0.1, threads=threads)
        counts = run.to_polars().select("count_before", "antecedent_count_before", "count_after")
        assert counts.rows() == [(7000, 14000, 9000), (7000, 7000, 9000)]
