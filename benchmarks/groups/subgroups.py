"""Subgroup discovery, from a table to a table of subgroups."""

import time
from collections.abc import Callable
from typing import Any

from benchmarks.jobs import Environment, Job, Timed, Tool, data_file

PYSUBGROUP = Environment("pysubgroup", ("pysubgroup==0.9.0", "setuptools<81"))
ORANGE = Environment("orange", ("Orange3==3.41.0", "PyQt5"))
_CN2_SD = {"target": "class", "beam_width": 10, "max_length": 5, "top": None}


def dmkit(method: str, name: str, copies: int = 1, **settings: Any) -> Callable[[int], Any]:
    """Prepares a function of `dmkit.mine` on a public table, through to a frame."""

    def prepare(scale: int) -> Callable[[], Any]:
        import numpy

        import dmkit

        table = dmkit.read_table(data_file(f"{name}.csv"))
        table = table.take(numpy.tile(numpy.arange(len(table)), copies * scale))
        mine = getattr(dmkit.mine, method)
        mine(table.take(numpy.arange(200)), **settings)
        return lambda: mine(table, **settings).to_polars()

    return prepare


def pysubgroup(name: str, value: str, top: int) -> Tool:
    def prepare(scale: int) -> Callable[[], Any]:
        import pandas
        import pysubgroup

        frame = pandas.read_csv(data_file(f"{name}.csv"), dtype="category")

        def call() -> Any:
            selectors = pysubgroup.create_selectors(frame, ignore=["class"])
            target, quality = pysubgroup.BinaryTarget("class", value), pysubgroup.WRAccQF()
            task = pysubgroup.SubgroupDiscoveryTask(
                frame, target, selectors, quality, result_set_size=top, depth=4
            )
            return pysubgroup.Apriori().execute(task).to_dataframe()

        return call

    return Tool("pysubgroup", prepare, PYSUBGROUP, lambda frame: round(frame["quality"][0], 6))


def orange(scale: int) -> Callable[[], Any]:
    import Orange
    import pandas

    frame = pandas.read_csv(data_file("credit-g-binned.csv"), dtype="category")
    table = Orange.data.pandas_compat.table_from_frame(frame)
    *attributes, label = table.domain.attributes
    table = table.transform(Orange.data.Domain(attributes, label))
    learner = Orange.classification.rules.CN2SDUnorderedLearner()
    learner.rule_finder.search_algorithm.beam_width = _CN2_SD["beam_width"]
    learner.rule_finder.general_validator.max_rule_length = _CN2_SD["max_length"]
    return lambda: learner(table).rule_list[:-1]


def for_rules(rules: int, name: str, prepare: Callable[[int], Any], *home: Environment) -> Tool:
    """A tool's mean time for so many rules, since the tools do not find equally many."""

    def prepare_timed(scale: int) -> Callable[[], Timed]:
        call = prepare(scale)

        def timed() -> Timed:
            start = time.perf_counter()
            found = call()
            return Timed((time.perf_counter() - start) * rules / len(found), found)

        return timed

    return Tool(name, prepare_timed, *home, answer=None)


JOBS = [
    *(
        Job(
            f"top {top:,} subgroups",
            name,
            Tool(
                "dmkit",
                dmkit("top_subgroups", name, target=f"class={value}", max_length=4, top=top),
                answer=lambda frame: round(frame["wracc"][0], 6),
            ),
            [pysubgroup(name, value, top)],
            goal=10,
            answer=best,
            scales=True,
        )
        for top in (10, 1000)
        for name, value, best in [
            ("adult-binned", ">50K", 0.094777),
            ("credit-g-binned", "bad", 0.0553),
        ]
    ),
    Job(
        "CN2-SD",
        "credit-g-binned, 90 rules",
        for_rules(90, "dmkit", dmkit("cn2_sd", "credit-g-binned", **_CN2_SD)),
        [for_rules(90, "Orange", orange, ORANGE)],
        goal=200,
    ),
    *(
        Job(
            "CN2-SD",
            f"{name} whole, against 3 rules of credit-g",
            Tool("dmkit", dmkit("cn2_sd", name, **_CN2_SD), answer=None),
            [for_rules(3, "Orange", orange, ORANGE)],
            goal=1,
        )
        for name in ("adult-binned", "adult")
    ),
    Job(
        "CN2-SD",
        "adult 21 times, against twice",
        Tool("dmkit", dmkit("cn2_sd", "adult", 21, target="class=>50K")),
        [Tool("dmkit, 2 copies", dmkit("cn2_sd", "adult", 2, target="class=>50K"))],
        goal=1 / 12.6,
    ),
]
