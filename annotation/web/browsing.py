"""The routes of Browse: searching, one item's history, and sending work back."""

from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Connection

from annotation.background import Job, is_large, run_in_worker
from annotation.browse import sending_back
from annotation.browse.index import FILE
from annotation.browse.indexing import is_far_behind, update_index
from annotation.browse.items import Item, read_items, resolve_id
from annotation.browse.search import read_query, search
from annotation.browse.visibility import (
    for_admin,
    for_author,
    shows_other_answers,
)
from annotation.errors import BilingualError
from annotation.people import Person, names_of
from annotation.web.context import Context, json_reply
from bnqa.store.views import record_views
from bnqa.workspace import Workspace

_WAIT_FOR_INDEX = 0.05  # seconds; enough for the work saved since the last search


def _visible_item(db: Connection, person: Person, given: str) -> Item:
    item_id = resolve_id(db, given)
    for item in read_items(db, [item_id] if item_id else []):
        if seen := for_admin(item) if person.role == "admin" else for_author(item, person.author):
            return seen
    raise BilingualError(
        "There is no such item, or it holds no work of yours.",
        "এমন কোনো প্রশ্ন নেই, অথবা এতে আপনার কোনো কাজ নেই।",
        status=404,
    )


class _Indexing:
    """Keeps the search index current. A request never waits long for a large one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._is_far_behind = workspace, False
        self._job = Job(self._update, "update the search index")
        with workspace.store.read() as db:
            if is_large(db) and not (workspace.cache / FILE).exists():
                self._job.request()

    def is_current(self) -> bool:
        with self._workspace.store.read() as db:
            in_background = is_large(db)
        if in_background:
            return self._job.request().wait(0 if self._is_far_behind else _WAIT_FOR_INDEX)
        update_index(self._workspace)
        return True

    def _update(self) -> None:
        self._is_far_behind = is_far_behind(self._workspace)
        if self._is_far_behind:
            run_in_worker(update_index, self._workspace)
        else:
            update_index(self._workspace)
        self._is_far_behind = False


def browse_routes(context: Context) -> APIRouter:
    router, workspace, service = APIRouter(), context.workspace, context.service
    indexing = _Indexing(workspace)

    def note_views(admin: Person, ids: list[str]) -> None:
        if ids:
            with service.write() as db:
                record_views(db, admin.author, ids)

    @router.get("/api/search")
    def find(request: Request) -> Response:
        person = context.signed_in(request)
        query = read_query(request.query_params)
        reply: dict[str, Any] = {"is_complete": indexing.is_current()}
        found = search(workspace, query, only_of=None if person.role == "admin" else person.author)
        if person.role == "admin":
            note_views(person, [hit.id for hit in found.hits if hit.is_by_answer])
            with context.store.read() as db:
                reply["names"] = names_of(db)
        return json_reply(reply | msgspec.structs.asdict(found))

    @router.get("/api/item")
    def show(request: Request, id: str = "") -> Response:
        person = context.signed_in(request)
        with context.store.read() as db:
            item = _visible_item(db, person, id)
            reply: dict[str, Any] = {"item": item}
            if person.role == "admin":
                reply["names"] = names_of(db)
                reply["returnable"] = sending_back.returnable(db, item)
        if person.role == "admin" and shows_other_answers(item, person.author):
            note_views(person, [item.id])
        shown = {item.document, *(one for event in item.events for one in event.documents)}
        reply["documents"] = {one: service.documents.get(one).json for one in shown if one}
        return json_reply(reply)

    @router.get("/api/sent-back")
    def waiting(request: Request) -> Response:
        person = context.signed_in(request)
        with context.store.read() as db:
            return json_reply(sending_back.waiting_for(db, person.author))

    @router.post("/api/sent-back")
    async def send_back(request: Request) -> Response:
        body = await request.body()

        def save() -> Response:
            admin = context.admin(request)
            asked = msgspec.json.decode(body, type=sending_back.SendBack)
            with service.write() as db:
                sending_back.apply(
                    db, admin.author, asked, workspace.settings.annotation.double_share
                )
            return json_reply({})

        return await run_in_threadpool(save)

    return router
