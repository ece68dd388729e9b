"""The `dmkit` command."""

import gc
import importlib
import logging
import os
import pkgutil
import sys
from typing import Any

import click

from dmkit.cli import commands
from dmkit.cli.terminal import say
from dmkit.model.errors import DmkitError, unknown
from dmkit.model.version import VERSION

_INTERRUPTED = 130


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class _Commands(click.Group):
    """Imports a command when it is asked for, and turns mendable errors into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [each.name.rstrip("_") for each in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        for each in pkgutil.iter_modules(commands.__path__):
            if each.name.rstrip("_") == cmd_name:
                found = importlib.import_module(f"{commands.__name__}.{each.name}").command
                found.short_help = found.get_short_help_str(sys.maxsize)
                return found
        raise click.UsageError(unknown("command", cmd_name, self.list_commands(ctx)), ctx)

    def invoke(self, ctx: click.Context) -> Any:
        log, notes = logging.getLogger("dmkit"), _Notes()
        log.setLevel(logging.INFO)
        log.addHandler(notes)
        try:
            return super().invoke(ctx)
        except DmkitError as error:
            say(f"Error: {error}", wrap=False)
            ctx.exit(1)
        except MemoryError:
            say("Error: out of memory. Raise the thresholds, or lower --max-patterns.")
            ctx.exit(1)
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(_INTERRUPTED)
        finally:
            log.removeHandler(notes)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="dmkit")
def dmkit() -> None:
    """Mine patterns, keep each run with its provenance, and query the results with SPARQL."""


def main() -> None:
    # Imports make many objects and no garbage, and tearing them down takes as long again.
    gc.set_threshold(200_000, 50, 100)
    try:
        dmkit(prog_name="dmkit")
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            os._exit(_INTERRUPTED)  # A worker that is still compiling cannot be stopped.
        gc.freeze()
        sys.exit(ending.code)
