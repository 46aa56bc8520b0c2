"""The web app's routes."""

import logging
import mimetypes
from collections.abc import Callable, Collection
from pathlib import Path

import msgspec
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from annotation import people
from annotation.errors import BilingualError
from annotation.people import Person
from annotation.planning.advice import first_work, read_plan
from annotation.queues.definitions import QUEUES
from annotation.queues.messages import Turn
from annotation.queues.reopening import find_rulings
from annotation.web.browsing import browse_routes
from annotation.web.context import Context, json_reply
from annotation.web.dashboard import dashboard, recent_agreement
from annotation.web.guard import Guard
from annotation.web.guidelines import guidelines_routes
from annotation.web.quality import quality_routes
from annotation.web.recent import LastCounts
from annotation.web.team import team_routes
from annotation.web.writing import writing_routes
from bnqa.bangla import look_alikes
from bnqa.errors import StoreError, UserError
from bnqa.workspace import Workspace

STATIC = Path(__file__).parent / "static"

# Each adds the routes of one part of the app.
ROUTERS: list[Callable[[Context], APIRouter]] = [
    browse_routes,
    quality_routes,
    writing_routes,
    guidelines_routes,
    team_routes,
]

# The Windows registry may call it text/plain, which browsers refuse to run as a module.
mimetypes.add_type("text/javascript", ".js")


def _may_work(person: Person, queue: str) -> bool:
    return person.role == "admin" or queue not in QUEUES or QUEUES[queue].kind != "review"


def create_app(
    workspace: Workspace, *, hosts: Collection[str] = (), any_address: bool = False
) -> FastAPI:
    store, settings = workspace.store, workspace.settings.annotation
    context = Context(workspace)
    service, signed_in = context.service, context.signed_in
    service.warm_up()
    counts, agreement = LastCounts(workspace), recent_agreement(workspace, service.one_at_a_time)

    app = FastAPI(openapi_url=None)
    if any_address or hosts or settings.url:  # on loopback, compressing only costs time
        app.add_middleware(GZipMiddleware, compresslevel=1)
    app.add_middleware(Guard, hosts=hosts, url=settings.url, any_address=any_address)

    @app.get("/static/look-alikes.js")
    def look_alike_table() -> Response:
        table = {"pattern": look_alikes.PATTERN.pattern, "replacements": look_alikes.REPLACEMENTS}
        module = b"export default " + msgspec.json.encode(table)
        return Response(module, media_type="text/javascript")

    app.mount("/static", StaticFiles(directory=STATIC))
    for make_router in ROUTERS:
        app.include_router(make_router(context))

    @app.exception_handler(UserError)
    @app.exception_handler(msgspec.DecodeError)
    @app.exception_handler(UnicodeDecodeError)
    @app.exception_handler(RecursionError)
    async def refuse(_request: Request, error: Exception) -> Response:
        if isinstance(error, BilingualError):
            return JSONResponse({"detail": str(error), "detail_bn": error.bangla}, error.status)
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(StoreError)
    async def try_later(_request: Request, error: Exception) -> Response:
        logging.getLogger("bnqa").error("%s", error)
        return JSONResponse({"detail": "The store cannot be reached."}, 503)

    @app.post("/api/queues/{name}")
    async def work(name: str, request: Request) -> Response:
        body = await request.body()

        def turn() -> Response:
            person = signed_in(request)
            if name not in QUEUES:
                raise HTTPException(404, f"The queues are {', '.join(QUEUES)} and write.")
            if not _may_work(person, name):
                raise HTTPException(403, "Only an admin adjudicates.")
            asked = msgspec.json.decode(body, type=Turn)
            return json_reply(service.turn(QUEUES[name], person.author, asked))

        return await run_in_threadpool(turn)

    @app.get("/api/queues")
    def queues(request: Request) -> Response:
        person = signed_in(request)
        with store.read() as db:
            waiting = service.with_checks(db, person.author, counts.read(db).queues)
        return json_reply(
            {name: count for name, count in waiting.items() if _may_work(person, name)}
        )

    @app.get("/api/plan")
    def first_step(request: Request) -> Response:
        person = signed_in(request)
        with store.read() as db:
            plan = read_plan(db, workspace, found=counts.read(db))
        if person.role == "admin":
            return json_reply(plan.first)
        own = {name: count for name, count in plan.counts.queues.items() if _may_work(person, name)}
        step = first_work(plan.steps, own)
        # Without its count, which would stay the same after a check.
        return json_reply({"goal": step.goal, "queue": step.queue} if step else {})

    @app.get("/api/me")
    def me(request: Request) -> Response:
        return json_reply(signed_in(request)._asdict())

    @app.get("/api/dashboard")
    def figures(request: Request) -> Response:
        context.admin(request)
        with store.read() as db:
            return json_reply(dashboard(db, workspace, counts.read(db), agreement))

    @app.get("/api/rulings")
    def rulings(request: Request, search: str = "") -> Response:
        context.admin(request)
        with store.read() as db:
            return json_reply(find_rulings(db, search))

    @app.get("/join/{token}")
    def join(token: str, request: Request) -> Response:
        with store.read() as db:
            if people.sign_in(db, token) is None:
                return FileResponse(STATIC / "index.html", 403)
        response = RedirectResponse("/", 303)
        context.sign_in(request, response, token)
        return response

    @app.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html")

    return app
