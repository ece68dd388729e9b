"""`dmkit serve`."""

from contextlib import suppress

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.terminal import say
from dmkit.model.errors import DmkitError
from dmkit.server.limits import Limits

_POSITIVE = click.FloatRange(0, 1_000_000, min_open=True)


def _limit(name: str, unit: str, text: str) -> click.Option:
    default = getattr(Limits(), name)
    return click.Option(
        [options.flag(name)],
        type=_POSITIVE,
        default=default,
        metavar=unit,
        help=f"{text} [default: {default}]",
    )


@click.command(
    params=[
        _limit("timeout", "SECONDS", "The longest that a query may take."),
        _limit("max_memory", "MB", "The most memory that a query may use."),
        _limit("max_result", "MB", "The largest answer."),
    ]
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="0 takes any that is free. [default: 8000]",
)
@options.store
def command(port: int, store: Store, **limits: float) -> None:
    """Serve the store as a read-only SPARQL endpoint, to this machine alone."""
    try:
        from dmkit.server.application import serve
    except ModuleNotFoundError as error:
        raise DmkitError(f"serve needs {error.name}: install dmkit's server extra.") from None

    def announce(address: str) -> None:
        say(f"Serving {store.path} at {address}/sparql until Ctrl-C.", wrap=False)

    with suppress(KeyboardInterrupt):
        serve(store, port, Limits(**limits), announce)
