"""Every open pull request that needs API review, and each reviewer's queue."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.conf import settings

from sigtrack.domain.api_review import ApiReview, ApiState, api_people
from sigtrack.domain.items import ItemType
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.lanes import is_wip
from sigtrack.domain.schedule import Phase
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.reviews.api_states import api_reviews
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.desk import Desk
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.store import documents, keps
from sigtrack.store.named import changed_files

_WEEK = timedelta(weeks=1)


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
    files: tuple[str, ...]  # that cause the need
    labels: tuple[str, ...]  # likewise
    guessed: bool  # some file counts by its path, as its OWNERS are not known
    reviewers: tuple[str, ...]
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
    url: str  # of the pull request that names them
    since: datetime


@dataclass(frozen=True, kw_only=True)
class ApiReviewReport(Report):
    sig: str
    coverage: Coverage
    weeks_to_code_freeze: float | None  # negative once it has passed
    gaps: tuple[str, ...]
    pull_requests: tuple[ApiRow, ...]  # furthest from done first
    queues: tuple[ApiQueue, ...]
    prr_queue: tuple[PrrRequest, ...]


def api_review_report(scope: Scope) -> ApiReviewReport:
    desk = Desk(scope, kind=ItemType.PR)
    rows, unread = api_rows(desk)
    rules = settings.SIGTRACK.file.api_review
    people = [api_people(each, rules) for each in desk.owners.values()]
    approvers = {login for each in people for login in each.approvers}
    queues: dict[str, list[ApiRow]] = defaultdict(list)
    for row in rows:
        for login in row.reviewers if row.state is not ApiState.APPROVED else ():
            queues[login].append(row)
    gaps = {
        "Some OWNERS files are not known, so those paths are judged by their folder.": any(
            row.guessed for row in rows
        ),
        "Who the API reviewers are is not known, so no review can show as begun or approved.": bool(
            rows and not any(each.reviewers for each in people)
        ),
        unread_files(unread) or "": bool(unread),
    }
    return ApiReviewReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        coverage=desk.coverage,
        weeks_to_code_freeze=_weeks_to_freeze(scope),
        gaps=tuple(text for text, applies in gaps.items() if applies),
        pull_requests=rows,
        queues=tuple(ApiQueue(x, x in approvers, tuple(queues[x])) for x in sorted(queues)),
        prr_queue=tuple(sorted(prr_requests(scope), key=lambda r: (r.approver.lower(), r.since))),
    )


def api_rows(desk: Desk) -> tuple[tuple[ApiRow, ...], int]:
    """The rows, and how many other pull requests have files that we do not know."""
    pulls = [desk.items[row.ref] for row in desk.pull_rows]
    pulls = [pull for pull in pulls if not pull.is_cherry_pick]
    files = changed_files([pull.ref for pull in pulls])
    reviews = api_reviews(pulls, files, desk.scope.as_of)
    rows = [_row(row, reviews[row.ref], desk) for row in desk.pull_rows if row.ref in reviews]
    rows.sort(key=lambda row: (list(ApiState).index(row.state), row.kep is None, -row.days))
    return tuple(rows), sum(not files[ref].is_complete for ref in files.keys() - reviews.keys())


def unread_files(count: int) -> str | None:
    text = f"The changed files of {count:,} more are not all known; they may need it too."
    return text if count else None


def prr_requests(scope: Scope) -> Iterator[PrrRequest]:
    """Open pull requests that name an approver for a stage."""
    found = keps.keps(documents.keps_with_proposed_prr(scope.as_of), scope.as_of)
    for kep, merged in zip(found, documents.merged(found, scope.as_of), strict=True):
        if not scope.covers(kep.owners_at(scope.as_of)):
            continue
        approved = merged.prr.content.approvers if merged.prr else {}
        for ref, proposed in kep.proposals.items():
            for stage, login in proposed.prr.content.approvers.items() if proposed.prr else ():
                if proposed.prr and approved.get(stage) != login:
                    yield PrrRequest(login, kep.number, kep.title, stage, ref.url, proposed.prr.at)


def _row(row: ItemRow, review: ApiReview, desk: Desk) -> ApiRow:
    config, scope = settings.SIGTRACK, desk.scope
    step, command = {
        ApiState.NOT_REQUESTED: ("Ask for API review", f"/label {config.labels.api_review}"),
        ApiState.UNASSIGNED: ("Find an API reviewer", "/assign"),
        ApiState.CHANGES_REQUESTED: ("The author answers the review", None),
        ApiState.IN_REVIEW: ("An API approver decides", "/approve"),
        ApiState.APPROVED: ("Nothing", None),
    }[review.state]
    return ApiRow(
        repo=row.repo,
        number=row.number,
        url=row.url,
        title=row.title,
        author=row.author,
        milestone=row.milestone,
        wip=is_wip(desk.items[row.ref].snapshot, config.labels),
        kep=row.kep,
        state=review.state,
        since=review.since,
        days=(scope.as_of - review.since).days,
        urgency=None if review.state is ApiState.APPROVED else _urgency(scope),
        files=review.need.files,
        labels=review.need.labels,
        guessed=review.need.guessed,
        reviewers=review.reviewers,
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
