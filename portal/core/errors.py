"""Refusals that services raise. Pages, the API and commands each show them in their own way."""


class DomainError(Exception):
    """A refusal whose message is written for the person who asked."""

    code = "refused"
    status = 400
    retry_after = 0  # seconds, where waiting helps

    def __init__(self, message: object, *, field: str | None = None) -> None:
        super().__init__(str(message))
        self.message = str(message)
        self.field = field


class Invalid(DomainError):
    code = "invalid"


class Forbidden(DomainError):
    code = "forbidden"
    status = 403


class NotFound(DomainError):
    """Also raised for what exists but may not be seen, so that the two cannot be told apart."""

    code = "not_found"
    status = 404


class Conflict(DomainError):
    code = "conflict"
    status = 409


class TooLarge(DomainError):
    code = "too_large"
    status = 413


class TooFast(DomainError):
    code = "too_fast"
    status = 429
    retry_after = 60


class ServerError(DomainError):
    code = "server_error"
    status = 500


class Unavailable(DomainError):
    """No fault of the request: the same one will do once the cause has passed."""

    code = "unavailable"
    status = 503
    retry_after = 10


class DiskFull(Unavailable):
    code = "disk_full"
    status = 507
