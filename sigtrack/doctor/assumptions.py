"""Try on the latest pull requests what the sync takes for granted about GitHub."""

import time
from collections.abc import Iterator, Sequence
from datetime import timedelta

from sigtrack.doctor.results import Diagnosis, ok, unknown, warning
from sigtrack.domain.history.replay import replay
from sigtrack.domain.items import EventType, Item, ItemType
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.details import Broken, FetchedItem, fetch_items
from sigtrack.sources.github.errors import OverloadedError
from sigtrack.sources.github.files import fetch_files
from sigtrack.sources.github.listing import ListedItem, ListOrder, list_items
from sigtrack.sources.github.queries import PAGE_SIZE
from sigtrack.sync.github.cursor import BATCH_SIZE

_SLACK = timedelta(minutes=1)
_MOST_FILES = 3_000  # that GitHub lists
# A commit carries its author's clock, and the reconcile is there for cross-references.
_SILENT = (EventType.COMMITTED, EventType.CROSS_REFERENCED)
_LATE_CHANGES = "Changes may show only after the daily reconcile. Please report this."
_PERMISSIONS = "Let the token read contents, pull requests, checks and commit statuses."


def check_assumptions(client: Client, repo: str) -> Iterator[Diagnosis]:
    listing = list_items(client, repo, {ItemType.PR: None}, size=PAGE_SIZE, order=ListOrder.UPDATED)
    if not (listed := listing.pages[ItemType.PR].items):
        yield unknown("Assumptions", f"{repo} has no pull request to try them on")
        return
    yield list_order(listed)
    numbers, began = [each.number for each in listed[:BATCH_SIZE]], time.monotonic()
    try:
        results = list(fetch_items(client, repo, numbers))
    except OverloadedError as error:
        remedy = "The sync asks for fewer by itself, so a backfill takes longer."
        yield warning("Batches", f"{len(numbers)} at once failed. {error}", remedy)
        return
    if broken := next((each for each in results if isinstance(each, Broken)), None):
        yield warning("Batches", f"#{broken.number}: {broken.reason}", _PERMISSIONS)
    else:
        yield ok("Batches", f"{len(numbers)} at once took {time.monotonic() - began:.1f} s")
    if pulls := [each.item for each in results if isinstance(each, FetchedItem)]:
        yield from (check(pulls) for check in (update_times, timelines, changed_files, checks))
    [owners] = fetch_files(client, repo, ["OWNERS"])
    if owners.text:
        yield ok("OWNERS", "can be read")
    else:
        yield unknown("OWNERS", f"{repo} has none at its root")


def list_order(listed: Sequence[ListedItem]) -> Diagnosis:
    times = [each.updated_at for each in listed]
    if times == sorted(times, reverse=True):
        return ok("List order", f"the latest {len(times)} pull requests come in order of update")
    return warning("List order", "pull requests do not come in order of update", _LATE_CHANGES)


def update_times(pulls: Sequence[Item]) -> Diagnosis:
    for pull in pulls:
        for event in pull.events:
            if event.type not in _SILENT and event.at > pull.updated_at + _SLACK:
                found = f"#{pull.number} was {event.type} after its last update"
                return warning("Update times", found, _LATE_CHANGES)
    return ok("Update times", "every label, comment and review moved its item's")


def timelines(pulls: Sequence[Item]) -> Diagnosis:
    if unexplained := [f"#{pull.number}" for pull in pulls if replay(pull).estimated]:
        found = f"do not explain the present state of {', '.join(unexplained)}"
        return warning("Timelines", found, "Pages mark such history as estimated.")
    return ok("Timelines", f"explain the labels, milestone and state of all {len(pulls)}")


def changed_files(pulls: Sequence[Item]) -> Diagnosis:
    for pull in pulls:
        if pull.changed_files is None or len(pull.files) < min(pull.changed_files, _MOST_FILES):
            return warning("Changed files", f"some of #{pull.number} are missing", _PERMISSIONS)
    return ok("Changed files", "are all listed")


def checks(pulls: Sequence[Item]) -> Diagnosis:
    if any(pull.checks for pull in pulls):
        return ok("Check results", "can be read")
    return unknown("Check results", "none has any, or the token may not read them")
