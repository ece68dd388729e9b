"""What a reader made, as plain values."""

from dmkit.model.source import Source
from dmkit.readers.layout import recognize

LAYOUTS = {"baskets", "one-hot", "log", "table", "sequences"}


def lists(baskets):
    return baskets.frame["items"].to_list()


def columns(table):
    return table.frame.to_dict(as_series=False)


def notes(data):
    return " ".join(note.text for note in data.origin.notes)


def dropped(data):
    return [note.amount for note in data.origin.notes if note.kind == "dropped"]


def layout(source, **settings):
    return recognize(Source(source), LAYOUTS, settings)
