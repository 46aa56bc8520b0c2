"""The errors that reach the user as one message, with no traceback."""


class UserError(Exception):
    """Bad input or set-up. The message names the place, the cause and what to do next."""


class ServiceError(UserError):
    """An outside service failed after retries. Its work stays waiting for the next run."""


class StoreError(OSError):
    """The store cannot be read or written, as on a full disk. No stage can go on."""
