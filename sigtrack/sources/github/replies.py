"""Tell a usable reply from GitHub's many kinds of failure, most of which have status 200."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

from sigtrack.sources.github.errors import (
    BadCursorError,
    NoRepositoryError,
    NoScopeError,
    OverloadedError,
    RateLimitedError,
    RefusedError,
)
from sigtrack.sources.json_text import load_json

_LONGEST_WAIT = timedelta(hours=1)


@dataclass(frozen=True)
class RateLimit:
    remaining: int
    limit: int
    resets_in: timedelta


@dataclass(frozen=True)
class FieldError:
    """This is an error beside good data. `path` starts inside the repository."""

    type: str
    path: tuple[str | int, ...]
    message: str


@dataclass(frozen=True)
class Reply:
    repository: dict[str, Any]
    errors: tuple[FieldError, ...]
    at: datetime  # by GitHub's clock


def server_time(headers: Mapping[str, str]) -> datetime | None:
    try:
        return parsedate_to_datetime(headers.get("date", "")).astimezone(UTC)
    except ValueError:
        return None


def read_quota(headers: Mapping[str, str]) -> RateLimit | None:
    remaining, limit, reset = (
        _number(headers, f"x-ratelimit-{name}") for name in ("remaining", "limit", "reset")
    )
    now = server_time(headers)
    if remaining is None or limit is None or reset is None or now is None:
        return None
    return RateLimit(remaining, limit, _wait(reset - now.timestamp()))


def read_replies(
    status: int, headers: Mapping[str, str], text: str, keys: Sequence[str]
) -> dict[str, Reply]:
    """Return the reply of each repository that answered, by its key. At least one did."""
    body = _json_object(text)
    listed = body.get("errors")
    errors = [e for e in listed if isinstance(e, dict)] if isinstance(listed, list) else []
    types = {str(error.get("type")) for error in errors}
    message = str(body.get("message") or (errors and errors[0].get("message")) or "")[:300]

    _raise_if_rate_limited(status, headers, types, message)
    _raise_if_refused(status, types, message)
    if status != HTTPStatus.OK:
        raise OverloadedError(f"GitHub answered {status}. {message}".strip())
    if "RESOURCE_LIMITS_EXCEEDED" in types:  # its nulls can be anywhere, and mean nothing
        raise OverloadedError("GitHub found the request too heavy.")
    if "INVALID_CURSOR_ARGUMENTS" in types:
        raise BadCursorError("GitHub no longer knows our place in a list.")

    data, now = body.get("data"), server_time(headers)
    answered = [key for key in keys if isinstance(data, dict) and isinstance(data.get(key), dict)]
    if answered and now:
        return {key: Reply(body["data"][key], _errors_of(key, errors), now) for key in answered}
    if data == {"organization": None} and types <= {"FORBIDDEN"}:
        raise NoScopeError(f"The token may not read the organisation. {message}".strip())
    if types & {"NOT_FOUND", "FORBIDDEN"}:
        error = NoRepositoryError if "NOT_FOUND" in types else RefusedError
        raise error(f"The repository does not exist, or the token cannot read it. {message}")
    raise OverloadedError(f"GitHub's reply held no data. {message}".strip())


def _raise_if_rate_limited(
    status: int, headers: Mapping[str, str], types: set[str], message: str
) -> None:
    words = message.lower()
    quota = read_quota(headers)
    retry_after = _number(headers, "retry-after")
    is_secondary = "secondary rate limit" in words or "abuse" in words
    is_spent = bool(types & {"RATE_LIMITED", "RATE_LIMIT"}) or (
        status in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)
        and ("rate limit" in words or (quota is not None and quota.remaining == 0))
    )
    if is_spent and not is_secondary:
        raise RateLimitedError("The hourly quota is spent.", quota.resets_in if quota else None)
    if is_secondary or status == HTTPStatus.TOO_MANY_REQUESTS:
        wait = None if retry_after is None else _wait(retry_after)
        raise RateLimitedError("GitHub asked us to slow down.", wait)


def _raise_if_refused(status: int, types: set[str], message: str) -> None:
    if status == HTTPStatus.UNAUTHORIZED:
        raise RefusedError(
            "GitHub refused the token (401): it is wrong, expired or revoked. "
            "Set a new GITHUB_TOKEN and restart."
        )
    if "INSUFFICIENT_SCOPES" in types:
        raise NoScopeError(f"The token lacks a scope. {message}")
    if status == HTTPStatus.FORBIDDEN:
        raise RefusedError(f"GitHub refused the request (403). {message}".strip())
    if status == HTTPStatus.NOT_FOUND:
        raise RefusedError("There is no GraphQL API at GITHUB_API_URL (404).")


def _json_object(text: str) -> dict[str, Any]:
    try:
        body = load_json(text)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _errors_of(key: str, errors: Sequence[dict[str, Any]]) -> tuple[FieldError, ...]:
    """An error with no path may concern any repository."""
    return tuple(
        FieldError(str(error.get("type")), tuple(path[1:]), str(error.get("message"))[:300])
        for error in errors
        for path in [error["path"] if isinstance(error.get("path"), list) else []]
        if path[:1] in ([], [key])
    )


def _number(headers: Mapping[str, str], name: str) -> int | None:
    try:
        return int(float(headers[name]))
    except (KeyError, ValueError, OverflowError):
        return None


def _wait(seconds: float) -> timedelta:
    return timedelta(seconds=min(max(seconds, 1), _LONGEST_WAIT.total_seconds()))
