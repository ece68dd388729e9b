"""`dmkit runs`."""

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.terminal import say, table


@click.command()
@click.option("--tag", metavar="TAG", help="List only the runs with this tag.")
@options.store
def command(tag: str | None, store: Store) -> None:
    """List the stored runs, oldest first."""
    runs = store.listed(tag)
    if not runs:
        return say(f"There are no runs{f' with the tag {tag}' if tag else ''} in {store.path}.")
    for each in runs:
        saved = each["saved"].astimezone().isoformat(" ")[:16]
        each.update(run=each["id"][:8], saved=saved, name=each["name"] or "")
        each["tags"] = " ".join(each["tags"])
    labels = [name for name in ("name", "tags") if any(each[name] for each in runs)]
    header = ["run", "saved", "algorithm", "patterns", "data", *labels]
    table(header, ([each[name] for name in header] for each in runs), whole_in_pipe=True)
