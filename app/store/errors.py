"""Why the store refuses. Each message names the cause and the remedy."""

import errno


class NotFound(Exception):
    """Also raised for what exists but may not be seen, so that nothing betrays it."""

    def __init__(self, what: str) -> None:
        super().__init__(f"There is no such {what}, or it is in a collection that you are not in.")


class Forbidden(Exception):
    pass


class Conflict(Exception):
    pass


class TooManyAttempts(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"There have been too many attempts. Try again in {seconds} s.")
        self.seconds = seconds


def is_disk_full(error: BaseException) -> bool:
    """In the words of the system, of SQLite or of PostgreSQL."""
    cause = getattr(error, "orig", error)
    return (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )
