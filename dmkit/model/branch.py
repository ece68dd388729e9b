"""A run's place in an experiment."""

from typing import NamedTuple


class Branch(NamedTuple):
    """A branch of an experiment, with the id of its last step or the cause of its failure."""

    experiment: str
    position: int
    label: str
    run: str | None
    failure: str | None
