"""Each rule finds what is worth an alert. To add one, write its function and list it in `RULES`.

A rule yields whatever holds now. `notify.watch` works out what is new, and keeps it quiet.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.ci.jobs import Change, Health, JobState
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.domain.reviews.api_review import ApiState
from sigtrack.domain.wording import first_few
from sigtrack.notify.message import Line, Message, TextRun, bullet, section
from sigtrack.notify.wording import kep_bullet, url
from sigtrack.reports.ci.jobs import blocking_news
from sigtrack.reports.keps.board import keps_report
from sigtrack.reports.keps.rows import KepRow
from sigtrack.reports.reviews.api_review import api_rows
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import short_name
from sigtrack.store import outbox
from sigtrack.store.models import Source
from sigtrack.store.subprojects.sources import is_hidden_git

_FAILURES_TO_ALERT = 3
_NEWS_FOR = timedelta(days=1)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SigState:
    """The rules read these properties, each of which is worked out once."""

    scope: Scope

    @cached_property
    def open_items(self) -> OpenItems:
        return OpenItems(self.scope)

    @cached_property
    def keps(self) -> tuple[KepRow, ...]:
        return keps_report(self.scope).keps

    @cached_property
    def blocking_jobs(self) -> list[tuple[JobState, Change]]:
        return blocking_news(self.scope)


@dataclass(frozen=True)
class Alert:
    subject: str  # the same for as long as it is the same news
    line: Line
    despite_backfill: bool = False
    is_old: bool = False  # it stands, but is not announced


def release_blockers(state: SigState) -> Iterator[Alert]:
    for row in state.open_items.blockers:
        name = TextRun(short_name(row.repo, row.number), row.url)
        yield Alert(str(row.ref), bullet(name, row.title, row.reason, row.waiting_on))


def blocking_jobs_red(state: SigState) -> Iterator[Alert]:
    for job, news in state.blocking_jobs:
        if news.is_red:
            tests = [row.test for row in job.tests]
            yield _job_alert(
                job, news, state.scope.as_of, "is failing", first_few(tests, 1) or None
            )


def blocking_jobs_recovered(state: SigState) -> Iterator[Alert]:
    for job, news in state.blocking_jobs:
        if not news.is_red and state.scope.as_of - news.at < _NEWS_FOR:
            what = "passes again" if job.health is Health.PASSING else "no longer fails every run"
            yield _job_alert(job, news, state.scope.as_of, what, None)


def _job_alert(
    job: JobState, news: Change, as_of: datetime, what: str, detail: str | None
) -> Alert:
    name = TextRun(job.tab, job.key.url(settings.SIGTRACK.testgrid_url))
    # The start of a long failure moves as its history leaves the window, and is no news.
    is_recent = as_of - news.at < _NEWS_FOR
    return Alert(f"{job.tab} {news.at}", is_old=not is_recent, line=bullet(name, what, detail))


def keps_at_risk(state: SigState) -> Iterator[Alert]:
    for row in state.keps:
        if row.status is Status.AT_RISK:
            yield Alert(f"KEP-{row.number}", kep_bullet(row))


def keps_removed(state: SigState) -> Iterator[Alert]:
    for row in state.keps:
        if row.status is Status.MOVED:
            yield Alert(f"KEP-{row.number}", kep_bullet(row))


def api_reviews_needed(state: SigState) -> Iterator[Alert]:
    rows, _ = api_rows(state.open_items)
    for row in rows:
        if row.kep and row.state in (ApiState.NOT_REQUESTED, ApiState.UNASSIGNED):
            name, reason = (
                TextRun(short_name(row.repo, row.number), row.url),
                f"KEP-{row.kep}. {row.next_step}",
            )
            who = [row.author] if row.author else []
            yield Alert(f"{row.repo}#{row.number}", bullet(name, row.title, reason, who))


def failing_syncs(state: SigState) -> Iterator[Alert]:
    if not _speaks_for_its_channel(state.scope.sig.name):
        return
    for source in Source.objects.filter(state=Source.State.FAILED).order_by("pk"):
        if source.failures >= _FAILURES_TO_ALERT and not is_hidden_git(source):
            text = bullet(TextRun(source.name, url("status")), "keeps failing", source.last_error)
            yield Alert(f"{source.kind} {source.name}", text, despite_backfill=True)


# By heading, most urgent first. What was announced is remembered under the function's name.
RULES: dict[str, Callable[[SigState], Iterable[Alert]]] = {
    "Release blockers": release_blockers,
    "Failing jobs that block the release": blocking_jobs_red,
    "Blocking jobs that have recovered": blocking_jobs_recovered,
    "KEPs at risk": keps_at_risk,
    "KEPs removed from the release": keps_removed,
    "KEP pull requests that need API review": api_reviews_needed,
    "Sync": failing_syncs,
}


def standing(scope: Scope) -> dict[str, list[Alert]]:
    state = SigState(scope)
    found = {}
    for heading, rule in RULES.items():
        try:
            found[heading] = [
                replace(a, subject=f"{rule.__name__} {a.subject}") for a in rule(state)
            ]
        except Exception:  # one rule must not silence the others
            logger.exception("The alert rule %s failed", rule.__name__)
    return found


def batch(scope: Scope, title: str, alerts: dict[str, list[Alert]], most: int = 8) -> Message:
    sections = [
        section(name, (a.line for a in each), most) for name, each in alerts.items() if each
    ]
    summary = " · ".join(f"{name}: {len(each)}" for name, each in alerts.items() if each)
    return Message(
        title=f"{scope.sig.full_title}: {title}",
        summary=summary or "None",
        sections=tuple(sections) or (section(None, [(TextRun("No alerts."),)]),),
        page=TextRun("This week's agenda", url("meeting", sig=scope.sig.name)),
    )


def _speaks_for_its_channel(sig: str) -> bool:
    """News of the whole installation goes once to a channel that several SIGs share."""
    urls = {
        name: hook.url
        for (name, kind), hook in outbox.routes().items()
        if kind is MessageKind.ALERTS
    }
    return next((name for name in urls if urls[name] == urls.get(sig)), sig) == sig
