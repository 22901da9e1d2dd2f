"""The failures of a request are sorted by what to do about them."""

from datetime import timedelta


class GitHubError(Exception):
    """The message is fit for the status page: it names the cause and holds no secret."""


class RefusedError(GitHubError):
    """Trying again will not help until a person changes something."""


class NoRepositoryError(RefusedError):
    """The repository was deleted or made private, which look alike to a token without access."""


class NoScopeError(RefusedError):
    """The token works, but may not read this kind of thing."""


class UnreachableError(GitHubError):
    """There was no connection. Try the same request again later."""


class OverloadedError(GitHubError):
    """GitHub gave up on the request. Ask for less."""


class BadCursorError(OverloadedError):
    """GitHub no longer takes a paging cursor. Start that list again."""


class RateLimitedError(GitHubError):
    """Come back after `wait`, which is None where GitHub did not say."""

    def __init__(self, message: str, wait: timedelta | None) -> None:
        super().__init__(message)
        self.wait = wait
