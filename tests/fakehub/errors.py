"""Errors in GitHub's shape, which has a `type` where the GraphQL standard has none."""

from typing import Any


class QueryError(Exception):
    """This error fails the whole query."""

    def __init__(self, message: str, error_type: str | None = None) -> None:
        super().__init__(message)
        self.error_type = error_type

    def as_json(self) -> dict[str, Any]:
        return ({"type": self.error_type} if self.error_type else {}) | {"message": str(self)}


class NotFoundError(QueryError):
    """This error fails one field, and leaves the data beside it."""

    def __init__(self, what: str) -> None:
        super().__init__(f"Could not resolve to {what}.", "NOT_FOUND")
