"""A command that takes any setting or input of the ontology, whatever the algorithm."""

from functools import cached_property
from typing import Any

import click

from dmkit.cli import options


class WithSettings(click.Command):
    """Its callback gets those that were given as one dictionary, `settings`."""

    @cached_property
    def _more(self) -> list[click.Option]:
        from dmkit.catalog.catalog import load
        from dmkit.catalog.terms import Use

        catalog = load()
        more = [options.setting(Use(parameter=p)) for p in catalog.parameters.values()]
        more += [click.Option([options.flag(name)]) for name in catalog.ports]
        for option in more:
            option.hidden = True
        return [each for each in more if each.name not in {own.name for own in self.params}]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *self._more]

    def invoke(self, ctx: click.Context) -> Any:
        given = {each.name: ctx.params.pop(str(each.name)) for each in self._more}
        ctx.params["settings"] = {name: each for name, each in given.items() if each is not None}
        return super().invoke(ctx)
