"""Write and read the requests for picks, and the picks."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from sigtrack.domain.backports.picks import Pick, is_scripted, picks_of
from sigtrack.domain.backports.requests import Failure, Request, requests_of
from sigtrack.domain.history.replay import History
from sigtrack.domain.items import Item, Ref, State
from sigtrack.store import models
from sigtrack.store.cache import Version, cached
from sigtrack.store.items.selection import Selection, in_repos, in_sig


def request_rows(item_id: int, pull: Item) -> Iterator[dict[str, object]]:
    of_item = {"item_id": item_id, "repo": pull.repo, "number": pull.number}
    for request, start, end in requests_of(pull):
        yield {**of_item, **asdict(request), "start": start, "end": end}


def pick_rows(item_id: int, pull: Item, history: History) -> Iterator[dict[str, object]]:
    of_item = {"item_id": item_id, "repo": pull.repo, "is_scripted": is_scripted(pull)}
    for pick, start, end in picks_of(pull, history.spans):
        own = {name: getattr(pick, name) for name in ("number", "branch", "state", "title")}
        for parent in pick.named | pick.described or (None,):
            link = {"parent": parent, "is_named": parent in pick.named}
            yield {**of_item, **own, **link, "start": start, "end": end}


def unanswered(selection: Selection, as_of: datetime) -> list[tuple[Ref, Request]]:
    """Return the SIG's requests, less those whose pull request an open or merged pick names."""
    answers = models.Pick.objects.filter(
        _at(as_of), repo=OuterRef("repo"), parent=OuterRef("number"), branch=OuterRef("branch")
    ).exclude(state=State.CLOSED)
    ours = models.Span.objects.filter(_at(as_of), in_sig(selection), item=OuterRef("item"))
    rows = models.PickRequest.objects.filter(in_repos(selection), _at(as_of))
    return _requests(rows.filter(~Exists(answers), Exists(ours)))


def requests_on(repo: str, numbers: Collection[int], as_of: datetime) -> list[tuple[Ref, Request]]:
    rows = models.PickRequest.objects.filter(_at(as_of), repo=repo, number__among=numbers)
    return _requests(rows) if numbers else []


def related(
    repo: str, numbers: Collection[int], as_of: datetime, branches: Collection[str] = ()
) -> list[Pick]:
    """Return the picks among the pull requests, their parents and all that descend from those.

    The picks to the `branches` that name no parent come too, since only a title can match them.
    """
    rows = models.Pick.objects.filter(_at(as_of), repo=repo)
    family = set(numbers)
    for known, wanted in (("number", "parent"), ("parent", "number")):
        new = set(family)
        while new:
            found = rows.filter(**{f"{known}__among": new}).values_list(wanted, flat=True)
            new = set(filter(None, found)) - family
            family |= new
    family.update(rows.filter(branch__in=branches, is_named=False).values_list("number", flat=True))
    parents: dict[tuple[Any, ...], tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    columns = ("number", "branch", "state", "title", "parent", "is_named")
    for *own, parent, is_named in rows.filter(number__among=family).values_list(*columns):
        parents[tuple(own)][not is_named].update([parent] if parent else [])
    return [
        Pick(number, branch, State(state), title, frozenset(named), frozenset(described))
        for (number, branch, state, title), (named, described) in parents.items()
    ]


def parents_of(repo: str, numbers: Collection[int]) -> set[int]:
    """Return what the picks among these pull requests name as their originals."""
    rows = models.Pick.objects.filter(repo=repo, number__among=numbers, is_named=True)
    return set(filter(None, rows.values_list("parent", flat=True)))


def merged_into(repo: str, branch: str, since: datetime, as_of: datetime) -> set[Ref]:
    """Return at least the pull requests that merged into the branch after `since`."""
    rows = models.Pick.objects.filter(
        _at(as_of), repo=repo, branch=branch, state=State.MERGED, start__gt=since
    )
    return {Ref(repo, number) for number in rows.values_list("number", flat=True)}


@cached(Version.DATA)
def numbers_on(repo: str, branch: str) -> frozenset[int]:
    """Return every pull request to a side branch that we hold, of any date."""
    rows = models.Pick.objects.filter(repo=repo, branch=branch)
    return frozenset(rows.values_list("number", flat=True))


@cached(Version.DATA)
def has_script(repo: str) -> bool:
    return models.Pick.objects.filter(repo=repo, is_scripted=True).exists()


def _at(moment: datetime) -> Q:
    return Q(start__lte=moment, end__gt=moment)


def _requests(rows: QuerySet[models.PickRequest]) -> list[tuple[Ref, Request]]:
    columns = ("repo", "number", "branch", "asked_by", "asked_at", "in_review", "opened", "failure")
    return [
        (
            Ref(repo, number),
            Request(branch, by, at, in_review, opened, failure and Failure(failure)),
        )
        for repo, number, branch, by, at, in_review, opened, failure in rows.values_list(*columns)
    ]
