"""Writes all that is derived from the ontology: `python docs/generate.py`."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from dmkit.api import mine, reading
from dmkit.catalog.catalog import Catalog, load
from dmkit.catalog.describing import allowed, facts, fallback

ROOT = Path(__file__).parent.parent
NOTICE = "Generated from the ontology by docs/generate.py."


def files() -> dict[Path, str]:
    catalog, reference = load(), ROOT / "docs" / "reference"
    return {
        ROOT / "dmkit/api/mine.pyi": _stub(mine, "dmkit.api.result import Run"),
        ROOT / "dmkit/api/reading.pyi": _stub(
            reading,
            "dmkit.model.datasets import Baskets, Sequences, Table, Taxonomy\n"
            "from dmkit.model.partitions import PartitionedBaskets",
        ),
        reference / "algorithms.md": _page("Algorithms", _algorithms(catalog)),
        reference / "parameters.md": _page("Parameters", _parameters(catalog)),
        reference / "measures.md": _page("Measures", _measures(catalog)),
    }


def _stub(module: ModuleType, imports: str) -> str:
    lines = [f"# {NOTICE}", "# fmt: off", "# ruff: noqa: E501", "from typing import Any", ""]
    lines += [f"from {imports}"]
    for name in dir(module):
        function = getattr(module, name)
        summary = " ".join(function.__doc__.partition("\n\n")[0].split())
        lines += ["", f"def {name}{inspect.signature(function)}:", f'    """{summary}"""']
    return "\n".join(lines) + "\n"


def _page(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"<!-- {NOTICE} -->\n# {title}", *blocks]) + "\n"


def _table(header: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in lines)


def _algorithms(catalog: Catalog) -> Iterator[str]:
    yield "A goal takes the first of its algorithms that fits the data and the settings."
    yield _table(
        ["Goal", "Purpose", "Algorithms"],
        (
            (f"`{name}`", goal.definition, facts(catalog, goal)["Algorithms"])
            for name, goal in catalog.goals.items()
        ),
    )
    for name, algorithm in sorted(catalog.algorithms.items()):
        yield f"## {name}\n\n{algorithm.definition}"
        if known := facts(catalog, algorithm):
            yield "\n".join(f"- {title}: {text}" for title, text in known.items())
        if uses := algorithm.uses.items():
            rows = ((f"`{key}`", fallback(use) or "optional") for key, use in uses)
            yield _table(["[Parameter](parameters.md)", "If not given"], rows)


def _parameters(catalog: Catalog) -> Iterator[str]:
    yield (
        "`min_support` in Python is `--min-support` on the command line. Defaults belong to "
        "[each algorithm](algorithms.md)."
    )
    yield _table(
        ["Name", "In Turtle", "Meaning", "Values"],
        (
            (f"`{name}`", f"`dm:{each.property.partition('#')[2]}`", each.definition, allowed(each))
            for name, each in sorted(catalog.parameters.items())
        ),
    )


def _measures(catalog: Catalog) -> Iterator[str]:
    yield catalog.graph.value("https://w3id.org/dmkit#formula", "skos:definition")
    code = ("Formula", "Under independence", "Bound")
    for name, measure in sorted(catalog.measures.items()):
        yield f"## {name}\n\n{measure.definition}"
        known = facts(catalog, measure).items()
        yield "\n".join(f"- {k}: `{v}`" if k in code else f"- {k}: {v}" for k, v in known)


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
