"""Report how each source is doing. Unlike the other reports, this is always about now."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings

from sigtrack.domain.backfill import Backfill, Quota, finish_time
from sigtrack.domain.items import Ref
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import BEGINNING, FOREVER, format_day
from sigtrack.domain.wording import spelled
from sigtrack.reports.base import Report
from sigtrack.reports.scope import Scope
from sigtrack.reports.status.deliveries import DELIVERY_COLUMNS, SlackStatus, slack_status
from sigtrack.reports.tables import (
    Column,
    Medium,
    Table,
    listed,
)
from sigtrack.store import repos
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.items.visibility import hidden, not_hidden
from sigtrack.store.models import Coverage, Item, RepoFile, Source, WantedItem
from sigtrack.store.sources import quota_left
from sigtrack.store.subprojects.sources import is_hidden_git

MAX_PROBLEMS_LISTED = 200


@dataclass(frozen=True)
class Problem:
    source: str
    subject: str | None  # a file or an item
    message: str


@dataclass(frozen=True)
class SourceRow:
    kind: str
    name: str
    state: Source.State
    progress: str
    items: int | None
    coverage: tuple[str, ...]
    last_success_at: datetime | None
    next_poll_at: datetime | None
    last_error: str | None
    last_error_at: datetime | None


@dataclass(frozen=True)
class Unfollowed:
    """This subproject has repositories that are not polled, though its SIG is followed."""

    sig: str
    subproject: str
    repos: tuple[str, ...]


_SOURCE_COLUMNS: tuple[Column[SourceRow], ...] = (
    Column("Source", lambda source: source.name),
    Column("Kind", lambda source: source.kind, Medium.EXPORT),
    Column("State", lambda source: spelled(source.state)),
    Column("Progress and coverage", lambda source: source.progress, Medium.PAGE),
    Column("Progress", lambda source: source.progress, Medium.EXPORT),
    Column("Covers", lambda source: listed(source.coverage), Medium.EXPORT),
    Column("Last success", lambda source: source.last_success_at or "never"),
    Column("Next poll", lambda source: source.next_poll_at, Medium.PAGE),
    Column("Last error", lambda source: source.last_error, Medium.EXPORT),
)
_UNFOLLOWED_COLUMNS: tuple[Column[Unfollowed], ...] = (
    Column("SIG", lambda row: row.sig, Medium.EXPORT),
    Column("Subproject", lambda row: row.subproject),
    Column("Repositories", lambda row: listed(row.repos)),
)
_PROBLEM_COLUMNS: tuple[Column[Problem], ...] = (
    Column("Source", lambda problem: problem.source, Medium.EXPORT),
    Column("Where", lambda problem: problem.subject),
    Column("Problem", lambda problem: problem.message),
)


@dataclass(frozen=True, kw_only=True)
class StatusReport(Report):
    sources: tuple[SourceRow, ...]
    first_sync_done_at: datetime | None  # an estimate, while it runs
    unfollowed: tuple[Unfollowed, ...]
    quota: Quota | None
    problems: tuple[Problem, ...]
    slack: SlackStatus

    def tables(self) -> list[Table[Any]]:
        unfollowed = "Subprojects that are not followed"
        return [
            Table("sources", "Sources", _SOURCE_COLUMNS, self.sources),
            Table("slack", "Slack deliveries", DELIVERY_COLUMNS, self.slack.recent),
            Table("subprojects", unfollowed, _UNFOLLOWED_COLUMNS, self.unfollowed),
            Table("problems", "Problems", _PROBLEM_COLUMNS, self.problems),
        ]


def status_report(scope: Scope) -> StatusReport:
    now = scope.as_of
    rows = Source.objects.prefetch_related("coverage").order_by("pk")
    sources = [source for source in rows if not is_hidden_git(source)]
    shown = [s for s in sources if s.state != Source.State.RETIRED or s.last_success_at]
    quota = quota_left(now)
    visible = [source for source in shown if source.name not in hidden()]
    return StatusReport(
        as_of=now,
        git_gaps=(),
        sources=tuple(map(_source_row, shown)),
        first_sync_done_at=_first_sync_done_at(sources, quota, now),
        unfollowed=tuple(_unfollowed(sources)),
        quota=quota,
        problems=(
            *(problem for source in visible for problem in _problems(source)),
            *_in_owners(),
            *_in_settings(),
        ),
        slack=slack_status(),
    )


def _first_sync_done_at(
    sources: list[Source], quota: Quota | None, now: datetime
) -> datetime | None:
    polled = [x for x in sources if x.kind == Source.Kind.GITHUB and x.due_at]
    working = [x for x in polled if x.state != Source.State.FAILED]
    backfills = [Backfill(**x.cursor["backfill"]) for x in working if x.cursor.get("backfill")]
    if not quota or not all(source.cursor.get("watermark") for source in working):
        return None
    return finish_time(backfills, quota, now)


def _unfollowed(sources: list[Source]) -> Iterator[Unfollowed]:
    config, owned = settings.SIGTRACK, repos.owning_sigs()
    polled = {*repos.to_poll(), *(source.name for source in sources if source.due_at)}
    for sig in known_sigs().values():
        for each in sig.subprojects if {sig.name, ALL_SIGS} & set(config.sigs) else ():
            if left := tuple(repo for repo in each.repos if repo in owned and repo not in polled):
                yield Unfollowed(sig.name, each.name, left)


def unknown_subproject(name: str) -> str:
    return f"sigs.yaml has no single subproject {name} with a repository of its own"


def _in_settings() -> Iterator[Problem]:
    for sig, name in repos.unknown_subprojects():
        message = f"{unknown_subproject(name)}. Write its repository, as OWNER/NAME."
        yield Problem("Settings", f"sigs.{sig}.subprojects", message)


def _source_row(source: Source) -> SourceRow:
    was_polled = source.kind == Source.Kind.GITHUB and source.cursor.get("watermark")
    is_counted = was_polled and source.name not in hidden()
    return SourceRow(
        kind=source.kind,
        name=source.name,
        state=Source.State(source.state),
        progress=source.progress,
        items=Item.objects.filter(repo=source.name).count() if is_counted else None,
        coverage=tuple(
            sorted(_describe(x) for x in source.coverage.all() if x.repo not in hidden())
        ),
        last_success_at=source.last_success_at,
        next_poll_at=source.due_at,
        last_error=source.last_error or None,
        last_error_at=source.last_error_at,
    )


def _describe(coverage: Coverage) -> str:
    if coverage.since is None:
        return f"{coverage.repo} to {format_day(coverage.through)}"
    start = "whole history" if coverage.since == BEGINNING else f"from {format_day(coverage.since)}"
    return f"{coverage.sig}: {start} to {format_day(coverage.through)}"


def _in_owners() -> Iterator[Problem]:
    """These files belong to no one source, since an archive or GitHub may have brought them."""
    files = RepoFile.objects.filter(not_hidden()).exclude(findings=[]).order_by("repo", "path")
    for repo, path, findings in files.values_list("repo", "path", "findings")[:MAX_PROBLEMS_LISTED]:
        yield from (Problem(repo, path, finding) for finding in findings)


def _problems(source: Source) -> Iterator[Problem]:
    yield from (Problem(source.name, None, finding) for finding in source.findings)
    files = source.revisions.filter(end=FOREVER).exclude(findings=[]).order_by("-start", "path")
    for path, findings in files.values_list("path", "findings")[:MAX_PROBLEMS_LISTED]:
        yield from (Problem(source.name, path, finding) for finding in findings)
    stuck = source.wanted.exclude(state=WantedItem.State.PENDING).order_by("-state", "number")
    for row in stuck[:MAX_PROBLEMS_LISTED]:
        is_missing = row.state == WantedItem.State.MISSING
        message = (
            "Not on GitHub: deleted, moved or mistyped."
            if is_missing
            else f"Set aside. {row.error}"
        )
        yield Problem(source.name, str(Ref(source.name, row.number)), message)
