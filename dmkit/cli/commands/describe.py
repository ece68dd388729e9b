"""`dmkit describe`."""

from pathlib import Path

import click

from dmkit.catalog import sources
from dmkit.catalog.catalog import Catalog, find, load
from dmkit.catalog.describing import explained, facts
from dmkit.catalog.terms import Algorithm, Term
from dmkit.cli import options
from dmkit.cli.terminal import show, table
from dmkit.engine.planner import parameters_of
from dmkit.model.errors import TaskError, unknown


@click.command()
@click.argument("name", required=False)
@options.ontology
def command(name: str | None, ontology: Path | None) -> None:
    """Describe a goal, an algorithm, a parameter or a measure.

    Without NAME, list them.
    """
    catalog = load(sources.extension(ontology))
    if name is None:
        return _overview(catalog)
    groups = (catalog.goals, catalog.algorithms, catalog.measures, catalog.parameters)
    found = []
    for group in groups:
        try:
            found.append(find("name", name, group))
        except TaskError:
            continue
    if not found:
        raise TaskError(unknown("name", name, [key for group in groups for key in group]))
    for term in found:
        _describe(catalog, term)


def _overview(catalog: Catalog) -> None:
    algorithms = catalog.algorithms.values()
    rows = [
        (name, goal.definition, ", ".join(a.name for a in algorithms if name in a.goals))
        for name, goal in catalog.goals.items()
    ]
    table(["goal", "purpose", "algorithms"], rows)
    others = sorted(each.name for each in algorithms if not each.goals)
    for title, names in (
        ("Other steps", others),
        ("Measures", sorted(catalog.measures)),
        ("Parameters", sorted(catalog.parameters)),
    ):
        show()
        show(f"{title}: {', '.join(names)}")
    show()
    show("`dmkit describe NAME` tells more of each.")


def _describe(catalog: Catalog, term: Term) -> None:
    show(f"{term.name}: {term.definition}")
    for title, text in facts(catalog, term).items():
        show(f"  {title}: {text}")
    if isinstance(term, Algorithm) or term in catalog.goals.values():
        uses, _ = parameters_of(catalog, term)
        show()
        table(
            ["setting", "meaning"], ((options.flag(k), explained(use)) for k, use in uses.items())
        )
