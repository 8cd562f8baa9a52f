class Refusal(Exception):
    """A request that a service will not carry out. Every door shows its code and message."""

    status = 400

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message

    def by_field(self) -> dict[str, list[str]]:
        """Its sentences, by the input that each is about. A code may be an input's name."""
        return {self.code: [self.message]}


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooMany(Refusal):
    status = 429

    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__("rate_limited", message)
        self.retry_after = retry_after


class Unavailable(Refusal):
    status = 503


class Unauthenticated(Refusal):
    status = 401
