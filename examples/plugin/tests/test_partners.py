import pytest
from dmkit import testing


def best_partners(baskets, partners):
    """The oracle: the definition, in sets."""
    items = sorted(set().union(*baskets))
    for item in items:
        together = {other: sum({item, other} <= each for each in baskets) for other in items}
        others = [other for other in items if other != item and together[other]]
        for other in sorted(others, key=together.get, reverse=True)[:partners]:
            yield {"antecedent": [item], "consequent": [other], "count": together[other]}


def test_the_plugin():
    testing.check_plugin("partners")


@pytest.mark.parametrize("partners", [1, 3])
def test_the_algorithm(partners):
    testing.check_algorithm("best-partners", best_partners, partners=partners)
