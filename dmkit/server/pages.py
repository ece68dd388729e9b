"""The pages that a browser is shown: the runs, each one's report, and a form for queries."""

import json
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse

from dmkit.model.errors import DmkitError, StoreError
from dmkit.report import html
from dmkit.server import protocol
from dmkit.server.media import Refusal
from dmkit.server.worker import Question
from dmkit.store.sparql import named_purposes, query_text

_ACCEPT = "application/sparql-results+json, text/turtle"
_MOST_CHARACTERS = 200_000


def runs(request: Request) -> HTMLResponse:
    listed = request.app.state.store.listed()[::-1]
    return HTMLResponse(html.render("runs.html", served=True, runs=listed))


def report(request: Request) -> HTMLResponse:
    store = request.app.state.store
    try:
        run_id = store.id_of(request.path_params["run"])
    except StoreError as error:
        raise Refusal(404, str(error)) from None
    run = store[run_id]
    return HTMLResponse(html.report([(run.record, run.catalog)], served=True))


async def query(request: Request) -> HTMLResponse:
    cookbook, text = named_purposes(), request.query_params.get("query", "")
    if (name := request.query_params.get("name")) in cookbook:
        text = query_text(name)
    shown: dict[str, Any] = {}
    if text.strip():
        try:
            answer = await protocol.ask(request, Question(text, _ACCEPT, (), ()))
            shown = _shown(answer.media_type, answer.content)
        except DmkitError as error:
            shown = {"error": str(error)}
    return HTMLResponse(
        html.render("query.html", served=True, cookbook=cookbook, text=text, **shown)
    )


def _shown(media_type: str, content: bytes) -> dict[str, Any]:
    if "json" not in media_type:
        return {"plain": content[:_MOST_CHARACTERS].decode(errors="ignore")}
    result = json.loads(content)
    if "boolean" in result:
        return {"plain": json.dumps(result["boolean"])}
    names, rows = result["head"]["vars"], result["results"]["bindings"]
    cells = [
        [row.get(name, {}).get("value", "") for name in names] for row in rows[: html.TABLE_ROWS]
    ]
    return {"names": names, "cells": cells, "total": len(rows)}
