"""Serve the status report to Prometheus. It comes from the database, so covers every worker."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from sigtrack import clock
from sigtrack.domain.ci.jobs import Health
from sigtrack.reports.ci.jobs import SigJobs
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.status.deliveries import SlackStatus
from sigtrack.reports.status.report import SourceRow, StatusReport, status_report
from sigtrack.store.models import Source


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    scope = resolve_scope(None, {}, clock.now())
    jobs = {sig: SigJobs(scope.for_sig(sig)).counts for sig in settings.SIGTRACK.sigs}
    text = generate_latest(_Status(status_report(scope), jobs))
    return HttpResponse(text, content_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _Status(Collector):
    """What is not known has no sample, so that it cannot pass for zero."""

    report: StatusReport
    jobs: dict[str, dict[Health, int] | None]  # by SIG

    def collect(self) -> Iterator[Gauge]:
        now, quota = self.report.as_of, self.report.quota
        polled = [
            row
            for row in self.report.sources
            if row.kind != Source.Kind.ARCHIVE and row.state is not Source.State.RETIRED
        ]
        yield from _sources(polled, now)
        left, limit = (quota.remaining, quota.limit) if quota else (None, None)
        yield Gauge("sigtrack_github_quota_remaining", "Points left in this hour.", left)
        yield Gauge("sigtrack_github_quota_limit", "Points an hour.", limit)
        yield from _outbox(self.report.slack, now)
        jobs = Gauge("sigtrack_ci_jobs", "Jobs in TestGrid.", labels=["sig", "health"])
        for sig, counts in self.jobs.items():
            for health, number in (counts or {}).items():
                jobs.add_metric([sig, health], number)
        yield jobs


def _sources(rows: list[SourceRow], now: datetime) -> Iterator[Gauge]:
    labels = ["kind", "source"]
    lag = Gauge("sigtrack_sync_lag_seconds", "Time since the last success.", labels=labels)
    items = Gauge("sigtrack_items", "Pull requests and issues held.", labels=labels)
    states = Gauge("sigtrack_source_state", "1 for its state.", labels=[*labels, "state"])
    for row in rows:
        names = [row.kind, row.name]
        if row.last_success_at:
            lag.add_metric(names, (now - row.last_success_at).total_seconds())
        if row.items is not None:
            items.add_metric(names, row.items)
        for state in Source.State:
            states.add_metric([*names, state], row.state is state)
    yield from (lag, items, states)


def _outbox(slack: SlackStatus, now: datetime) -> Iterator[Gauge]:
    messages = Gauge("sigtrack_outbox_messages", "Slack messages.", labels=["state"])
    for state in ("queued", "sent", "failed", "expired"):
        messages.add_metric([state], getattr(slack, state))
    yield messages
    waited = (now - (slack.oldest_queued_at or now)).total_seconds()
    yield Gauge("sigtrack_outbox_wait_seconds", "Age of the oldest queued message.", waited)
    yield Gauge(
        "sigtrack_outbox_dead_webhooks", "Webhooks that Slack refuses.", len(slack.dead_hooks)
    )
