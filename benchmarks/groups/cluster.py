"""Partitioned baskets on a Dask cluster whose workers have 1 GB each, and Spark on the same cores.

Both tools start from the same Parquet folder, with their processes running. The baskets are made
up. DMKIT_CLUSTER_ROWS sets the size of the large job; the job against Spark has a 100th of it.
"""

import atexit
import os
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.jobs import Environment, Job, Tool

ROWS = int(os.environ.get("DMKIT_CLUSTER_ROWS", 20_000_000))
SUPPORT = 0.001
SPARK = Environment("spark", ("pyspark==4.3.0", "numpy"))

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_FILE_ROWS = 250_000
_ITEMS, _THEMES, _THEME_ITEMS = 2_000, 500, 6


def folder(rows):
    """Made on first use, by dmkit's turn, which comes first. A basket has about ten items.

    Each takes two themes and most of the items of each, and two items at random.
    """
    home = Path(tempfile.gettempdir(), f"dmkit-made-up-baskets-{rows}")
    if (home / "_SUCCESS").exists():
        return home
    import numpy as np
    import polars as pl

    from dmkit.model.ragged import list_column, offsets_of

    home.mkdir(exist_ok=True)
    themes = np.random.default_rng(0).integers(_ITEMS, size=(_THEMES, _THEME_ITEMS))
    for number, start in enumerate(range(0, rows, _FILE_ROWS)):
        chance, size = np.random.default_rng(number + 1), min(_FILE_ROWS, rows - start)
        picked = themes[(chance.random((size, 2)) ** 2 * _THEMES).astype(int)].reshape(size, -1)
        picked[chance.random(picked.shape) < 0.3] = -1
        items = np.sort(np.hstack([picked, chance.integers(_ITEMS, size=(size, 2))]))
        kept = np.diff(items, prepend=-1) > 0
        column = list_column(items[kept].astype(np.int32), offsets_of(kept.sum(axis=1)))
        pl.DataFrame({"items": column}).write_parquet(home / f"part-{number:04}.parquet")
    (home / "_SUCCESS").touch()
    return home


def on_dask(rows, scale):
    from distributed import Client

    import dmkit

    client = Client(
        n_workers=_CORES,
        threads_per_worker=1,
        memory_limit="1GB",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )
    atexit.register(client.close)

    def mine(path, **settings):
        return dmkit.mine.itemsets(path, min_support=SUPPORT, client=client, **settings).to_polars()

    mine(folder(100_000), share_rows=25_000)
    return partial(mine, folder(rows * scale))


def on_spark(rows, scale):
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.ml.fpm import FPGrowth
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master(f"local[{_CORES}]")
    options = {"spark.driver.memory": "8g", "spark.ui.enabled": "false"}
    options["spark.ui.showConsoleProgress"] = "false"
    spark = builder.config(map=options).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")

    def mine(path, support=SUPPORT):
        baskets = spark.read.parquet(str(path))
        miner = FPGrowth(itemsCol="items", minSupport=support, numPartitions=_CORES)
        return miner.fit(baskets).freqItemsets.collect()

    mine(folder(100_000), 10 * SUPPORT)
    return partial(mine, folder(rows * scale))


def _dmkit(rows, name="dmkit", answer=len):
    return Tool(name, partial(on_dask, rows), answer=answer)


JOBS = [
    Job(
        "cluster",
        f"{ROWS // 100:,} made-up baskets, against Spark",
        _dmkit(ROWS // 100),
        [Tool("Spark FPGrowth", partial(on_spark, ROWS // 100), SPARK)],
        goal=2,
    ),
    Job(
        "cluster",
        f"{ROWS:,} made-up baskets, against a tenth of them",
        _dmkit(ROWS),
        [_dmkit(ROWS // 10, "dmkit on a tenth", None)],
        goal=1 / 12,
    ),
]
