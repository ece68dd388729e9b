"""Content negotiation."""

from collections.abc import Iterable

from dmkit.model.errors import DmkitError

_JSON, _XML = "application/sparql-results+json", "application/sparql-results+xml"

# What a client may ask for, in the server's order of preference, and the syntax that it gets.
RESULTS = {each: each for each in (_JSON, _XML, "text/csv", "text/tab-separated-values")}
RESULTS |= {"application/json": _JSON, "application/xml": _XML}
GRAPHS = {
    each: each
    for each in (
        "text/turtle",
        "application/n-triples",
        "application/rdf+xml",
        "application/ld+json",
    )
}


class Refusal(DmkitError):
    """A request that is not answered, with the HTTP status that says why."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message

    def __str__(self) -> str:
        return self.message


def preferred(accept: str, offers: Iterable[str]) -> str:
    """The offer that an Accept header weighs highest. The most specific range counts for each.

    >>> preferred("text/*;q=0.5, text/csv;q=0", ["text/csv", "text/turtle"])
    'text/turtle'
    """
    weights = {}
    for entry in (accept.strip() or "*/*").lower().split(","):
        media_range, *parameters = (each.strip() for each in entry.split(";"))
        given = next((each[2:] for each in parameters if each.startswith("q=")), "1")
        weights[media_range] = float(given) if given.replace(".", "", 1).isdecimal() else 0

    def merit(offer: str) -> tuple[float, bool]:
        ranges = (offer, offer.partition("/")[0] + "/*", "*/*")
        return next((weights[each] for each in ranges if each in weights), 0), offer in weights

    best = max(offers := list(offers), key=merit)
    if not merit(best)[0]:
        raise Refusal(406, f"This answer comes as {', '.join(offers)}.")
    return best
