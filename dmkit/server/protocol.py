"""The query operation of the SPARQL 1.1 Protocol, and the service description."""

import asyncio
from urllib.parse import parse_qs

from pyoxigraph import QueryResultsFormat, RdfFormat, parse, serialize
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from dmkit.server.media import GRAPHS, RESULTS, Refusal, preferred
from dmkit.server.worker import Answer, Question

MAX_REQUEST_BYTES = 1_000_000
_FORM, _QUERY = "application/x-www-form-urlencoded", "application/sparql-query"
_DESCRIPTION = """
@prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
<> a sd:Service ; sd:endpoint <> ; sd:supportedLanguage sd:SPARQL11Query ; sd:resultFormat %s ;
    sd:defaultDataset <#dataset> .
<#dataset> a sd:Dataset ; sd:defaultGraph <#graph> .
<#graph> a sd:Graph .
"""


async def sparql(request: Request) -> Response:
    fields, accept = await _fields(request), request.headers.get("accept", "")
    queries = fields.get("query", [])
    if not queries and request.method != "POST":
        reply = _description(request, accept)
    elif len(queries) == 1:
        graphs = (tuple(fields.get(f"{each}-graph-uri", ())) for each in ("default", "named"))
        reply = await ask(request, Question(queries[0], accept, *graphs))
    else:
        raise Refusal(400, "A request holds exactly one query.")
    return Response(reply.content, media_type=reply.media_type, headers={"Vary": "Accept"})


async def ask(request: Request, question: Question) -> Answer:
    """An answer within the server's limits. The query stops if its client goes away."""

    async def disconnection() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    gone = asyncio.create_task(disconnection())
    try:
        return await run_in_threadpool(request.app.state.queries.answer, question, gone.done)
    finally:
        gone.cancel()


async def _fields(request: Request) -> dict[str, list[str]]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_REQUEST_BYTES:
            raise Refusal(413, f"A request may have {MAX_REQUEST_BYTES:,} bytes at most.")
    try:
        form = body.decode() if kind == _FORM else ""
        fields = parse_qs(f"{request.scope['query_string'].decode()}&{form}", errors="strict")
        if kind == _QUERY and body:
            fields.setdefault("query", []).append(body.decode())
    except UnicodeError:
        raise Refusal(400, "The request is not in UTF-8.") from None
    if "update" in fields or kind == "application/sparql-update":
        raise Refusal(403, "This endpoint is read-only: the store cannot be updated by SPARQL.")
    if request.method == "POST" and kind not in (_FORM, _QUERY):
        raise Refusal(415, f"Post a query as {_QUERY} or as {_FORM}.")
    return fields


def _description(request: Request, accept: str) -> Answer:
    formats = [QueryResultsFormat.from_media_type(each) for each in sorted({*RESULTS.values()})]
    names = [
        f"<{each.iri}>" for each in (*formats, *map(RdfFormat.from_media_type, GRAPHS)) if each
    ]
    endpoint = f"http://{request.url.hostname}:{request.scope['server'][1]}{request.url.path}"
    triples = parse(_DESCRIPTION % ", ".join(names), RdfFormat.TURTLE, base_iri=endpoint)
    media_type = preferred(accept, GRAPHS)
    return Answer(
        media_type, serialize(triples, None, RdfFormat.from_media_type(media_type)) or b""
    )
