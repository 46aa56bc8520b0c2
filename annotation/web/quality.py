"""The routes of checks and of quality by person. All are for admins."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from annotation.people import Person
from annotation.queues.messages import ItemId
from annotation.team.checks.listing import Listing, describe, list_checks, propose_checks
from annotation.team.checks.marks import mark, unmark
from annotation.team.quality.figures import LAST, quality_by_person
from annotation.web.context import Context, json_reply
from bnqa.records import Task
from bnqa.store.views import record_views

Page = Annotated[int, Query(ge=0, le=1_000_000)]


class Marking(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    item: ItemId
    task: Task = "single"
    marked: bool = True
    note: Annotated[str, msgspec.Meta(pattern=r"\A[^\x00]*\Z")] = ""
    seen: str | None = None  # the key of the label that the admin was shown


def quality_routes(context: Context) -> APIRouter:
    router, store = APIRouter(prefix="/api"), context.store

    def shown_to(admin: Person, found: Listing) -> Response:
        """Having seen these labels, the admin can give them no second opinion."""
        with context.service.write() as db:
            record_views(db, admin.author, {one.item for one in found.entries})
        return json_reply(found)

    @router.get("/quality")
    def quality(request: Request) -> Response:
        context.admin(request)
        with store.read() as db:
            return json_reply({"last": LAST, "people": quality_by_person(db)})

    @router.get("/checks")
    def marked(request: Request, page: Page = 0) -> Response:
        admin = context.admin(request)
        with store.read() as db:
            found = list_checks(db, page)
        return shown_to(admin, found)

    @router.get("/checks/proposed")
    def proposed(request: Request, page: Page = 0) -> Response:
        admin = context.admin(request)
        with store.read() as db:
            found = propose_checks(db, page)
        return shown_to(admin, found)

    @router.get("/checks/item")
    def one(
        request: Request, item: Annotated[str, Query(pattern=r"^[^\x00]+$")], task: Task = "single"
    ) -> Response:
        context.admin(request)
        with store.read() as db:
            return json_reply(describe(db, item, task))

    @router.post("/checks")
    async def change(request: Request) -> Response:
        body = await request.body()

        def save() -> Response:
            author = context.admin(request).author
            asked = msgspec.json.decode(body, type=Marking)
            with context.service.write() as db:
                if asked.marked:
                    mark(db, asked.item, asked.task, author, asked.note, asked.seen)
                else:
                    unmark(db, asked.item, asked.task, author)
                return json_reply(describe(db, asked.item, asked.task))

        return await run_in_threadpool(save)

    return router
