"""`dmkit ontology`."""

from pathlib import Path
from typing import Any

import click

from dmkit.cli import options
from dmkit.cli.any_setting import WithSettings
from dmkit.cli.results import refuse_to_overwrite
from dmkit.cli.terminal import say, show
from dmkit.export.files import replacing
from dmkit.model.errors import OntologyError

_FORMATS = {".owl": "owl", ".rdf": "owl", ".xml": "owl", ".pddl": "pddl"}


@click.group()
def command() -> None:
    """Check the ontology, or export it for other tools."""


@command.command()
@click.argument("files", nargs=-1, type=options.FILE)
@options.ontology
def check(files: tuple[Path, ...], ontology: Path | None) -> None:
    """Check labels, bindings and formulas, then consistency with HermiT, which needs Java.

    FILES are further RDF to check with it, such as exported runs or other vocabularies.
    """
    from dmkit.catalog import checking, owl, sources
    from dmkit.catalog.catalog import load
    from dmkit.graphs.parsing import read_rdf

    catalog = load(sources.extension(ontology))
    faults = list(checking.faults(catalog))
    for fault in faults:
        say(fault)
    if faults:
        raise OntologyError(f"Faults in the ontology: {len(faults)}.")
    show(f"{len(catalog.algorithms)} algorithms and {len(catalog.measures)} measures are complete.")
    owl.reason([*catalog.triples, *(quad.triple for path in files for quad in read_rdf(path))])
    show("HermiT finds no inconsistency.")


@command.command(cls=WithSettings, options_metavar="[OPTIONS] [SETTINGS]")
@click.option(
    "--format",
    "syntax",
    type=click.Choice(["owl", "turtle", "shacl", "pddl"]),
    help="OWL in RDF/XML or Turtle, SHACL shapes, or a PDDL domain. "
    "[default: by the extension of FILE, or else turtle]",
)
@click.option(
    "-o", "--output", type=options.FILE, metavar="FILE", help="[default: standard output]"
)
@click.option("--data", type=options.FILE, metavar="DATA", help="The data of a PDDL problem.")
@click.option("--goal", metavar="GOAL", help="The goal of that problem.")
@click.option("--problem", type=options.FILE, metavar="FILE", help="Where to write that problem.")
@options.ontology
def export(
    syntax: str | None,
    output: Path | None,
    data: Path | None,
    goal: str | None,
    problem: Path | None,
    ontology: Path | None,
    settings: dict[str, Any],
) -> None:
    """Write the ontology, with what plug-ins add to it.

    SETTINGS are those of `dmkit mine` that the PDDL problem is to have, such as --target.
    """
    from dmkit.api.exporting import export_ontology
    from dmkit.api.planning import pddl_problem

    syntax = syntax or _FORMATS.get(output.suffix.lower() if output else "", "turtle")
    texts = {output: export_ontology(syntax, ontology)}
    if data and goal and problem and syntax == "pddl" and problem != output:
        texts[problem] = pddl_problem(data, goal, ontology=ontology, **settings)
    elif data or goal or problem or settings:
        raise click.UsageError(
            "A problem needs --format pddl, --data, --goal, and a file of its own in --problem."
        )
    for path, text in texts.items():
        if path is None:
            click.echo(text.encode(), nl=False)
            continue
        refuse_to_overwrite(path, *filter(None, [data, ontology]))
        with replacing(path) as file:
            file.write(text.encode())
        say(f"Wrote {path}.")
