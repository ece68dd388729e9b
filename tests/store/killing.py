"""Three writers, a reader and the server on one store, killed at random. Run as a program.

This process imports everything and computes nothing, so it can fork a warm child at any time.
Each child appends what it saw to the log: `saved ID`, `answered`, or `WRONG ...`.
"""

import json
import os
import random
import signal
import sys
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlencode

import dmkit
import dmkit.store.index
import dmkit.store.loading
from dmkit.api.result import Run
from dmkit.catalog.catalog import load
from dmkit.server.application import serve
from dmkit.server.limits import Limits

KILLS = 100
PARTIAL = """ASK {
  { SELECT ?run (COUNT(?lift) AS ?n) { ?f prov:wasGeneratedBy ?run ; dm:lift ?lift } GROUP BY ?run }
  UNION { ?set dm:columns ?columns ; prov:wasGeneratedBy ?run
          FILTER NOT EXISTS { ?f prov:wasGeneratedBy ?run ; dm:position 1 } BIND(-1 AS ?n) }
  FILTER NOT EXISTS { ?whole prov:wasGeneratedBy ?run ; dm:columns ?all ; dm:size ?n }
}"""


def tell(line):
    with (folder / "log").open("a") as log:
        log.write(f"{line}\n")


def writer():
    record = dmkit.Store(folder / "model")["last"].record
    for _ in range(3):
        step = replace(record.step, id=os.urandom(16).hex())
        tell(f"saved {store.add(Run(replace(record, step=step)))}")
    time.sleep(60)


def reader():
    while True:
        tell("WRONG: the reader saw part of a run" if store.query(PARTIAL) else "answered")
        time.sleep(0.05)


def server():
    serve(store, 0, Limits(), lambda address: tell(f"serving {address}"))


def client():
    while True:
        lines = (folder / "log").read_text().splitlines()
        address = next((each for each in lines[::-1] if each.startswith("serving")), None)
        with suppress(OSError, HTTPException):
            if address:
                connection = HTTPConnection(address.rpartition("/")[2])
                connection.request("GET", f"/sparql?{urlencode({'query': PARTIAL})}")
                response = connection.getresponse()
                answer = response.read()
                is_right = response.status == 200 and not json.loads(answer)["boolean"]
                tell("served" if is_right else f"WRONG: the server answered {answer}")
        time.sleep(0.05)


def start(role):
    if child := os.fork():
        return child
    try:
        role()
    except BaseException:
        tell(f"WRONG: {traceback.format_exc()!r}")
    os._exit(1)


def stop(child):
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def await_line(word):
    seen = (folder / "log").read_text().count(word)
    for _ in range(600):
        if (folder / "log").read_text().count(word) > seen:
            return
        time.sleep(0.05)


if __name__ == "__main__":
    folder, chance = Path(sys.argv[1]), random.Random(0)
    store = dmkit.Store(folder / "store")
    (folder / "log").touch()
    assert load("").algorithms and load("").columns and load("").kinds
    roles = [writer, writer, writer, reader, server, client]
    children = [start(role) for role in roles]
    try:
        for kill in range(1, KILLS + 1):
            time.sleep(chance.uniform(0, 0.08))
            (place,) = chance.choices(range(5), weights=[3, 3, 3, 2, 1])
            stop(children[place])
            children[place] = start(roles[place])
            if kill % 50 == 0:
                await_line("answered"), await_line("served")
    finally:
        for child in children[::-1]:
            stop(child)
