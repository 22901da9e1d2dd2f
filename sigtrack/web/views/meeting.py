"""The meeting shows as a page, as slides, and as a preview of its Slack messages."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from sigtrack.addresses import Links, absolute
from sigtrack.domain.errors import parse_choice
from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import format_instant
from sigtrack.exports.layouts.meeting import meeting_summary
from sigtrack.notify.occasions import occasions
from sigtrack.notify.schedule import forecast
from sigtrack.reports.entries.ownership import may_bring_topics
from sigtrack.reports.meeting.log import MeetingLog
from sigtrack.reports.meeting.notes import TopicRow
from sigtrack.reports.meeting.report import MeetingReport, meeting_coverage, meeting_report
from sigtrack.reports.query import Query
from sigtrack.reports.scope import Scope
from sigtrack.store.cache import memoized
from sigtrack.store.outbox import webhook_for
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import ShownTable, opened, paged, preview
from sigtrack.web.views.past_meetings import meeting_switch

SLIDE_ROWS = 6
_SHOWN_WHOLE = ("topics", "actions", "paperwork")


@dataclass(frozen=True)
class Part:
    """A part shows one of the report's tables, as a section of the page or as a slide."""

    table: ShownTable[Any]
    summary: str | None
    topic: TopicRow | None = None  # each has a slide of its own

    @property
    def key(self) -> str:
        return f"topic-{self.topic.id}" if self.topic else self.table.key

    @property
    def title(self) -> str:
        return self.topic.headline if self.topic else self.table.title

    @property
    def label(self) -> str:
        return f"{self.title} ({self.summary})" if self.summary else self.title


@page
def home(request: HttpRequest) -> HttpResponse:
    first, links = settings.SIGTRACK.sigs[0], Links(options=request.GET.dict())
    return redirect(
        links.here("overview") if first == ALL_SIGS else links.here("meeting", sig=first)
    )


@memoized  # for its slides, when they are published one after another
def _report(query: Query) -> MeetingReport:
    return meeting_report(Scope.of(query), most_rows=0)


@page
def meeting(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    scope, report = context.scope, _report(context.scope.query)
    calendar, held = scope.meeting.calendar, report.meeting_at
    later = calendar.after(held) if calendar and held and held < context.now else None
    parts = [
        Part(
            preview(table, request, table.total)
            if table.key in _SHOWN_WHOLE
            else preview(table, request),
            report.summary_of(table.key),
        )
        for table in report.tables()
    ]
    empty = [part for part in parts if not part.table.total]
    shared = {
        "week": report.week,
        "earlier": format_instant(scope.since),
        "later": format_instant(later) if later and later < context.now else None,
        "clear": [part for part in empty if not part.table.table.unknown and part.key != "topics"],
        # With nothing from GitHub, one notice says so for all that rests on it.
        "unknown": [
            part
            for part in empty
            if part.table.table.unknown and (part.key == "keps" or not report.coverage.is_unknown)
        ],
    }
    if request.GET.get("present"):
        return context.render("meeting/slide.html", **shared, **_slide(parts, report, request))
    alone, login = opened(request, report), request.user.get_username()
    return context.render_report(
        report,
        **shared,
        parts=[Part(alone, report.summary_of(alone.key))] if alone else parts,
        is_alone=alone is not None,
        summary=meeting_summary(
            report, absolute(context.links.keeping(("as_of", "repo", "meeting")))
        ),
        neighbours=_neighbours(report.topics),
        switch=meeting_switch(context, report.day),
        days_with_notes=MeetingLog(scope).days_with_notes,
        was_held=MeetingLog(scope).was_held(report.day),
        last_day=calendar.before(report.day) if calendar else None,
        member=login if login and may_bring_topics(login, scope) else None,
        cancellations=[
            c for c in scope.meeting.cancellations if c.content.day >= scope.since.date()
        ],
    )


def _slide(parts: Sequence[Part], report: MeetingReport, request: HttpRequest) -> dict[str, Any]:
    """Find the slide by its key, so that it stays put when the agenda changes."""
    slides: list[Part] = []
    for part in parts:
        if part.key == "topics":
            slides += (Part(part.table, None, topic) for topic in report.topics)
        elif part.table.total:
            slides.append(Part(paged(part.table.table, request, SLIDE_ROWS), part.summary))
    keys = ["opening", *(slide.key for slide in slides)]
    place = keys.index(asked) if (asked := request.GET.get("slide")) in keys else 0
    return {
        "report": report,
        "slides": slides,
        "part": slides[place - 1] if place else None,
        "place": place,
        "previous": keys[place - 1] if place else None,
        "next_slide": slides[place] if place < len(slides) else None,
    }


def _neighbours(topics: Sequence[TopicRow]) -> dict[str, tuple[str | None, str | None]]:
    """Map each topic to the one above it and the one below."""
    ids = [topic.id for topic in topics]
    return dict(zip(ids, zip([None, *ids], [*ids[1:], None], strict=False), strict=False))


@page
def slack_preview(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    kind = parse_choice(MessageKind, request.GET.get("kind") or MessageKind.DIGEST)
    is_sent = context.scope.is_of_kubernetes  # the other kinds are about Kubernetes' process
    kind = kind if is_sent else MessageKind.DIGEST
    occasion = next(iter(occasions(kind, context.scope)), None)
    message = occasion.message(meeting_coverage(context.scope)) if occasion else None
    webhook = webhook_for(context.scope.sig.name, kind) if is_sent else None
    return context.render(
        "meeting/slack.html",
        kinds=list(MessageKind) if is_sent else [],
        kind=kind,
        forecast=forecast(kind, occasion, context.scope, context.now) if occasion else None,
        message=message,
        payload=json.dumps(message.payload(), indent=2, ensure_ascii=False) if message else None,
        setting=webhook.name if webhook else None,
    )
