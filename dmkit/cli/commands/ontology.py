"""`dmkit ontology`."""

from pathlib import Path

import click

from dmkit.cli import options
from dmkit.cli.terminal import say, show
from dmkit.model.errors import OntologyError


@click.group()
def command() -> None:
    """Check the ontology."""


@command.command()
@click.argument("files", nargs=-1, type=options.FILE)
@options.ontology
def check(files: tuple[Path, ...], ontology: Path | None) -> None:
    """Check labels, bindings and formulas, then consistency with HermiT, which needs Java.

    FILES are further RDF to check with it, such as exported runs or other vocabularies.
    """
    from dmkit.catalog import checking, owl, sources
    from dmkit.catalog.catalog import load
    from dmkit.rdf.parsing import read_rdf

    catalog = load(sources.extension(ontology))
    faults = list(checking.faults(catalog))
    for fault in faults:
        say(fault)
    if faults:
        raise OntologyError(f"Faults in the ontology: {len(faults)}.")
    show(f"{len(catalog.algorithms)} algorithms and {len(catalog.measures)} measures are complete.")
    owl.reason([*catalog.triples, *(quad.triple for path in files for quad in read_rdf(path))])
    show("HermiT finds no inconsistency.")
