"""Sends a run to a server that speaks the SPARQL 1.1 Graph Store Protocol."""

import base64
import tempfile
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import parse_qs, unquote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from dmkit.catalog.catalog import Catalog
from dmkit.model.errors import StoreError
from dmkit.model.record import Record
from dmkit.rdf.writing import write_turtle

SILENCE_SECONDS = 600


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would turn the POST into a GET, whose success would pass for that of the POST."""

    def redirect_request(self, *arguments: object) -> None:
        return None


def send(record: Record, catalog: Catalog, url: str, graph: str | None = None) -> str:
    """Add the run to a graph, and return the address without any password.

    It is the default graph unless `graph` or the URL names another. Nothing is replaced.
    """
    address, headers = _target(url, graph)
    try:
        with tempfile.TemporaryFile() as file:
            write_turtle(record, catalog, file)
            headers |= {"Content-Type": "text/turtle", "Content-Length": str(file.tell())}
            file.seek(0)
            request = Request(address, file, headers, method="POST")
            build_opener(_NoRedirects).open(request, timeout=SILENCE_SECONDS).close()
    except HTTPError as error:
        said = error.headers.get("Location") or error.read(300).decode(errors="replace").strip()
        raise StoreError(
            f"{address} answered {error.code} {error.reason}. {said}".strip()
        ) from None
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        cause = getattr(cause, "strerror", None) or cause
        raise StoreError(f"Cannot send the run to {address}: {cause}.") from None
    return address


def _target(url: str, graph: str | None) -> tuple[str, dict[str, str]]:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise StoreError("The address of a graph store starts with http:// or https://.")
    query = parts.query
    if not {"graph", "default"}.intersection(parse_qs(query, keep_blank_values=True)):
        query = f"{query}&{urlencode({'graph': graph}) if graph else 'default'}".lstrip("&")
    elif graph:
        raise StoreError("Name the graph in the address or apart from it, not both.")
    account, _, host = parts.netloc.rpartition("@")
    secret = base64.b64encode(unquote(account).encode()).decode()
    headers = {"Authorization": f"Basic {secret}"} if account else {}
    return parts._replace(netloc=host, query=query, fragment="").geturl(), headers
