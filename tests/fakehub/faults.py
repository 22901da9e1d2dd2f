"""The ways in which GitHub fails, and the switches that turn them on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tests.fakehub.errors import NotFoundError, QueryError
from tests.fakehub.execution import Json
from tests.fakehub.graph import repository_name
from tests.fakehub.planning import Plan
from tests.fakehub.server import Reply

RESET_SECONDS = 2

_TOO_FAST = "You have exceeded a secondary rate limit. Wait a little, then try again."
_RETRY_SOON = {"retry-after": "1"}
_NONE_LEFT = {"x-ratelimit-remaining": "0"}


def refusal(error: QueryError) -> Reply:
    return Reply.json({"errors": [error.as_json()]})


def budget_spent(error_type: str = "RATE_LIMITED") -> Reply:
    return refusal(QueryError("API rate limit exceeded for this token.", error_type))


_RATE_LIMITS = {
    "rate_limited": budget_spent(),
    "rate_limit": budget_spent("RATE_LIMIT").with_headers(_NONE_LEFT),
    "secondary_200": refusal(QueryError(_TOO_FAST)).with_headers(_RETRY_SOON),
    "secondary_403": Reply.message(_TOO_FAST, 403).with_headers(_RETRY_SOON),
    "secondary_429": Reply.message(_TOO_FAST, 429).with_headers(_RETRY_SOON),
    "secondary_no_header": Reply.message(_TOO_FAST, 403),
}
_OTHER_REPLIES = {
    "bad_gateway": Reply.html("502 Bad Gateway", 502),
    "gateway_timeout": Reply.html("504 Gateway Timeout", 504),
    "null_data": Reply.json(
        {"data": None, "errors": [{"message": "The query failed, perhaps from a timeout."}]}
    ),
    "bare_message": Reply.message("No answer was ready in time. Send the request again.", 200),
    "empty_body": Reply(200, b""),
    "html_200": Reply.html("This page took too long to load", 200),
    "insufficient_scopes": refusal(
        QueryError("The token lacks a scope that this query needs.", "INSUFFICIENT_SCOPES")
    ),
    "unauthorized": Reply.message("Bad credentials", 401),
    "dropped": None,
}


def _exceed_resource_limits(plan: Plan, data: Json) -> Iterator[Json]:
    error = QueryError("The query needs too many resources.", "RESOURCE_LIMITS_EXCEEDED")
    for repository in plan.repositories:
        fields = data[repository.key]
        for child in repository.children:
            if child.name in ("issueOrPullRequest", "object"):
                fields[child.key] = None
            for part in child.children:
                if part.name == "nodes":
                    fields[child.key][part.key] = [None] * len(fields[child.key][part.key])
    yield error.as_json()


def _lose_files(plan: Plan, data: Json) -> Iterator[Json]:
    for repository in plan.repositories:
        files = [child.key for child in repository.children if child.name == "object"]
        data[repository.key] |= dict.fromkeys(files)
    return iter(())  # no error tells these nulls from files that do not exist


def _lose_repository(plan: Plan, data: Json) -> Iterator[Json]:
    for repository in plan.repositories:
        data[repository.key] = None
        error = NotFoundError(
            f"a Repository with the name '{repository_name(repository.arguments)}'"
        )
        yield error.as_json() | {"path": [repository.key]}


# These spoil the data of the real answer, and give the errors that go with it.
_DAMAGE: dict[str, Callable[[Plan, Json], Iterator[Json]]] = {
    "resource_limits": _exceed_resource_limits,
    "repo_not_found": _lose_repository,
    "null_files": _lose_files,
}

FAULTS = (*_RATE_LIMITS, *_OTHER_REPLIES, "resource_limits", "repo_not_found")
# These leave every request for items alone.
FILE_FAULTS = ("null_files",)


def faulty_reply(fault: str, plan: Plan, now: int, answer: Callable[[], Json]) -> Reply | None:
    """Return the reply under a fault, or None to hang up. Only some need the real `answer`."""
    if fault in _RATE_LIMITS:
        return _RATE_LIMITS[fault].with_headers({"x-ratelimit-reset": str(now + RESET_SECONDS)})
    if fault in _DAMAGE:
        data = answer()["data"]
        errors = list(_DAMAGE[fault](plan, data))
        return Reply.json({"data": data, "errors": errors} if errors else {"data": data})
    return _OTHER_REPLIES[fault]


@dataclass
class Switches:
    """The switches decide which requests fail."""

    _fault: str | None = None
    _times: int | None = None
    _after: int = 0
    _poisoned: dict[tuple[str, int], str] = field(default_factory=dict)

    def fail(self, fault: str, times: int | None, after: int) -> None:
        _check_name(fault)
        if not all(isinstance(count, int) and count >= 0 for count in (times or 0, after)):
            raise ValueError("`times` and `after` must be whole numbers, zero or more")
        self._fault, self._times, self._after = fault, times, after

    def poison(self, repo: str, number: int, fault: str) -> None:
        _check_name(fault)
        self._poisoned[repo.lower(), number] = fault

    def next_fault(self, plan: Plan, max_batch: int | None) -> str | None:
        """Return the fault for this request, if any, and count it against the schedule."""
        is_armed = self._fault is not None and self._times != 0
        if is_armed and self._after == 0:
            if self._times is not None:
                self._times -= 1
            return self._fault
        items = _requested_items(plan)
        if max_batch is not None and len(items) > max_batch:
            return "bad_gateway"
        for item in items:
            if item in self._poisoned:
                return self._poisoned[item]
        self._after = max(0, self._after - 1)
        return None


def _check_name(fault: str) -> None:
    if fault not in (*FAULTS, *FILE_FAULTS):
        raise ValueError(f"unknown fault {fault!r}; choose from {', '.join(FAULTS)}")


def _requested_items(plan: Plan) -> list[tuple[str, int]]:
    return [
        (repository_name(repository.arguments).lower(), child.arguments["number"])
        for repository in plan.repositories
        for child in repository.children
        if child.name == "issueOrPullRequest"
    ]
