"""What a store holds, from small files alone: summaries, names and tags."""

import json
import logging
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dmkit.model.errors import StoreError, unknown
from dmkit.store import folders

_LOG = logging.getLogger("dmkit")
_WORD = re.compile(r"\w[\w.:+=@-]{0,99}")
_LIKE_AN_ID = re.compile("last|[0-9a-f]{4,}", re.IGNORECASE)


class Summary(NamedTuple):
    """`data` names the files. `dictionary`, `notations` and `nested` tell how to find a pattern."""

    id: str
    saved: datetime
    algorithm: str
    patterns: int
    data: str
    datasets: list[str]
    dictionary: str
    notations: list[str]
    nested: list[str]

    def encoded(self) -> bytes:
        saved = self.saved.isoformat(timespec="microseconds")
        return json.dumps({"format": folders.FORMAT, **self._asdict(), "saved": saved}).encode()


class Labels(NamedTuple):
    name: str | None = None
    tags: tuple[str, ...] = ()


def summary(root: Path, run_id: str) -> Summary:
    with folders.reading_run(root, run_id):
        with open(f"{root}/runs/{run_id}/summary.json", "rb") as file:  # noqa: PTH123
            facts = json.loads(file.read())
        folders.refuse_newer(f"Run {run_id[:8]} in {root}", facts["format"])
        facts["saved"] = datetime.fromisoformat(facts["saved"])
        if facts["id"] != run_id or facts["saved"].tzinfo is None:
            raise ValueError("summary.json is not this run's")
        return Summary._make(map(facts.__getitem__, Summary._fields))


def summaries(root: Path, run_ids: Iterable[str] | None = None) -> list[Summary]:
    """Oldest first. A run that cannot be read is left out, with a warning."""
    found = []
    for run_id in folders.run_ids(root) if run_ids is None else run_ids:
        try:
            found.append(summary(root, run_id))
        except StoreError as error:
            leave_out(root, run_id, error)
    return sorted(found, key=lambda each: each.saved)


def leave_out(root: Path, run_id: str, error: StoreError) -> None:
    if (root / "runs" / run_id).exists():  # Else another process has just removed it.
        _LOG.warning("Left out: %s", error)


def refuse_empty(root: Path) -> list[str]:
    if ids := folders.run_ids(root):
        return ids
    raise StoreError(f"There are no runs in {root}.")


def may_mean(root: Path, text: str) -> bool:
    """Whether a word is a run's name, or looks like an id or `last`."""
    if _LIKE_AN_ID.fullmatch(text):
        return True
    return bool(_WORD.fullmatch(text)) and any(each.name == text for each in labels(root).values())


def resolve(root: Path, reference: str) -> str:
    """The id that an id, a unique prefix of one, a name or `last` stands for."""
    ids = refuse_empty(root)
    if reference in ids:
        return reference
    if reference == "last":
        if readable := summaries(root):
            return readable[-1].id
        raise StoreError(f"No run in {root} can be read.")
    named = {each.name: run_id for run_id, each in labels(root).items() if each.name}
    if reference in named:
        return named[reference]
    found = [run_id for run_id in ids if reference and run_id.startswith(reference.lower())]
    if len(found) > 1:
        raise StoreError(f"{reference} fits several runs: {', '.join(r[:12] for r in found[:9])}.")
    if not found:
        raise StoreError(unknown("run", reference, ["last", *named, *(each[:8] for each in ids)]))
    return found[0]


def labels(root: Path) -> dict[str, Labels]:
    """By id, for the runs that have any."""
    found = {}
    for name in sorted(folders.names_in(root / "labels")) if (root / "labels").is_dir() else ():
        if folders.is_id(run_id := name.removesuffix(".json")):
            try:
                with folders.reading(f"The name and tags of run {run_id[:8]} in {root}"):
                    facts = json.loads((root / "labels" / name).read_bytes())
                    found[run_id] = checked_labels(facts["name"], facts["tags"])
            except StoreError as error:
                leave_out(root, run_id, error)
    return found


def checked_labels(name: str | None, tags: Iterable[str]) -> Labels:
    tags = [tags] if isinstance(tags, str) else list(tags)
    for word in tags if name is None else [name, *tags]:
        if not isinstance(word, str) or not _WORD.fullmatch(word):
            raise StoreError(
                f"{str(word)[:200]!r} cannot be a name or a tag. Use up to 100 letters, digits "
                "and _.:+=@- with a letter or a digit first."
            )
    if name and _LIKE_AN_ID.fullmatch(name):
        raise StoreError(f"The name {name} could be taken for an id or for `last`. Choose another.")
    return Labels(name, tuple(sorted(set(tags))))


def refuse_taken(root: Path, names: list[str], run_id: str = "") -> None:
    for other, each in labels(root).items() if names else ():
        if each.name in names and other != run_id and (root / "runs" / other).exists():
            raise StoreError(f"Run {other[:8]} in {root} is already named {each.name}.")


def relabel(
    root: Path, run_id: str, name: str | None, tags: Iterable[str], untags: Iterable[str]
) -> None:
    """None keeps the name, and an empty one takes it away."""
    added, removed = checked_labels(name or None, tags), checked_labels(None, untags)
    with folders.changing(root):
        refuse_taken(root, [name] if name else [], run_id)
        before = labels(root).get(run_id, Labels())
        after = {
            "name": before.name if name is None else added.name,
            "tags": sorted({*before.tags, *added.tags}.difference(removed.tags)),
        }
        folders.replace_file(root, root / "labels" / f"{run_id}.json", json.dumps(after).encode())
