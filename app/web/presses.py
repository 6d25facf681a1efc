"""Where the cards send their key presses. It is separate from the pages, so that no page delays a save."""

import logging
import time
from typing import Any

from anyio import CapacityLimiter, to_thread
from pydantic import BaseModel, Field, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from app.errors import describe
from app.services.labels import labelling
from app.storage.workspace import Workspace
from db.engine.errors import BusyError, is_passing

# outbox.js sends 100 presses at a time, each with a note of up to 2,000 characters.
_MOST_PRESSES, _MOST_BYTES = 100, 2_000_000
_BUSY = "An import or another long change is being stored."


class _Post(BaseModel):
    workspace: str
    presses: list[dict[str, Any]] = Field(max_length=_MOST_PRESSES)


def route(workspace: Workspace) -> Route:
    # Saves that wait for an import must not take the threads that serve the pages.
    saving = CapacityLimiter(32)

    async def take(request: Request) -> Response:
        try:
            post = _Post.model_validate_json(await request.body())
        except (ValidationError, ClientDisconnect):
            return PlainTextResponse("These are not key presses. Reload the page.", 400)
        return await to_thread.run_sync(_save, workspace, post, request.state.analyst, limiter=saving)

    return Route("/presses", take, methods=["POST"], max_body_size=_MOST_BYTES)


def _save(workspace: Workspace, post: _Post, analyst: str | None) -> Response:
    try:
        if post.workspace != workspace.identity:
            return PlainTextResponse("Another workspace is at this address now. Reload the page.", 409)
        answers, remarks = labelling.save(workspace, post.presses, analyst)
    except BusyError:
        return PlainTextResponse(_BUSY, 423)
    except Exception as error:
        if not is_passing(error):
            logging.getLogger("stancelab").exception("A save failed")
        return PlainTextResponse(describe(error), 503)
    return JSONResponse({"answers": answers, "remarks": remarks, "at": time.time(), "analyst": analyst})
