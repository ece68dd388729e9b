"""A process that answers one query at a time, and that the server may kill at any moment.

Oxigraph can neither cancel a query nor bound its memory, so queries run here.
"""

import faulthandler
import io
import os
import pickle
import sys
from pathlib import Path
from typing import Any, NamedTuple

from pyoxigraph import NamedNode, QueryResultsFormat, QueryTriples, RdfFormat, serialize

from dmkit.graphs.querying import evaluating, solutions
from dmkit.model.errors import DmkitError, QueryError
from dmkit.model.vocabulary import PREFIXES
from dmkit.server.media import GRAPHS, RESULTS, Refusal, preferred
from dmkit.store.sparql import opened

_GRACE_SECONDS = 5


class Question(NamedTuple):
    text: str
    accept: str = ""
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()


class Answer(NamedTuple):
    media_type: str
    content: bytes


class _Bounded(io.BytesIO):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit

    def write(self, piece: Any) -> int:
        if self.tell() + len(piece) > self.limit:
            raise Refusal(
                507,
                f"The answer is larger than the limit of {self.limit:,} bytes. "
                "Add a LIMIT, or serve with a higher --max-result.",
            )
        return super().write(piece)


def answer(folder: Path | None, question: Question, max_bytes: int) -> Answer:
    """The whole answer, so that a failure half way is never sent as a success."""
    graphs: dict[str, Any] = {}
    if question.default_graphs or question.named_graphs:
        try:
            graphs["default_graph"] = [NamedNode(each) for each in question.default_graphs]
            graphs["named_graphs"] = [NamedNode(each) for each in question.named_graphs]
        except ValueError as error:
            raise QueryError(f"The name of a graph is not an IRI: {error}") from None
    result, file = solutions(opened(folder), question.text, **graphs), _Bounded(max_bytes)
    is_graph = isinstance(result, QueryTriples)
    media_type = preferred(question.accept, GRAPHS if is_graph else RESULTS)
    with evaluating():
        if is_graph:
            syntax = RdfFormat.from_media_type(GRAPHS[media_type])
            serialize(result, file, syntax, prefixes=PREFIXES)
        else:
            result.serialize(file, QueryResultsFormat.from_media_type(RESULTS[media_type]))
    return Answer(media_type, file.getvalue())


def main() -> None:
    nowhere = Path(os.devnull).open("w")  # noqa: SIM115
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        folder, question, max_bytes, seconds = pickle.load(sys.stdin.buffer)
        # Should the server itself be killed, a runaway query still ends.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, file=nowhere, exit=True)
        try:
            reply: Answer | DmkitError = answer(folder, question, max_bytes)
        except DmkitError as error:
            reply = error.with_traceback(None)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        del reply
