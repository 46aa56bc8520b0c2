"""The route of the Write queue."""

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from annotation.queues.messages import Turn
from annotation.web.context import Context, json_reply
from annotation.writing import WRITE
from annotation.writing.service import WritingService


def writing_routes(context: Context) -> APIRouter:
    router, service = APIRouter(), WritingService(context.workspace, context.service.write)

    @router.post(f"/api/queues/{WRITE}")
    async def write(request: Request) -> Response:
        body = await request.body()

        def turn() -> Response:
            author = context.signed_in(request).author
            return json_reply(service.turn(author, msgspec.json.decode(body, type=Turn)))

        return await run_in_threadpool(turn)

    return router
