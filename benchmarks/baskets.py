"""The public basket data as each tool takes it, and the peers that mine it."""

import gc
from collections.abc import Callable
from typing import Any

from benchmarks.jobs import Environment, Tool, data_file

MINERS = Environment("miners", ("rusket==0.1.101", "pyfim==6.28", "pandas", "pyarrow", "scipy"))


def basket_lists(name: str, scale: int = 1) -> list[list[str]]:
    file, separator = ("groceries.csv", ",") if name == "groceries" else (f"{name}.dat", None)
    lines = data_file(file).read_text().splitlines()
    return [[item.strip() for item in line.split(separator)] for line in lines] * scale


def dmkit(method: str, name: str, count: int, **settings: Any) -> Tool:
    """A function of `dmkit.mine` on a data set, through to a frame."""

    def call_on(lists: list[list[str]], min_count: int) -> Callable[[], Any]:
        import dmkit

        mine, data = getattr(dmkit.mine, method), dmkit.read_baskets(lists)
        return lambda: mine(data, min_count=min_count, **settings).to_polars()

    def prepare(scale: int) -> Callable[[], Any]:
        return call_on(basket_lists(name, scale), count * scale)

    def warm() -> None:
        lists = basket_lists(name)
        call_on(lists, len(lists) * 9 // 10 if count > 100 else len(lists) // 50)()

    return Tool("dmkit", prepare, warm=warm)


def pyfim(algorithm: str, name: str, count: int, **options: Any) -> Tool:
    def prepare(scale: int) -> Callable[[], Any]:
        import fim

        gc.disable()
        mine, lists = getattr(fim, algorithm), basket_lists(name, scale)
        return lambda: mine(lists, supp=-count * scale, **options)

    # pyfim leaves out the set of the items that are in every row.
    return Tool(f"pyfim {algorithm}", prepare, MINERS, slack=1e-5)


def rusket(name: str, count: int, confidence: float | None = None) -> Tool:
    """Itemsets, or with a confidence, rules with any consequent."""

    def prepare(scale: int) -> Callable[[], Any]:
        import numpy as np
        import rusket
        from scipy.sparse import csr_matrix

        codes: dict[str, int] = {}
        lists = basket_lists(name, scale)
        rows = [sorted({codes.setdefault(item, len(codes)) for item in each}) for each in lists]
        offsets = np.cumsum([0, *map(len, rows)])
        matrix = csr_matrix((np.ones(offsets[-1], bool), np.concatenate(rows), offsets))
        support = (count * scale - 0.5) / len(rows)

        def call() -> Any:
            itemsets = rusket.FPGrowth(matrix, min_support=support, use_colnames=False).mine()
            if confidence is None:
                return itemsets
            return rusket.association_rules(
                itemsets,
                num_itemsets=len(rows),
                min_threshold=confidence,
                return_metrics=["support", "confidence", "lift"],
            )

        return call

    # rusket loses a few rules that lie exactly on the threshold.
    return Tool("rusket", prepare, MINERS, slack=0.02 if confidence else 0)
