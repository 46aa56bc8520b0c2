"""What every group of routes needs: the workspace, its queues, and who is asking."""

from typing import Any

import msgspec
from fastapi import HTTPException, Request, Response

from annotation import people
from annotation.people import Person
from annotation.queues.service import AnnotationService
from bnqa.keys import digest
from bnqa.workspace import Workspace

SIGNED_IN_SECONDS = 365 * 86_400


def json_reply(value: Any) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


class Context:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.store = workspace.store
        self.service = AnnotationService(workspace)
        # Cookies ignore the port, so two workspaces on one machine need two names.
        self.cookie = f"bnqa-{digest(str(workspace.root))[:8]}"

    def sign_in(self, request: Request, response: Response, token: str) -> None:
        url = self.workspace.settings.annotation.url
        secure = request.url.scheme == "https" or url.startswith("https:")
        response.set_cookie(
            self.cookie, token, SIGNED_IN_SECONDS, httponly=True, samesite="lax", secure=secure
        )

    def signed_in(self, request: Request) -> Person:
        with self.store.read() as db:
            person = people.sign_in(db, request.cookies.get(self.cookie, ""))
        # A page that was left open must not work as whoever signed in after it.
        if person is None or request.headers.get("x-bnqa-author", person.author) != person.author:
            raise HTTPException(401, "Open your sign-in link. `bnqa invite NAME` makes one.")
        return person

    def admin(self, request: Request) -> Person:
        person = self.signed_in(request)
        if person.role != "admin":
            raise HTTPException(403, "Only an admin may do this.")
        return person
