"""Read a pull request's checks. They change without moving its `updatedAt`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypedDict

from sigtrack.domain.items import CheckState, Ref
from sigtrack.sources.github import queries
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import OverloadedError

_TIDE = "tide"
# A status has a state, and a check run a conclusion. Any other is a failure.
_STATES: dict[str | None, CheckState] = {
    **dict.fromkeys(("SUCCESS", "NEUTRAL", "SKIPPED"), CheckState.SUCCESS),
    **dict.fromkeys(("PENDING", "EXPECTED", None), CheckState.PENDING),
}
_WORST_FIRST = (CheckState.FAILURE, CheckState.PENDING, CheckState.SUCCESS)


class Checks(TypedDict):
    """These are fields of an `Item`."""

    checks: CheckState | None
    failing_jobs: tuple[str, ...]
    tide: str | None


def read_checks(rollup: dict[str, Any] | None) -> Checks:
    """GitHub's own sum counts Tide, which is pending until the merge, so the jobs are summed."""
    if not rollup:
        return Checks(checks=None, failing_jobs=(), tide=None)
    nodes, tide, runs = rollup["contexts"]["nodes"] or [], None, defaultdict(list)
    for node in filter(None, nodes):
        if node.get("context") == _TIDE:
            tide = (node["description"] or "")[:255] or None
        else:
            name = (node.get("context") or node["name"])[:255]
            runs[name].append(_state(node.get("state") or node.get("conclusion")))
    # A job that was run again can be listed twice.
    jobs = {name: max(states, key=_WORST_FIRST.index) for name, states in runs.items()}
    is_whole = jobs and all(nodes) and not rollup["contexts"]["pageInfo"]["hasNextPage"]
    return Checks(
        checks=min(jobs.values(), key=_WORST_FIRST.index) if is_whole else _state(rollup["state"]),
        failing_jobs=tuple(sorted(name for name in jobs if jobs[name] is CheckState.FAILURE)),
        tide=tide,
    )


def fetch_checks(client: Client, pulls: Iterable[Ref]) -> dict[Ref, Checks]:
    """Fetch the checks in one request, leaving out a pull request that answers with an error."""
    numbers = defaultdict(list)
    for repo, number in pulls:
        numbers[repo].append(number)
    replies = client.query_each(queries.pull_checks(list(numbers.values())), list(numbers))
    try:
        return {
            Ref(repo, number): read_checks(node["statusCheckRollup"])
            for repo, reply in replies.items()
            for number in numbers[repo]
            if (node := reply.repository[f"n{number}"])
            if not any(error.path[:1] in ((), (f"n{number}",)) for error in reply.errors)
        }
    except (KeyError, TypeError, AttributeError):
        raise OverloadedError("GitHub's checks were not in the form we asked for.") from None


def _state(word: str | None) -> CheckState:
    return _STATES.get(word, CheckState.FAILURE)
