"""Reasons for refusing an action that several queues share."""

from annotation.errors import BilingualError
from annotation.queues.messages import Action
from bnqa.errors import UserError


class NotGivenError(BilingualError):
    def __init__(self) -> None:
        super().__init__("This item was not given to you.", "এই কাজটি আপনাকে দেওয়া হয়নি।")


class NotBanglaError(BilingualError):
    def __init__(self) -> None:
        super().__init__("The question must be written in Bangla.", "প্রশ্নটি বাংলায় লিখুন।")


class OwnQuestionError(BilingualError):
    def __init__(self) -> None:
        super().__init__(
            "You wrote this question, so somebody else must answer it.",
            "প্রশ্নটি আপনি লিখেছেন, তাই এর উত্তর অন্য কাউকে দিতে হবে।",
        )


class WrongActionError(UserError):
    """An action that its queue does not take. The app's own page never sends one."""

    def __init__(self, queue: str, action: Action) -> None:
        super().__init__(f"The {queue} queue takes no {type(action).__name__.lower()}.")
