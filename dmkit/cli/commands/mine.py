"""`dmkit mine`: a subcommand for each goal and algorithm, with the ontology's parameters."""

from typing import Any

import click

from dmkit.catalog.catalog import load
from dmkit.catalog.describing import methods
from dmkit.catalog.terms import Algorithm
from dmkit.cli import options
from dmkit.cli.results import perform
from dmkit.engine.planner import parameters_of
from dmkit.model.task import Task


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
        return options.running(click.Command(method.name, None, mine, parameters, text))


@click.group(cls=_Methods, subcommand_metavar="GOAL|ALGORITHM DATA [SETTINGS]")
def command() -> None:
    """Mine a file for a goal, or with an algorithm.

    For example: dmkit mine rules baskets.csv --min-support 0.01 -o rules.ttl
    """
