"""`dmkit mine`: a subcommand for each goal and algorithm, with the ontology's parameters."""

import sys
from typing import Any

import click

from dmkit.catalog.catalog import Catalog, load
from dmkit.catalog.describing import methods, threshold_hint
from dmkit.catalog.terms import Algorithm, Term
from dmkit.cli import options
from dmkit.cli.results import perform
from dmkit.engine.planner import Request, parameters_of
from dmkit.model.task import Task


class _Method(click.Command):
    """Its many options stand in sections, by the steps that take them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if hint := threshold_hint(load(), error.option_name):
                raise click.UsageError(f"No such option {error.option_name}. {hint}", ctx) from None
            raise

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        catalog, method = load(), load().method(self.name or "")
        sections: dict[tuple[int, str], list[tuple[str, str]]] = {}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections.setdefault(_section(catalog, method, option.name or ""), []).append(record)
        for (_, title), records in sorted(sections.items()):
            with formatter.section(title):
                formatter.write_dl(records)


def _section(catalog: Catalog, method: Term, name: str) -> tuple[int, str]:
    """The place and the title of the section for an option."""
    own = Request(catalog, method, {}).algorithms
    takers = [a for a in catalog.algorithms.values() if name in a.uses or name in a.ports]
    roles, mains = {a.role for a in takers}, [a for a in own if a in takers]
    if len(mains) == 1 and len(own) > 1 and len(takers) == 1:
        return 1, f"Settings of {mains[0].name}"
    if mains or roles == {"Miner"} or name in ("via", "measures"):
        return 0, "Settings"
    if roles & {"Reader", "Preparation"}:
        return 3, "Reading and preparing the data"
    return (2, "Refining the result") if takers else (4, "Running and output")


class _Methods(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [method.name for method in methods(load())]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        method = load().method(cmd_name)
        uses, ports = parameters_of(load(), method)
        asks_for: Any = {"algorithm" if isinstance(method, Algorithm) else "goal": method.name}

        def mine(data: tuple[str, ...], **given: Any) -> None:
            named = {port: given.pop(port) for port in ports}
            free = ["data", *(port for port in ports if named[port] is None)]
            if len(data) > len(free):
                raise click.UsageError(f"Got an extra argument: {data[len(free)]}")
            named |= zip(free, data, strict=False)
            inputs = {
                port: options.data_of(text, given["store"]) for port, text in named.items() if text
            }
            settings = {name: value for name in uses if (value := given.pop(name)) is not None}
            perform(Task(**asks_for, inputs=inputs, settings=settings), **given)

        further = (load().ports[port] for port in ports)
        parameters = [
            click.Argument(["data"], nargs=-1, required=True, metavar="DATA"),
            *(
                click.Option([options.flag(p.name)], metavar="DATA", help=p.definition)
                for p in further
            ),
            *map(options.setting, uses.values()),
        ]
        text = f"{method.definition}\n\nDATA is a file, or a stored run."
        made = _Method(method.name, None, mine, parameters, text)
        made.short_help = made.get_short_help_str(sys.maxsize)
        return options.running(made)


@click.group(cls=_Methods, subcommand_metavar="GOAL|ALGORITHM DATA [SETTINGS]")
def command() -> None:
    """Mine a file for a goal, or with an algorithm.

    For example: dmkit mine rules baskets.csv --min-support 0.01 -o rules.ttl
    """
