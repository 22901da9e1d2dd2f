"""How each source is doing. Unlike the other reports, this is always about now."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.items import Ref
from sigtrack.domain.times import BEGINNING, FOREVER, format_day
from sigtrack.reports.base import Report
from sigtrack.reports.status.deliveries import SlackStatus, slack_status
from sigtrack.store.models import Coverage, Item, RepoFile, Source, WantedItem

MAX_PROBLEMS_LISTED = 200


@dataclass(frozen=True)
class Problem:
    source: str
    subject: str | None  # a file or an item
    message: str


@dataclass(frozen=True)
class Quota:
    remaining: int
    limit: int
    resets_at: datetime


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


@dataclass(frozen=True, kw_only=True)
class StatusReport(Report):
    sources: tuple[SourceRow, ...]
    quota: Quota | None
    problems: tuple[Problem, ...]
    slack: SlackStatus


def status_report(now: datetime) -> StatusReport:
    sources = list(Source.objects.prefetch_related("coverage").order_by("pk"))
    shown = [s for s in sources if s.state != Source.State.RETIRED or s.last_success_at]
    quotas = [
        Quota(source.quota_remaining, source.quota_limit, source.quota_resets_at)
        for source in sources
        if source.quota_remaining is not None and source.quota_limit and source.quota_resets_at
    ]
    # Each repository remembers the quota it last saw; the latest has the least left.
    live = [quota for quota in quotas if quota.resets_at > now]
    return StatusReport(
        as_of=now,
        sources=tuple(map(_source_row, shown)),
        quota=min(live, key=lambda quota: quota.remaining, default=None),
        problems=(*(problem for source in shown for problem in _problems(source)), *_in_owners()),
        slack=slack_status(),
    )


def _source_row(source: Source) -> SourceRow:
    was_polled = source.kind == Source.Kind.GITHUB and source.cursor.get("watermark")
    return SourceRow(
        kind=source.kind,
        name=source.name,
        state=Source.State(source.state),
        progress=source.progress,
        items=Item.objects.filter(repo=source.name).count() if was_polled else None,
        coverage=tuple(sorted(map(_describe, source.coverage.all()))),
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
    files = RepoFile.objects.exclude(findings=[]).order_by("repo", "path")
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
