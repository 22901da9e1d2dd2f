"""Report every open pull request that needs API review, and each reviewer's queue."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf, ItemHistory
from sigtrack.domain.items import Files, ItemType, Ref
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.prow import label_command, people_command
from sigtrack.domain.reviews.api_review import (
    REVIEW_EVENTS,
    ApiReview,
    ApiState,
    api_people,
    api_review,
    need,
)
from sigtrack.domain.reviews.suggestions import best_first
from sigtrack.domain.schedule import Phase
from sigtrack.domain.triage.lanes import is_wip
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import NEEDED_EVERY_WEEK, Coverage, is_from_git_alone, source_gaps
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Column,
    Link,
    Medium,
    Table,
    command,
    item_link,
    item_name,
    known,
    listed,
)
from sigtrack.reports.triage.facts import TriageFacts
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.urgency import by_urgency
from sigtrack.store.files.owners import owners
from sigtrack.store.items.by_ref import changed_files, descriptions, with_histories
from sigtrack.store.keps import documents, keps
from sigtrack.store.keps.links import keps_of_pulls

_WEEK = timedelta(weeks=1)
_VOLUNTARY = (
    "API review is voluntary in this repository, so a change is listed only if it asks for one "
    "or its OWNERS demand one."
)


class Urgency(StrEnum):
    ALARM = "alarm"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class ApiRow:
    repo: str
    number: int
    url: str
    title: str
    author: str | None
    milestone: str | None
    wip: bool
    kep: int | None
    state: ApiState
    since: datetime
    days: int  # in that state
    urgency: Urgency | None
    files: tuple[str, ...]  # the files that cause the need
    labels: tuple[str, ...]  # the labels that cause the need
    guessed: bool  # some file counts by its path, as its OWNERS are not known
    reviewers: tuple[str, ...]
    awaited: tuple[str, ...]  # the reviewers who have not approved
    missing_approvers: tuple[str, ...]  # the groups from which no approval has come
    next_step: str
    command: str | None


@dataclass(frozen=True, slots=True)
class ApiQueue:
    login: str
    is_approver: bool
    pull_requests: tuple[ApiRow, ...]


@dataclass(frozen=True, slots=True)
class PrrRequest:
    approver: str
    kep: int
    title: str
    stage: Stage
    url: str  # the pull request that names the approver
    since: datetime


def _causes(row: ApiRow) -> str:
    guess = " (a guess from the path; OWNERS unknown)" if row.guessed else ""
    return f"{listed([*row.labels, *row.files])}{guess}"


API_COLUMNS: tuple[Column[ApiRow], ...] = (
    Column("Item", lambda row: item_link(row.repo, row.number)),
    Column("Title", lambda row: row.title),
    Column("Author", lambda row: known(row.author), Medium.EXPORT),
    Column("Review", lambda row: row.state.label),
    Column("Days", lambda row: row.days, Medium.EXPORT),
    Column("Reviewers", lambda row: listed(row.reviewers), Medium.EXPORT),
    Column("Why it needs one", _causes),
    Column("Next step", lambda row: row.next_step),
    Column("Command", lambda row: command(row.command), Medium.EXPORT),
    Column("Yet to approve", lambda row: listed(row.missing_approvers), Medium.EXPORT),
)
_QUEUE_COLUMNS: tuple[Column[ApiQueue], ...] = (
    Column("Who", lambda queue: queue.login),
    Column("Role", lambda queue: "approver" if queue.is_approver else "reviewer", Medium.EXPORT),
    Column("Pull requests", lambda x: listed(item_name(r.repo, r.number) for r in x.pull_requests)),
)
_PRR_COLUMNS: tuple[Column[PrrRequest], ...] = (
    Column("KEP", lambda row: Link(row.kep, row.url)),
    Column("Title", lambda row: row.title),
    Column("Stage", lambda row: row.stage, Medium.EXPORT),
    Column("Waits on", lambda row: row.approver),
    Column("Asked", lambda row: row.since, Medium.EXPORT),
)


def prr_table(rows: Sequence[PrrRequest], unknown: bool) -> Table[PrrRequest]:
    return Table("prr", "Production readiness reviews", _PRR_COLUMNS, rows, unknown)


@dataclass(frozen=True, kw_only=True)
class ApiReviewReport(Report):
    sig: str
    coverage: Coverage
    is_unread: bool  # if so, an empty list is unknown
    weeks_to_code_freeze: float | None  # negative once it has passed
    gaps: tuple[str, ...]
    pull_requests: tuple[ApiRow, ...]  # furthest from done first
    queues: tuple[ApiQueue, ...]
    prr_queue: tuple[PrrRequest, ...]
    from_git_alone: bool  # if so, the PRR queue is unknown

    def tables(self) -> list[Table[Any]]:
        """Return a table for each state, and then the two kinds of queue."""
        rows, unknown = self.pull_requests, self.is_unread or self.coverage.is_unknown
        return [
            *(
                Table(x.value, x.label, API_COLUMNS, [r for r in rows if r.state is x], unknown)
                for x in ApiState
            ),
            Table("queues", "API reviewers’ queues", _QUEUE_COLUMNS, self.queues, unknown),
            prr_table(self.prr_queue, unknown or self.from_git_alone),
        ]


def api_review_report(scope: Scope) -> ApiReviewReport:
    open_items = OpenItems(scope, kind=ItemType.PR)
    rows, unread = api_rows(open_items)
    rules = settings.SIGTRACK.file.api_review
    people = [api_people(each, rules) for each in open_items.owners.values()]
    approvers = {login for each in people for login in each.approvers}
    queues: dict[str, list[ApiRow]] = defaultdict(list)
    for row in rows:
        for login in row.awaited:
            queues[login].append(row)
    is_voluntary = (
        scope.query.repo and not settings.SIGTRACK.project_of(scope.query.repo).has_api_review
    )
    gaps = {
        _VOLUNTARY: bool(is_voluntary),
        "Some OWNERS files are not known, so those paths are judged by their name.": any(
            row.guessed for row in rows
        ),
        "Who the API reviewers are is not known, so no review can show as begun or approved.": bool(
            rows and not any(each.reviewers for each in people)
        ),
        unread_files(unread) or "": bool(unread),
    }
    return ApiReviewReport(
        as_of=scope.as_of,
        git_gaps=source_gaps(NEEDED_EVERY_WEEK, scope.as_of),
        sig=scope.sig.name,
        coverage=open_items.fetched.of(scope.release_selection, scope.as_of, scope.as_of),
        is_unread=open_items.is_release_unread,
        filter_notes=open_items.filter_notes,
        weeks_to_code_freeze=_weeks_to_freeze(scope),
        gaps=tuple(text for text, applies in gaps.items() if applies),
        pull_requests=rows,
        queues=tuple(ApiQueue(x, x in approvers, tuple(queues[x])) for x in sorted(queues)),
        prr_queue=tuple(sorted(prr_requests(scope), key=lambda r: (r.approver.lower(), r.since))),
        from_git_alone=is_from_git_alone(scope.project),
    )


def api_rows(open_items: OpenItems) -> tuple[tuple[ApiRow, ...], int]:
    """Return the rows, and how many other pull requests have files that we do not know."""
    return api_rows_of([item for item in open_items.matching if item.is_pull], open_items.scope)


def api_rows_of(pulls: Sequence[ItemAsOf], scope: Scope) -> tuple[tuple[ApiRow, ...], int]:
    items = [item for item in pulls if not item.is_cherry_pick]
    files = changed_files([item.ref for item in items])
    reviews = api_reviews(items, files, scope.as_of)
    needing = by_urgency([item for item in items if item.ref in reviews], scope)
    kep_of = keps_of_pulls(reviews, scope.as_of, scope.release)
    rows = [_row(item, kep_of.get(item.ref), reviews[item.ref], scope) for item in needing]
    rows.sort(key=lambda row: (list(ApiState).index(row.state), row.kep is None, -row.days))
    others = (
        x
        for x in files.keys() - reviews.keys()
        if settings.SIGTRACK.project_of(x.repo).has_api_review
    )
    return tuple(rows), sum(not files[ref].is_complete for ref in others)


def unread_files(count: int) -> str | None:
    text = f"The changed files of {count:,} more are not all known; they may need it too."
    return text if count else None


def prr_requests(scope: Scope) -> Iterator[PrrRequest]:
    """Yield the open pull requests that name an approver for a stage."""
    found = keps.keps(documents.keps_with_proposed_prr(scope.as_of), scope.as_of)
    for kep in found:
        if not scope.covers(kep.owners_at(scope.as_of)):
            continue
        merged = documents.merged(kep, scope.as_of)
        approved = merged.prr.content.approvers if merged.prr else {}
        for ref, proposed in kep.proposals.items():
            for stage, login in proposed.prr.content.approvers.items() if proposed.prr else ():
                if proposed.prr and approved.get(stage) != login:
                    yield PrrRequest(login, kep.number, kep.title, stage, ref.url, proposed.prr.at)


def _next_step(item: ItemAsOf, review: ApiReview, triage: TriageFacts) -> tuple[str, str | None]:
    config, owners = settings.SIGTRACK, triage.repository(item.ref.repo).owners
    people = api_people(owners, config.file.api_review)
    able = frozenset[str]().union(*(review.need.guards.get(name, ()) for name in review.missing))
    able = (able or people.approvers) - {(item.author or "").lower()}
    match review.state:
        case ApiState.NOT_REQUESTED:
            return "Ask for API review", label_command(config.labels.api_review)
        case ApiState.UNASSIGNED:
            return "Find an API reviewer", _assign_one(people.reviewers, item, review, triage)
        case ApiState.CHANGES_REQUESTED:
            return "The author answers the review", None
        case ApiState.IN_REVIEW:
            step = f"Needs approval from {' and '.join(review.missing)}"
            is_on_it = not able.isdisjoint(review.reviewers)
            return step, "/approve" if is_on_it else _assign_one(able, item, review, triage)
    return "Nothing", None


def _assign_one(
    people: frozenset[str], item: ItemAsOf, review: ApiReview, triage: TriageFacts
) -> str | None:
    """Return a command to assign whoever knows these files best, for their load."""
    repo = triage.repository(item.ref.repo)
    gone = (item.author or "", *item.snapshot.withdrawn, *triage.unavailable)
    others = people - set(map(str.lower, gone))
    by_load = sorted(others, key=lambda login: (triage.loads.get(login, 0), login))
    ranked = best_first(repo.experience.fits(review.need.files, repo.owners), triage.loads, others)
    login = next(iter(ranked or by_load), None)
    return people_command("/assign", [login]) if login else None


def _row(item: ItemAsOf, kep: int | None, review: ApiReview, scope: Scope) -> ApiRow:
    config = settings.SIGTRACK
    step, command = _next_step(item, review, scope.triage)
    is_pressed = (
        review.state is not ApiState.APPROVED and config.project_of(item.ref.repo).has_api_review
    )
    return ApiRow(
        repo=item.ref.repo,
        number=item.ref.number,
        url=item.ref.url,
        title=item.snapshot.title,
        author=item.author,
        milestone=item.snapshot.milestone,
        wip=is_wip(item.snapshot, config.labels),
        kep=kep,
        state=review.state,
        since=review.since,
        days=(scope.as_of - review.since).days,
        urgency=_urgency(scope) if is_pressed else None,
        files=review.need.files,
        labels=review.need.labels,
        guessed=review.need.guessed,
        reviewers=review.reviewers,
        awaited=review.awaited,
        missing_approvers=review.missing,
        next_step=step,
        command=command,
    )


def _weeks_to_freeze(scope: Scope) -> float | None:
    freeze = scope.schedule.at(Phase.CODE_FREEZE) if scope.schedule else None
    return round((freeze - scope.as_of) / _WEEK, 1) if freeze else None


def _urgency(scope: Scope) -> Urgency | None:
    rules, schedule = settings.SIGTRACK.file.api_review, scope.schedule
    if schedule is None or schedule.has_passed(Phase.RELEASE, scope.as_of):
        return None
    for urgency, weeks in ((Urgency.ALARM, rules.alarm_weeks), (Urgency.WARNING, rules.warn_weeks)):
        if schedule.has_passed(Phase.CODE_FREEZE, scope.as_of + weeks * _WEEK):
            return urgency
    return None


def api_reviews(
    pulls: Collection[ItemAsOf],
    files: Mapping[Ref, Files],
    as_of: datetime,
    past: Mapping[Ref, ItemHistory] | None = None,
) -> dict[Ref, ApiReview]:
    """Return the API review of each pull request that needs one."""
    config = settings.SIGTRACK
    labels, rules = config.labels, config.file.api_review
    by_repo = {repo: owners(repo) for repo in {pull.ref.repo for pull in pulls}}
    people = {repo: api_people(each, rules) for repo, each in by_repo.items()}
    needs = {
        pull.ref: needed
        for pull in pulls
        if (needed := need(pull, files[pull.ref].paths, by_repo[pull.ref.repo], labels, rules))
        # Elsewhere it is voluntary, unless OWNERS demand it.
        if config.project_of(pull.ref.repo).has_api_review
        or needed.guards
        or labels.api_review in needed.labels
    }
    past = past or with_histories(
        [pull for pull in pulls if pull.ref in needs], as_of, REVIEW_EVENTS
    )
    bodies, activity = descriptions(needs), config.file.activity
    return {
        ref: api_review(past[ref], bodies[ref], needs[ref], people[ref.repo], labels, activity)
        for ref in needs
    }
