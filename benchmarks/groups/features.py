"""The features that no other group scales, on ten times the rows against their usual size."""

import tempfile
from operator import attrgetter
from pathlib import Path

from benchmarks.jobs import Job, Tool, data_file

_SCALE, _MOST = 10, 12
_RULES = {"min_support": 0.002, "min_confidence": 0.3}
_RETAIL = "online_retail.csv.gz"
_MINING = [
    *(
        (miner, "groceries.csv", {"min_support": 0.001})
        for miner in ("apriori", "declat", "fp_growth")
    ),
    ("top_rules", "retail.dat", {}),
    ("iterative_apriori", "vote.arff", {}),
    ("predictive_apriori", "vote.arff", {"target": "Class", "top": 10}),
    ("tertius", "vote.arff", {}),
    ("interval_rules", "groceries.csv", _RULES),
    ("di_apriori", "groceries.csv", {"min_support": 0.01}),
    ("correlation_rules", "groceries.csv", {"max_length": 2}),
    ("substitutes", _RETAIL, {"min_support": 0.01}),
    ("recommendations", "groceries.csv", {"min_support": 0.005, "context_item": "yogurt"}),
    ("sd", "credit-g.csv", {"target": "class=bad"}),
    ("subgroup_voting", "credit-g.csv", {"target": "class"}),
    ("gsp", "SIGN.spmf", {"min_support": 0.4}),
    ("sequential_rules", "SIGN.spmf", {"min_support": 0.2}),
    ("rule_changes", _RETAIL, {"split": "2011-06-01", "min_support": 0.01}),
    ("trends", _RETAIL, {"period": "month", "min_support": 0.025}),
]


def _read(name, scale):
    import numpy as np

    import dmkit

    readers = {"groceries.csv": "baskets", "retail.dat": "baskets", "SIGN.spmf": "sequences"}
    reader = (readers | {_RETAIL: "log"}).get(name, "table")
    data = getattr(dmkit, f"read_{reader}")(data_file(name))
    return data.take(np.tile(np.arange(len(data)), scale))


def _mining(method, name, settings):
    def prepare(scale):
        import dmkit

        mine, data = getattr(dmkit.mine, method), _read(name, scale)
        return lambda: mine(data, **settings).to_polars()

    return prepare


def _tree_changes(scale):
    import numpy as np

    import dmkit

    data = _read("credit-g.csv", scale)
    halves = [data.take(np.arange(first, len(data), 2)) for first in (0, 1)]
    return lambda: dmkit.mine.tree_changes(*halves, target="class").to_polars()


def _with_taxonomy(scale):
    settings = {"min_support": 0.01, "taxonomy": data_file("groceries_taxonomy.csv")}
    return _mining("rules", "groceries.csv", settings)(scale)


def _on_rules(use):
    def prepare(scale):
        import dmkit

        data = _read("groceries.csv", scale)
        run = dmkit.mine.rules(data, **_RULES)
        return lambda: use(run, data)

    return prepare


def _predicting(scale):
    import dmkit

    run = dmkit.mine.cba(_read("credit-g.csv", 1), target="class", max_length=3)
    data = _read("credit-g.csv", 10 * scale)
    return lambda: run.predict(data)


def _with_rules(size, use, extension=".ttl"):
    """`use` gets a run of `size` rules times the scale, and a file that it is written to."""

    def prepare(scale):
        from benchmarks.groups.output import some_rules

        run, folder = some_rules(size * scale), tempfile.TemporaryDirectory()
        run.write(Path(folder.name, f"rules{extension}"))
        return lambda: use(run, Path(folder.name, f"rules{extension}"))

    return prepare


def _load(run, path):
    import dmkit

    return dmkit.load(path)


def _first_query(run, path):
    import dmkit

    with tempfile.TemporaryDirectory() as folder:
        store = dmkit.Store(folder)
        store.add(run)
        return store.query("SELECT (MAX(?lift) AS ?best) { ?finding dm:lift ?lift }")


def _reading(reader, name, header_end=b"\n"):
    def prepare(scale):
        import dmkit

        folder = tempfile.TemporaryDirectory()
        header, end, rest = data_file(name).read_bytes().partition(header_end)
        Path(folder.name, name).write_bytes(header + end + (rest.rstrip() + b"\n") * scale)
        return lambda: getattr(dmkit, reader)(Path(folder.name, name))

    return prepare


def _wide(function, **settings):
    """A made-up table of 100 rows that grows in its columns: zeros and ones, or measurements."""

    def prepare(scale):
        import numpy as np
        import polars as pl

        import dmkit

        folder, cells = tempfile.TemporaryDirectory(), np.random.default_rng(0).random
        table = pl.DataFrame(cells((100, 100 * scale)).round(4))
        flags = pl.all() if function == "read_baskets" else pl.first()
        table.with_columns(flags < 0.3).write_csv(Path(folder.name, "wide.csv"))
        use = attrgetter(function)(dmkit)
        return lambda: use(Path(folder.name, "wide.csv"), **settings)

    return prepare


def _job(workload, prepare):
    def tool(name, scale):
        return Tool(name, lambda _: prepare(scale), answer=None, warm=lambda: prepare(1)())

    large, usual = tool("dmkit", _SCALE), tool("the usual size", 1)
    return Job("ten times the size", workload, large, [usual], goal=1 / _MOST, shows_memory=True)


_REFINING = {"prune": "redundant", "diverse": 20, "measures": ["adjusted_p"]}

JOBS = [
    *(_job(f"{each[0].replace('_', '-')}, {each[1]}", _mining(*each)) for each in _MINING),
    _job("tree-changes, credit-g.csv", _tree_changes),
    _job("rules with a taxonomy", _with_taxonomy),
    _job("prune, diverse, adjusted_p", _mining("rules", "groceries.csv", _RULES | _REFINING)),
    _job("evaluate", _on_rules(lambda run, data: run.evaluate(data))),
    _job("recommend", _on_rules(lambda run, data: run.recommend(data))),
    _job("predict", _predicting),
    _job("why", _on_rules(lambda run, data: run.why("curd => whole milk"))),
    _job("replay", _on_rules(lambda run, data: run.replay())),
    *(
        _job(f"{_SCALE * size:,} rules to {kind}", _with_rules(size, lambda r, p: r.write(p), kind))
        for size, kinds in [(10_000, ".csv .json .parquet"), (2_000, ".nt .jsonld .rdf .pmml")]
        for kind in kinds.split()
    ),
    _job("20,000 rules from Turtle", _with_rules(2_000, _load)),
    _job("20,000 rules, the first query", _with_rules(2_000, _first_query)),
    _job("reading groceries.csv", _reading("read_baskets", "groceries.csv")),
    _job("reading BreadBasket_DMS.csv", _reading("read_log", "BreadBasket_DMS.csv")),
    _job("reading adult.csv", _reading("read_table", "adult.csv")),
    _job("reading credit-g.arff", _reading("read_table", "credit-g.arff", b"@data")),
    _job("reading LEVIATHAN.spmf", _reading("read_sequences", "LEVIATHAN.spmf")),
    _job("reading 1,000 one-hot columns", _wide("read_baskets")),
    _job("reading 1,000 numeric columns", _wide("read_table")),
    _job("sd from a file of 1,000 columns", _wide("mine.sd", target="column_0=true")),
]
