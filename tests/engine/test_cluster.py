"""A scheduler and two worker processes, on loopback."""

import os
import socket
import time
from pathlib import Path

import dask.dataframe as dd
import distributed
import numpy as np
import polars as pl
import pytest

import dmkit
from dmkit.catalog.catalog import load
from dmkit.engine import cluster
from dmkit.engine.context import StepContext
from dmkit.model.partitions import Piece

TASKS = sorted((Path(__file__).parents[2] / "examples" / "tasks").glob("*.ttl"))


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "set_as_default": False}
    with distributed.Client(n_workers=2, threads_per_worker=1, **local) as client:
        yield client


@pytest.fixture(scope="module")
def skewed(tmp_path_factory):
    """The baskets, and a folder with them by length, in files of 0 to 5,000 rows."""
    chance, folder = np.random.default_rng(0), tmp_path_factory.mktemp("skewed")
    rows = sorted((np.flatnonzero(chance.random(12) < 0.3).tolist() for _ in range(6000)), key=len)
    for number, part in enumerate(np.split(np.arange(6000), [1, 1, 3, 5003, 5990, 5999])):
        frame = pl.DataFrame({"items": [rows[i] for i in part]}, {"items": pl.List(pl.Int64)})
        frame.write_parquet(folder / f"{number}.parquet")
    return rows, folder


@pytest.mark.parametrize("task", TASKS, ids=lambda path: path.stem)
def test_every_example_gives_the_same_digest(task, client):
    assert dmkit.run(task, client=client).digest == dmkit.run(task).digest


def test_the_command_line_takes_an_address(client, cli, examples):
    mine = ("mine", "rules", examples / "baskets.csv", "--min-support", "0.05")
    assert cli(*mine, "--scheduler", client.scheduler.address).stdout == cli(*mine).stdout


def test_a_sweep_shares_steps_and_outlives_a_failure(client, examples):
    swept = {"min_support": [0.001, 0.1], "min_confidence": [0.5, 0.7], "max_patterns": 200}
    there, here = (
        dmkit.mine.rules(examples / "shop.csv", client=c, **swept) for c in (client, None)
    )
    assert [run.digest for run in there] == [run.digest for run in here]
    assert there.failures == here.failures and len(there.failures) == 2
    assert len({run.record.step.inputs["data"].id for run in there}) == 1


@pytest.mark.parametrize("kind", ["folder", "frame", "persisted"])
def test_skewed_and_tiny_partitions_never_reach_the_client(kind, client, skewed, monkeypatch):
    rows, data = skewed
    if kind != "folder":
        data = dd.read_parquet(data)
        data = client.persist(data) if kind == "persisted" else data
    monkeypatch.setattr(Piece, "cells", None)
    with client.as_current():
        run = dmkit.mine.rules(
            data, min_support=0.01, min_confidence=0.3, share_rows=900, client=client
        )
    assert (
        len(run)
        and run.digest == dmkit.mine.rules(rows, min_support=0.01, min_confidence=0.3).digest
    )


def test_an_error_in_one_job_stops_the_others(client, tmp_path):
    def wait_for(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    with cluster.connected(client) as workers:
        context = StepContext(load(), workers, "search", {}, None)
        stop = context.stop

        def job(number):
            (tmp_path / str(number)).touch()
            if number:
                wait_for(lambda: (tmp_path / "0").exists())
                raise dmkit.DataError("as planned")
            wait_for(lambda: stop[0])
            (tmp_path / "stopped").touch()

        with pytest.raises(dmkit.DataError, match="as planned"):
            context.map(job, [0, 1])
    wait_for((tmp_path / "stopped").exists)


@pytest.mark.parametrize("moment", ["pass-1", "pass-2"])
def test_a_worker_is_killed_midway(moment, client, skewed, tmp_path):
    class Killer(distributed.WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "executing" and str(key).startswith(moment):
                try:
                    (tmp_path / "killed").touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    rows, folder = skewed
    client.register_plugin(Killer(), name=moment)
    run = dmkit.mine.itemsets(folder, min_support=0.01, share_rows=900, client=client)
    assert (tmp_path / "killed").exists()
    assert run.digest == dmkit.mine.itemsets(rows, min_support=0.01).digest


def test_a_cluster_that_cannot_work_is_named(monkeypatch):
    def mine(client, message, **more):
        with pytest.raises(dmkit.DmkitError, match=message):
            dmkit.mine.itemsets([["a"]], min_count=1, client=client, **more)

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.2)
    mine(7, "A client is")
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        mine(f"127.0.0.1:{own.getsockname()[1]}", "Cannot reach")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as empty:
        mine(empty, "no worker")
        mine(empty, "not both", threads=2)
