"""SHACL shapes for tasks and for results, from the ontology."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from pyoxigraph import Literal

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Algorithm, Parameter, Range, Term
from dmkit.engine.planner import parameters_of, requirements_of
from dmkit.model import notation
from dmkit.model.patterns import COUNTS
from dmkit.model.vocabulary import DM, PREFIXES, RESOURCES, XSD, in_turtle, local_name

_PREFIXES = PREFIXES | {"sh": "http://www.w3.org/ns/shacl#", "shape": RESOURCES + "shape/"}
_ONE = "sh:minCount 1 ; sh:maxCount 1"
_FACETS = {
    "at_least": "minInclusive",
    "above": "minExclusive",
    "at_most": "maxInclusive",
    "below": "maxExclusive",
}
_SLACK = Decimal("1e-9")  # A measure is computed in floating point.
_LARGEST_INTEGER = 2**63 - 1

_RESULTS = f"""
shape:recorded sh:property [ sh:path [ sh:inversePath dm:task ] ; sh:minCount 1 ] .

shape:run a sh:NodeShape ; sh:targetClass dm:Run ; sh:property
    [ sh:path dm:id ; {_ONE} ; sh:pattern "^[0-9a-f]{{32}}$" ],
    [ sh:path dm:task ; {_ONE} ; sh:class dm:Task ],
    [ sh:path mls:realizes ; {_ONE} ; sh:nodeKind sh:IRI ],
    [ sh:path mls:executes ; {_ONE} ; sh:class mls:Implementation ],
    [ sh:path mls:hasInput ; sh:class mls:HyperParameterSetting ],
    [ sh:path prov:used ; sh:class prov:Entity ],
    [ sh:path prov:wasInformedBy ; sh:class dm:Run ],
    [ sh:path prov:wasAssociatedWith ; sh:minCount 1 ; sh:class prov:SoftwareAgent ],
    [ sh:path prov:endedAtTime ; {_ONE} ; sh:datatype xsd:dateTime ],
    [ sh:path prov:startedAtTime ; {_ONE} ; sh:datatype xsd:dateTime ;
        sh:lessThanOrEquals prov:endedAtTime ] .

shape:setting a sh:NodeShape ; sh:targetClass mls:HyperParameterSetting ; sh:property
    [ sh:path mls:specifiedBy ; {_ONE} ; sh:nodeKind sh:IRI ],
    [ sh:path mls:hasValue ; sh:minCount 1 ; sh:nodeKind sh:Literal ] .

shape:output a sh:NodeShape ; sh:targetClass dm:Dataset, dm:PatternSet ; sh:property
    [ sh:path prov:wasGeneratedBy ; {_ONE} ; sh:class dm:Run ],
    [ sh:path dm:size ; {_ONE} ; sh:datatype xsd:integer ; sh:minInclusive 0 ],
    [ sh:path dm:digest ; sh:maxCount 1 ; sh:pattern "^[0-9a-f]{{64}}$" ] .

shape:branch a sh:NodeShape ; sh:targetClass dm:Branch ;
    sh:property [ sh:path dm:experiment ; {_ONE} ; sh:class dm:Experiment ],
        [ sh:path [ sh:alternativePath ( dm:run dm:failure ) ] ; {_ONE} ] .

shape:item a sh:NodeShape ; sh:targetClass dm:Item ; sh:nodeKind sh:IRI ;
    sh:property [ sh:path rdfs:label ; sh:minCount 1 ] .

shape:part sh:or ( [ sh:class dm:Item ] shape:event ) .
shape:event sh:property [ sh:path dm:position ; {_ONE} ],
    [ sh:path dm:item ; sh:minCount 1 ; sh:class dm:Item ] .

shape:finding a sh:NodeShape ; sh:targetClass dm:Finding ; sh:targetSubjectsOf dm:pattern ;
    sh:property [ sh:path prov:wasGeneratedBy ; {_ONE} ; sh:class dm:Run ],
    [ sh:path dm:pattern ; {_ONE} ;
        sh:property [ sh:path rdf:type ; sh:minCount 1 ], [ sh:path rdfs:label ; sh:minCount 1 ] ],
    [ sh:path dm:count ; sh:lessThanOrEquals dm:antecedentCount, dm:consequentCount ] .

shape:counted sh:property [ sh:path dm:count ; {_ONE} ] .
shape:found a sh:PropertyShape ; sh:targetClass dm:Itemset, dm:AssociationRule ;
    sh:path [ sh:inversePath dm:pattern ] ; sh:node shape:counted .
"""


def shapes(catalog: Catalog) -> str:
    """Turtle that stands alone: a validator needs neither the ontology nor inference."""
    prefixes = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in _PREFIXES.items())
    blocks = [*_tasks(catalog), *_settings(catalog), _RESULTS.strip(), *_results(catalog)]
    return "\n\n".join([prefixes, *blocks]) + "\n"


def _tasks(catalog: Catalog) -> Iterator[str]:
    goals, algorithms = (_iris(each.values()) for each in (catalog.goals, catalog.algorithms))
    typed = " ".join(f"[ sh:class {each} ]" for each in goals)
    ports = ",\n        ".join(
        f"[ sh:path {port} ; sh:maxCount 1 ; sh:node shape:input ]"
        for port in _iris(catalog.ports.values())
    )
    yield f"""shape:task a sh:NodeShape ; sh:targetClass {", ".join(["dm:Task", *goals])} ;
    sh:targetSubjectsOf dm:algorithm, dm:goal ; sh:node shape:asks, shape:inputs ;
    sh:property [ sh:path dm:algorithm ; sh:in ( {" ".join(algorithms)} ) ],
        [ sh:path dm:goal ; sh:in ( {" ".join(goals)} ) ],
        [ sh:path {_either("dm:algorithm", "dm:goal")} ; sh:maxCount 1 ] .

shape:asks sh:message "A task needs an algorithm or a goal." ;
    sh:or ( [ sh:property {_has(_either("dm:algorithm", "dm:goal"))} ] {typed} ) .

shape:inputs sh:message "A task needs data, and each input is one local file or one task." ;
    sh:or ( shape:recorded [ sh:property {_has("dm:data")},
        {ports} ] ) .

shape:input sh:or (
    [ sh:nodeKind sh:IRI ; sh:pattern "^file:[^#]*$" ] [ sh:datatype xsd:string ] shape:asks ) .

shape:follows sh:property [ sh:path dm:data ; sh:minCount 1 ; sh:node shape:asks ] .

shape:list sh:or ( [ sh:hasValue rdf:nil ] [ sh:property {_has("rdf:first")} ] ) ."""
    for method in (*catalog.goals.values(), *catalog.algorithms.values()):
        yield _method(catalog, method)


def _method(catalog: Catalog, method: Term) -> str:
    """What a task may set and what it must, on whatever data."""
    uses, ports = parameters_of(catalog, method)
    properties = {name: each.property for name, each in catalog.parameters.items()}
    properties |= {name: each.iri for name, each in catalog.ports.items()}
    allowed = [DM + "algorithm", DM + "goal", *(properties[n] for n in ("data", *ports, *uses))]
    of_plugins = [each for each in properties.values() if not each.startswith(DM)]
    # sh:closed would also refuse the user's own annotations.
    query = (
        "SELECT $this ?path WHERE { $this ?path ?value . "
        f"FILTER (STRSTARTS(STR(?path), '{DM}') || {_is_among(of_plugins)}) "
        f"FILTER (!{_is_among(allowed)}) }}"
    )

    def needed(name: str) -> str:
        names = filter(None, [name, uses[name].parameter.alternative if name in uses else None])
        return _has(_either(*(in_turtle(properties[each]) for each in names)))

    ways = requirements_of(catalog, method)
    options = " ".join(f"[ sh:property {', '.join(map(needed, sorted(way)))} ]" for way in ways)
    required = f" ;\n    sh:or ( shape:recorded shape:follows {options} )" if all(ways) else ""
    link = "dm:algorithm" if isinstance(method, Algorithm) else _either("dm:goal", "rdf:type")
    return f"""shape:uses-of-{method.name} a sh:PropertyShape ;
    sh:targetNode {in_turtle(method.iri)} ;
    sh:path [ sh:inversePath {link} ] ; sh:node shape:task-for-{method.name} .
shape:task-for-{method.name} sh:sparql [ sh:message "{method.name} does not take {{?path}}." ;
    sh:select {Literal(query)} ]{required} ."""


def _settings(catalog: Catalog) -> Iterator[str]:
    """Several values, or a list of them, are a sweep or a set. Each must be valid."""
    members = f"[ sh:zeroOrMorePath {_either('rdf:first', 'rdf:rest')} ]"
    for name, parameter in catalog.parameters.items():
        key, either = in_turtle(parameter.property), ""
        values = ["shape:list", _value(catalog, parameter)]
        values += [_pattern("none", "i")] * parameter.allows_none
        if parameter.alternative:
            other = in_turtle(catalog.parameters[parameter.alternative].property)
            lacks = f"[ sh:property [ sh:path {other} ; sh:maxCount 0 ] ]"
            either = f" ;\n    sh:or ( shape:recorded {lacks} )"
        yield f"""shape:value-of-{name} a sh:NodeShape ; sh:targetSubjectsOf {key} ;
    sh:property [ sh:path ( {key} {members} ) ; sh:name "{name}" ;
        sh:or ( {" ".join(values)} ) ]{either} ."""


def _value(catalog: Catalog, parameter: Parameter) -> str:
    if parameter.datatype in ("Measure", "Algorithm"):
        terms = catalog.measures if parameter.datatype == "Measure" else catalog.algorithms
        names = (name for each in terms.values() for name in (each.name, local_name(each.iri)))
        spellings = "|".join(sorted({re.sub("[-_]", "[-_]?", name.lower()) for name in names}))
        return _pattern(f"(.*[#/]|dm:)?({spellings})", "i")
    if parameter.choices or parameter.datatype == "boolean":
        return _pattern("|".join(map(re.escape, parameter.choices or ("true", "false"))), "i")
    if parameter.datatype == "string":
        return _pattern(parameter.matches) if parameter.matches else "[ sh:minLength 0 ]"
    facets = _facets(parameter.range) or [f"sh:minInclusive {-_LARGEST_INTEGER}"]
    whole = ['sh:pattern "^[-+]?[0-9]+([.]0*)?$"'] * (parameter.datatype == "integer")
    return f"[ {' ; '.join([*facets, *whole])} ; sh:not [ sh:datatype xsd:boolean ] ]"


def _results(catalog: Catalog) -> Iterator[str]:
    for name, column in catalog.columns.items():
        datatype = catalog.graph.value(column.iri, "rdfs:range", "")
        facets = [f"sh:datatype xsd:{column.range}"] * datatype.startswith(XSD)
        facets += ["sh:minInclusive 0"] * (name in COUNTS)
        facets += _facets(catalog.measures[name].range, _SLACK) if name in catalog.measures else []
        if facets:
            target = f"sh:targetObjectsOf {in_turtle(column.iri)}"
            yield f"shape:column-{name} a sh:NodeShape ; {target} ;\n    {' ; '.join(facets)} ."
    for name, kind in catalog.kinds.items():
        if parts := _iris(catalog.columns[each] for each in notation.parts(kind.notation)):
            # The first side of a rule may be empty, as a classifier's default is.
            held = [
                *(f"[ sh:path {each} ; sh:node shape:part ]" for each in parts),
                _has(parts[-1]),
            ]
            target = f"sh:targetClass {in_turtle(kind.iri)}"
            yield f"shape:{name} a sh:NodeShape ; {target} ;\n    sh:property {', '.join(held)} ."


def _has(path: str) -> str:
    return f"[ sh:path {path} ; sh:minCount 1 ]"


def _either(*paths: str) -> str:
    return f"[ sh:alternativePath ( {' '.join(paths)} ) ]" if paths[1:] else paths[0]


def _facets(limits: Range, slack: Decimal = Decimal(0)) -> list[str]:
    signs = {"at_least": -1, "above": -1, "at_most": 1, "below": 1}
    ends = ((key, end) for key, end in vars(limits).items() if end is not None)
    return [f"sh:{_FACETS[key]} {end + signs[key] * slack:f}" for key, end in ends]


def _pattern(expression: str, flags: str = "") -> str:
    flagged = f' ; sh:flags "{flags}"' if flags else ""
    return f"[ sh:pattern {Literal(f'^({expression})$')}{flagged} ]"


def _is_among(iris: Iterable[str]) -> str:
    """One text, because a long IN list takes some SPARQL parsers far longer."""
    return f"CONTAINS(' {' '.join(sorted(iris))} ', CONCAT(' ', STR(?path), ' '))"


def _iris(terms: Iterable[Term]) -> list[str]:
    return [in_turtle(term.iri) for term in terms]
