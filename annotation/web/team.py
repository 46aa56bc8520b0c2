"""The routes of the People page: inviting, revoking and retracting. All are for admins."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from annotation import people
from annotation.errors import BilingualError
from annotation.people import Person, Role
from annotation.team.retracting import retract
from annotation.web.address import is_loopback, link_address
from annotation.web.context import Context, json_reply
from bnqa.store.retractions.scope import Scope, count_work

_WAIT_SECONDS = 0.2  # then the reply says that the work goes on

Seconds = Annotated[float, Field(allow_inf_nan=False)]


class Invitation(BaseModel):
    name: str
    role: Role | None = None
    renew: bool = False  # for somebody who was invited before, whose link ends


class Order(BaseModel):
    since: Seconds = 0.0
    undo: bool = False


class Retractions:
    """Runs them in the background, one at a time, since a large one takes seconds."""

    def __init__(self, context: Context) -> None:
        self._context, self._thread = context, ThreadPoolExecutor(1)
        self._last: dict[str, Future[None]] = {}

    def start(self, scope: Scope, *, undo: bool) -> None:
        self._last[scope.author] = started = self._thread.submit(self._run, scope, undo)
        wait([started], _WAIT_SECONDS)

    def state(self, author: str) -> str:
        last = self._last.get(author)
        if last and not last.done():
            return "working"
        return "failed" if last and last.exception() else "done"

    def _run(self, scope: Scope, undo: bool) -> None:
        try:
            retract(self._context.workspace, scope, undo=undo)
        except Exception:
            logging.getLogger("bnqa").exception("Could not finish a retraction.")
            raise
        self._context.service.reassess_audits()


def team_routes(context: Context) -> APIRouter:
    store, retractions = context.store, Retractions(context)
    router = APIRouter(prefix="/api/team", dependencies=[Depends(context.admin)])

    def person_of(author: str) -> Person:
        with store.read() as db:
            return people.require(db, author)

    @router.get("")
    def everybody() -> Response:
        with store.read() as db:
            return json_reply([row._asdict() for row in people.everybody(db)])

    @router.post("/invite")
    def invite(asked: Invitation, request: Request) -> Response:
        admin = context.admin(request)
        with store.write(keep_tally=True) as db:
            if not asked.renew and (known := people.find(db, asked.name)):
                raise BilingualError(
                    f"{known.name} was invited before. Give them a new link, or use another name.",
                    f"{known.name} আগেই আমন্ত্রণ পেয়েছেন। তাঁকে নতুন লিংক দিন, বা অন্য নাম লিখুন।",
                    status=409,
                )
            person, token = people.invite(db, asked.name, asked.role)
            people.refuse_lockout(db)
            address = link_address(db, context.workspace.settings.annotation, str(request.base_url))
        link = {"link": f"{address}/join/{token}", "is_local": is_loopback(address)}
        reply = json_reply(person._asdict() | link)
        if person.author == admin.author:  # their old link has ended, and this page must go on
            context.sign_in(request, reply, token)
        return reply

    @router.post("/{author}/revoke")
    def revoke(author: str) -> Response:
        with store.write(keep_tally=True) as db:
            person = people.revoke(db, author)
            people.refuse_lockout(db)
        return json_reply(person._asdict())

    @router.get("/{author}/work")
    def work(author: str, since: Annotated[Seconds, Query()] = 0.0) -> Response:
        scope = Scope(person_of(author).author, since)
        reply: dict[str, Any] = {"state": retractions.state(scope.author)}
        if reply["state"] != "working":
            with store.read() as db:
                reply["in_force"] = count_work(db, scope)
                reply["retracted"] = count_work(db, scope, retracted=True)
        return json_reply(reply)

    @router.post("/{author}/retract")
    def start(author: str, order: Order) -> Response:
        scope = Scope(person_of(author).author, order.since)
        retractions.start(scope, undo=order.undo)
        return json_reply({"state": retractions.state(scope.author)})

    return router
