from pathlib import Path

import pytest

import dmkit

QUERY = "SELECT ?margin { ?rule dm:consequent/<https://example.org/margin> ?margin }"


def test_a_users_graph_joins_one_query_alone(cli):
    Path("goods.nt").write_text('<https://example.org/q> <https://example.org/margin> "high" .')
    assert dmkit.Store().query("ASK { ?s <https://example.org/margin> ?o }", "goods.nt")
    dmkit.Store().add(dmkit.mine.rules([["p", "q"]], min_count=1, item_base="https://example.org/"))
    assert cli("query", QUERY, "--with", "goods.nt").stdout.split() == ["margin", "high"]
    assert dmkit.Store().query(QUERY).is_empty()
    with pytest.raises(dmkit.DataError, match="gone"):
        dmkit.Store().query(QUERY, "gone.ttl")
