"""A run's description as triples."""

import json
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from dmkit.catalog.borrowed import from_plugins
from dmkit.catalog.catalog import Catalog
from dmkit.model.record import Record
from dmkit.model.step import File, Step
from dmkit.model.vocabulary import RESOURCES, XSD, expand
from dmkit.rdf.columns import field_names, schema_text
from dmkit.rdf.names import RUNS

EXPERIMENTS = RESOURCES + "experiment/"
NOTE_CLASSES = {"remark": "dm:Note", "dropped": "dm:Dropped", "bound": "dm:BoundReached"}


def description(record: Record, catalog: Catalog) -> list[Triple]:
    """Everything about a run but its patterns, with the terms that dmkit lacks declared."""
    run, patterns = RUNS + record.step.id, record.patterns
    facts = json.dumps(patterns.facts, sort_keys=True) if patterns.facts else None
    triples = [
        *(triple for step in reversed(record.step.history()) for triple in _step(step, catalog)),
        *_about(f"{run}/output", {"dm:digest": patterns.digest, "dm:rows": patterns.rows}),
        *_about(f"{run}/output", {"dm:facts": facts, "dm:columns": schema_text(patterns)}),
        *_about(run, {"dm:extension": record.extension or None}),
        *(quad.triple for quad in parse(record.extension, RdfFormat.N_TRIPLES)),
    ]
    borrowed = record.borrowed or from_plugins(catalog, _terms(record, catalog, triples))
    triples += (quad.triple for quad in parse(borrowed, RdfFormat.N_TRIPLES))
    first = {
        subject: place for place, subject in reversed(list(enumerate(t.subject for t in triples)))
    }
    return sorted(dict.fromkeys(triples), key=lambda triple: first[triple.subject])


def _terms(record: Record, catalog: Catalog, triples: list[Triple]) -> Iterator[str]:
    """The IRIs in a run's description, and those that its findings will have."""
    frame = record.patterns.frame
    yield from (term.value for each in triples for term in each if isinstance(term, NamedNode))
    names = (name for name in field_names(frame.schema) if name != "pattern_type")
    yield from (catalog.columns[name].iri for name in names)
    kinds = frame["pattern_type"].unique() if "pattern_type" in frame else ()
    yield from (catalog.kinds[kind].iri for kind in kinds)
    asked = (name for s in record.step.history() for name in catalog.named_measures(s.settings))
    yield from (catalog.measures[name].iri for name in asked if name in catalog.measures)


def _step(step: Step, catalog: Catalog) -> Iterator[Triple]:
    run, algorithm = RUNS + step.id, NamedNode(step.algorithm_iri)
    software = f"{RESOURCES}version/{quote(step.version)}"
    implementation = f"{software}/{quote(step.implementation, safe='')}"
    owners = {name: each for each in reversed(list(step.chain())) for name in each.settings}
    data = [each for each in step.history()[:-1] if not each.inputs]
    earlier = [each for _, each in step.ports()]
    libraries = {
        f"{RESOURCES}library/{quote(name, safe='')}/{quote(version, safe='')}": (name, version)
        for name, version in sorted(step.libraries.items())
    }
    files = [f"{run}/file/{place}" for place in range(1, len(step.files) + 1)]
    yield from _about(
        run,
        {
            "rdf:type": _nodes("dm:Run", "mls:Run", "prov:Activity"),
            "rdfs:label": step.algorithm,
            "dm:id": step.id,
            "dm:task": _nodes(f"{run}/task"),
            "mls:realizes": algorithm,
            "mls:executes": _nodes(implementation),
            "mls:hasInput": _nodes(*(f"{RUNS}{owners[n].id}/setting/{n}" for n in sorted(owners))),
            "prov:used": _nodes(*files, *(f"{RUNS}{s.id}/output" for s in (*data, *earlier))),
            "prov:wasInformedBy": _nodes(*(RUNS + each.id for each in earlier)),
            "prov:wasAssociatedWith": _nodes(software),
            "dm:library": _nodes(*libraries),
            "dm:leftUnset": sorted(step.unset),
            "prov:startedAtTime": step.started,
            "prov:endedAtTime": step.ended,
        },
    )
    yield from _task(step, catalog, files)
    yield from _output(step, catalog, files)
    yield from _remarks(step, catalog)
    yield from _branches(step)
    for node, file in zip(files, step.files, strict=True):
        yield from _file(node, file)
    yield from _about(
        implementation,
        {
            "rdf:type": _nodes("mls:Implementation"),
            "rdfs:label": step.implementation,
            "mls:implements": algorithm,
        },
    )
    for node, (name, version) in libraries.items():
        facts = {"rdf:type": _nodes("mls:Software"), "rdfs:label": name, "dm:version": version}
        yield from _about(node, facts)
    kinds = _nodes("mls:Software", "prov:SoftwareAgent")
    label = f"dmkit {step.version}"
    yield from _about(
        software, {"rdf:type": kinds, "rdfs:label": label, "dm:version": step.version}
    )


def _task(step: Step, catalog: Catalog, files: list[str]) -> Iterator[Triple]:
    run = RUNS + step.id
    task = {"rdf:type": _nodes("dm:Task"), "dm:algorithm": _nodes(step.algorithm_iri)}
    task |= {catalog.ports[p].iri: _nodes(f"{RUNS}{s.id}/task") for p, s in step.ports()}
    yield from _about(f"{run}/task", task if step.inputs else task | {"dm:data": _nodes(*files)})
    for name, value in sorted(step.settings.items()):
        parameter = catalog.parameters[name]
        values: Any = "none" if value is None else value
        values = sorted(values) if isinstance(values, tuple) else values
        is_reordered = isinstance(value, tuple) and list(value) != values
        yield from _about(f"{run}/task", {parameter.property: values})
        yield from _about(
            f"{run}/setting/{name}",
            {
                "rdf:type": _nodes("mls:HyperParameterSetting"),
                "rdfs:label": name,
                "mls:specifiedBy": _nodes(parameter.iri),
                "mls:hasValue": values,
                "dm:order": json.dumps([*map(values.index, value)]) if is_reordered else None,
                "dm:wasChosen": name in step.chosen or None,
            },
        )


def _output(step: Step, catalog: Catalog, files: list[str]) -> Iterator[Triple]:
    run, output = RUNS + step.id, step.output
    kinds = [catalog.kinds[kind].iri for kind in sorted(output.kinds)]
    if output.digest:
        types = _nodes(*kinds, "dm:Dataset", "mls:Dataset", "prov:Entity")
        facts = {"rdf:type": types, "dm:digest": output.digest}
        facts |= {} if step.inputs else {"dcat:distribution": _nodes(*files)}
    else:
        types = _nodes("dm:PatternSet", "mls:Model", "prov:Entity")
        facts = {"rdf:type": types, "dm:patternType": _nodes(*kinds)}
        yield from _about(run, {"mls:hasOutput": _nodes(f"{run}/output")})
    sources = _nodes(*(f"{RUNS}{each.id}/output" for _, each in step.ports()))
    history = {"prov:wasGeneratedBy": _nodes(run), "prov:wasDerivedFrom": sources}
    yield from _about(f"{run}/output", {**facts, "dm:size": output.size, **history})


def _remarks(step: Step, catalog: Catalog) -> Iterator[Triple]:
    run = RUNS + step.id
    for place, note in enumerate(step.notes, 1):
        node, kinds = f"{run}/note/{place}", _nodes("dm:Note", NOTE_CLASSES[note.kind])
        facts = {"rdfs:label": note.text, "dm:position": place, "dm:amount": note.amount}
        yield from _about(run, {"dm:note": _nodes(node)})
        yield from _about(node, {"rdf:type": kinds, **facts})
    for name, value in sorted(step.evaluations.items()):
        node, measure = f"{run}/evaluation/{name}", _nodes(catalog.evaluations[name].iri)
        facts = {"rdfs:label": name, "mls:specifiedBy": measure, "mls:hasValue": value}
        yield from _about(run, {"mls:hasOutput": _nodes(node)})
        yield from _about(node, {"rdf:type": _nodes("mls:ModelEvaluation"), **facts})


def _branches(step: Step) -> Iterator[Triple]:
    for branch in step.branches:
        experiment = EXPERIMENTS + branch.experiment
        yield from _about(experiment, {"rdf:type": _nodes("dm:Experiment", "prov:Activity")})
        yield from _about(
            f"{experiment}/branch/{branch.position}",
            {
                "rdf:type": _nodes("dm:Branch"),
                "rdfs:label": branch.label,
                "dm:experiment": _nodes(experiment),
                "dm:position": branch.position,
                "dm:run": _nodes(RUNS + branch.run) if branch.run else None,
                "dm:failure": branch.failure,
            },
        )


def _file(node: str, file: File) -> Iterator[Triple]:
    yield from _about(
        node,
        {
            "rdf:type": _nodes("dcat:Distribution", "prov:Entity"),
            "rdfs:label": file.name,
            "dcat:byteSize": _typed(str(file.size), "nonNegativeInteger"),
            "spdx:checksum": _nodes(f"{node}/checksum"),
        },
    )
    yield from _about(
        f"{node}/checksum",
        {
            "rdf:type": _nodes("spdx:Checksum"),
            "spdx:algorithm": _nodes("spdx:checksumAlgorithm_sha256"),
            "spdx:checksumValue": _typed(file.sha256, "hexBinary"),
        },
    )


def _nodes(*names: str) -> list[NamedNode]:
    return [NamedNode(expand(name)) for name in names]


def _about(subject: str, facts: dict[str, Any]) -> Iterator[Triple]:
    """A triple for each value. None, and a number that is undefined, give none."""
    for predicate, values in facts.items():
        for value in values if isinstance(values, list) else [values]:
            if value is not None and value == value:
                yield Triple(NamedNode(subject), NamedNode(expand(predicate)), _term(value))


def _term(value: Any) -> Any:
    if isinstance(value, Decimal):
        return _typed(f"{value:f}", "decimal")
    if isinstance(value, datetime):
        return _typed(value.isoformat(timespec="milliseconds"), "dateTime")
    return value if isinstance(value, NamedNode | Literal) else Literal(value)


def _typed(text: str, datatype: str) -> Literal:
    return Literal(text, datatype=NamedNode(XSD + datatype))
