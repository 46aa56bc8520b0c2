"""Errors that the app shows to a person in their own language."""

from bnqa.errors import UserError


class BilingualError(UserError):
    """A command prints the English. The app replies with both, under the HTTP `status`."""

    def __init__(self, english: str, bangla: str, *, status: int = 422) -> None:
        super().__init__(english)
        self.bangla, self.status = bangla, status
