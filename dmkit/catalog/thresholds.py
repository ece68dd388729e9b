"""What a setting demands of each pattern, as the ontology's dm:Thresholds state it."""

from typing import NamedTuple

from dmkit.catalog.catalog import Catalog
from dmkit.model.vocabulary import DM, local_name

_RELATIONS = ("floorOn", "ceilingOn", "mostItemsIn", "onlyItemsIn")


class Threshold(NamedTuple):
    """`names` are columns, or for a measure that the run chooses, the setting that names it."""

    parameter: str
    relation: str
    names: tuple[str, ...]


def thresholds(catalog: Catalog, pattern_type: str) -> list[Threshold]:
    """For each parameter, the threshold of the nearest class of the pattern type."""
    graph, found = catalog.graph, dict[str, Threshold]()
    names = {
        each.iri: each.name for each in (*catalog.parameters.values(), *catalog.columns.values())
    }
    for kind in catalog.kinds[pattern_type].lineage:
        for iri in graph.instances("dm:Threshold"):
            if kind in map(local_name, graph.values(iri, "dm:appliesTo")):
                relation = next(each for each in _RELATIONS if graph.terms(iri, DM + each))
                targets = tuple(names[each] for each in graph.values(iri, DM + relation))
                for parameter in (names[each] for each in graph.values(iri, "dm:parameter")):
                    found.setdefault(parameter, Threshold(parameter, relation, targets))
    return list(found.values())
