import shutil

import pytest

import dmkit

BASKETS = [["p", "q"], ["p", "q"], ["p"], ["z"]]
FINDINGS = "SELECT (COUNT(*) AS ?n) { ?f a dm:Finding }"


@pytest.fixture
def store(tmp_path):
    return dmkit.Store(tmp_path / "store")


def test_a_run_comes_back_whole(store):
    run = dmkit.mine.rules(BASKETS, min_support=0.5)
    store.add(run)
    store.add(run)
    for reference in (run.id, run.id[:6], "last"):
        stored = store[reference]
        assert stored.record.step == run.record.step
        assert stored.to_polars().equals(run.to_polars())
    assert store.runs()["id"].to_list() == [run.id]
    assert dmkit.run(stored.task).digest == run.digest


def test_the_index_follows_the_folders(store):
    assert store.query(FINDINGS).item() == 0
    assert not store.path.exists()
    first = store.add(dmkit.mine.itemsets(BASKETS, min_count=2))
    assert store.query(FINDINGS).item() == 3

    def while_held(held):
        store.add(dmkit.mine.itemsets(BASKETS, min_count=1))
        assert store.query(FINDINGS).item() == 7
        assert len(list(held.query("SELECT ?f { ?f <https://w3id.org/dmkit#pattern> ?p }"))) == 3

    store.ask(while_held)
    assert store.query("recurring")["runs"].to_list() == [2, 2, 2]
    shutil.rmtree(store.path / "runs" / first)
    assert store.query(FINDINGS).item() == 4


def test_an_unknown_run_is_named(store):
    store.add(dmkit.mine.itemsets(BASKETS, min_count=2))
    with pytest.raises(dmkit.StoreError, match="Unknown run"):
        store["../x"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT ?x { ?x }", "not valid SPARQL"),
        ("INSERT DATA { dm:a dm:b dm:c }", "cannot be updated"),
        ("rulez", "Did you mean rules"),
        ("gone.rq", "Cannot read"),
    ],
)
def test_a_bad_query_is_named(store, query, cause):
    with pytest.raises(dmkit.QueryError, match=cause):
        store.query(query)


def test_the_word_service_is_no_keyword_in_a_literal(store):
    assert (
        store.query('SELECT ?service { BIND("room service" AS ?service) }').item() == "room service"
    )
