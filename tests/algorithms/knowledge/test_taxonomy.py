import csv
import random
from collections import Counter
from itertools import combinations

import polars as pl
import pytest

import dmkit

LEVELS = pl.DataFrame(
    {
        "item": ["a", "b", "c", "d", "e"],
        "group": ["a", "a", "cd", "cd", None],
        "aisle": ["food", "food", "food", "food", "home"],
    }
)
SKOS = """@prefix : <https://example.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:p1 skos:prefLabel "Milk" ; skos:broader :dairy . :dairy skos:narrower :butter .
:tea a :Drink . :Drink rdfs:subClassOf :Goods ; rdfs:label "drinks" ."""


def brute_force(baskets, levels, min_count, max_length):
    """Counts of the extended baskets' itemsets in which no item is inside another."""
    members = {}
    for row in levels:
        for level, group in list(row.items())[1:]:
            if group:
                members.setdefault(f"{group.strip()} ({level})", set()).add(row["item"].strip())
    counts = Counter()
    for basket in map(set, baskets):
        held = {item: {item} for item in basket} | {k: v for k, v in members.items() if v & basket}
        for size in range(1, max_length + 1):
            for each in combinations(sorted(held), size):
                if not any(
                    held[x] <= held[y] or held[y] <= held[x] for x, y in combinations(each, 2)
                ):
                    counts[frozenset(each)] += 1
    return {each: count for each, count in counts.items() if count >= min_count}


def rules_of(counts):
    pairs = ((each - {item}, item, count) for each, count in counts.items() for item in each)
    return {
        (left, item): count for left, item, count in pairs if left and 2 * count >= counts[left]
    }


def found(run):
    rows = run.to_polars().select("antecedent", "consequent", "count").rows()
    return {(frozenset(left), item): count for left, (item,), count in rows}


def random_baskets(seed):
    chance = random.Random(seed)
    return [chance.sample("abcdefg", chance.randint(1, 4)) for _ in range(40)]


@pytest.mark.parametrize("via", ["eclat", "declat", "apriori", "fp-growth"])
@pytest.mark.parametrize("seed", range(3))
def test_rules_equal_brute_force(seed, via):
    baskets = random_baskets(seed)
    run = dmkit.mine.rules(baskets, taxonomy=LEVELS, min_count=3, via=via)
    assert found(run) == rules_of(brute_force(baskets, LEVELS.to_dicts(), 3, 7))


def test_groceries_across_levels(public):
    data, levels = public / "data/groceries.csv", public / "data/groceries_taxonomy.csv"
    baskets = [[item.strip() for item in row] for row in csv.reader(data.read_text().splitlines())]
    expected = brute_force(baskets, list(csv.DictReader(levels.read_text().splitlines())), 197, 2)
    run = dmkit.mine.rules(data, taxonomy=levels, min_support=0.02, max_length=2)
    assert found(run) == rules_of(expected)
    assert {"sausage", "sausage (level2)"} <= {item for left, _ in found(run) for item in left}


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("top_rules", {"top": 15}),
        ("iterative_apriori", {"min_confidence": 0.3}),
        ("predictive_apriori", {}),
        ("interval_rules", {"min_confidence": 0.2}),
        ("di_apriori", {"min_count": 2, "minimal": False}),
        ("correlation_rules", {"alpha": 1}),
        ("itemsets", {"min_count": 2, "kind": "closed"}),
        ("itemsets", {"min_count": 2, "kind": "maximal"}),
    ],
)
def test_no_method_reports_what_the_hierarchy_implies(method, settings):
    baskets = random_baskets(0)
    frame = getattr(dmkit.mine, method)(baskets, taxonomy=LEVELS, **settings).to_polars()
    allowed = brute_force([list("abcdefg")], LEVELS.to_dicts(), 1, 11)
    parts = [name for name in ("items", "antecedent", "consequent") if name in frame]
    patterns = [{item for part in row if part for item in part} for row in frame[parts].rows()]
    assert len(patterns) >= settings.get("top", 1)
    assert all(
        frozenset(item.removeprefix("not ") for item in each) in allowed for each in patterns
    )


def test_groups_are_counted_on_new_data():
    run = dmkit.mine.itemsets([["a"], ["a"]], taxonomy=LEVELS, min_count=1).evaluate([["b"], ["c"]])
    counts = {items[0]: count for items, count in run.to_polars()["items", "count"].rows()}
    assert counts == {"a": 0, "a (group)": 1, "food (aisle)": 2}


def test_a_subgroup_uses_a_group_of_values():
    table = pl.DataFrame({"job": list("abcde") * 8, "y": list("bbcce") * 8})
    run = dmkit.mine.top_subgroups(table, target="y=c", taxonomy=LEVELS, top=1)
    assert run.to_polars()["antecedent"].to_list() == [["job (group)=cd"]]
    assert run.evaluate(table[:10]).to_polars()["count"].to_list() == [4]


def test_an_rdf_taxonomy_gives_groups_and_iris(tmp_path):
    (tmp_path / "goods.ttl").write_text(SKOS)
    baskets = [["milk", "tea"], ["butter", "tea"], ["salt"]]
    run = dmkit.mine.itemsets(baskets, taxonomy=tmp_path / "goods.ttl", min_count=1, max_length=1)
    iris = dict(run.query("SELECT ?text ?i { ?i a dm:Item ; rdfs:label ?text }").rows())
    assert {text: iri.removeprefix("https://example.org/") for text, iri in iris.items()} == {
        "milk": "p1",
        "butter": "butter",
        "tea": "tea",
        "salt": "https://w3id.org/dmkit/item/salt",
        "dairy (group)": "dairy",
        "drinks (group)": "Drink",
        "Goods (group)": "Goods",
    }
    assert "The taxonomy lacks 1 of the items, such as 'salt'." in run.notes


@pytest.mark.oracle("name-items")
def test_a_mapping_gives_iris():
    mapping = {"p": "https://example.org/1", "q": "urn:goods:2"}
    frame = pl.DataFrame({"item": list(mapping), "IRI": list(mapping.values())})
    run = dmkit.mine.rules([["p", "q"]], min_count=1, item_iris=frame)
    assert dict(run.query("SELECT ?text ?i { ?i a dm:Item ; rdfs:label ?text }").rows()) == mapping


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ({"item": ["x"], "group": ["g"]}, "names none"),
        ({"item": ["p"], "iri": ["no iri>"]}, "not an IRI"),
        ({"item": ["p"]}, "needs a column"),
    ],
)
def test_a_useless_taxonomy_is_refused(frame, cause):
    with pytest.raises(dmkit.DataError, match=cause):
        dmkit.mine.itemsets([["p"]], min_count=1, taxonomy=pl.DataFrame(frame))


def test_the_budget_is_not_spent_on_what_the_hierarchy_implies(public):
    data, taxonomy = (
        public / "data" / name for name in ("groceries.csv", "groceries_taxonomy.csv")
    )
    settings = {"taxonomy": taxonomy, "min_support": 0.01, "max_patterns": 60_000}
    assert len(dmkit.mine.itemsets(data, **settings)) == 10_325  # Of 69,723 that are frequent.
