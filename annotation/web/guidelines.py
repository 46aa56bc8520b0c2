"""The route of the guidelines, which are read anew each time so that an edit shows at once."""

from fastapi import APIRouter, Request, Response

from annotation.errors import BilingualError
from annotation.guidelines import Language, guidelines
from annotation.web.context import Context, json_reply
from bnqa.errors import UserError


def guidelines_routes(context: Context) -> APIRouter:
    router, root = APIRouter(), context.workspace.root

    @router.get("/api/guidelines")
    def in_force(request: Request, language: Language = "bn") -> Response:
        context.signed_in(request)
        try:
            return json_reply(guidelines(root, language))
        except UserError as error:
            cause = str(error).removeprefix(str(root)).lstrip("/\\")
            raise BilingualError(
                f"The team's rules cannot be read. Tell an admin. {cause}",
                "দলের নিয়মের ফাইলটি পড়া যাচ্ছে না। অ্যাডমিনকে জানান: ফাইলটি ইউটিএফ-৮ লেখা হতে হবে, "
                "আর তাতে এক লাখের বেশি অক্ষর থাকা চলবে না।",
            ) from error

    return router
