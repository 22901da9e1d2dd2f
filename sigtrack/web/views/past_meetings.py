"""What is kept of each meeting: the report that was stored before it, and its notes."""

from dataclasses import replace
from datetime import date, datetime
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.times import format_instant, format_moment, parse_instant
from sigtrack.exports.formats import FORMATS, parse_format
from sigtrack.reports.meeting.notes import days_with_notes, notes_report
from sigtrack.store import meeting_reports
from sigtrack.web.caching import page
from sigtrack.web.context import MenuItem, PageContext
from sigtrack.web.tables import opened, shown_whole

# A stored report may come from a loaded archive, so it gets no HTML or images of its own.
_MARKDOWN = MarkdownIt("js-default").disable("image")


@page
def notes(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    report = notes_report(context.scope)
    if alone := opened(request, report):
        return context.render_list(report, alone)
    days = sorted({*days_with_notes(context.scope), report.day}, reverse=True)
    return context.render_report(report, days=days, switch=meeting_switch(context, report.day))


def meeting_switch(context: PageContext, day: date) -> list[MenuItem]:
    """Two views of one meeting. Its agenda is as it began, and its notes are as they are now."""
    scope, asked = context.scope, context.request.GET.get("as_of")
    calendar, began = scope.calendar, asked
    if day < scope.meeting_day:
        began = format_instant(calendar.start_on(day)) if calendar else str(day)

    def asking(item: MenuItem, **values: str | None) -> MenuItem:
        kept = {k: v for k, v in ({"meeting": scope.meeting_key} | values).items() if v}
        return replace(item, url=urlsplit(item.url)._replace(query=urlencode(kept)).geturl())

    agenda, notes = context.switch
    return [
        asking(agenda, as_of=began),
        asking(notes, day=str(day), as_of=asked if context.is_future else None),
    ]


@page
def archive(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    held = meeting_reports.meetings(context.scope.sig.name).items()
    meetings = [(at, each) for at, each in held if each.stored_at <= context.scope.as_of]
    return context.render("meeting/stored_reports.html", meetings=meetings, formats=FORMATS)


@page
def stored_report(request: HttpRequest, sig: str, moment: str) -> HttpResponse:
    context, meeting_at = PageContext.of(request, sig), parse_instant(moment)
    asked = request.GET.get("format")
    chosen = parse_format(asked or "md")
    data = meeting_reports.read(context.scope.sig.name, meeting_at, chosen.extension)
    if data is None:
        raise NotFoundError(f"No report is stored for a meeting on {format_moment(meeting_at)}.")
    if not asked:
        text = mark_safe(_MARKDOWN.render(data.decode(errors="replace")))
        held = meeting_reports.meetings(context.scope.sig.name)[meeting_at]
        values = {"text": text, "meeting_at": meeting_at, "held": held, "formats": FORMATS}
        return context.render("meeting/stored_report.html", **values, **_notes(context, meeting_at))
    name = f"sig-{context.scope.sig.name}-{meeting_at:%Y-%m-%d}.{chosen.extension}"
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(data, chosen.content_type, headers={"Content-Disposition": disposition})


def _notes(context: PageContext, meeting_at: datetime) -> dict[str, Any]:
    scope = context.scope.for_meeting(None)
    day = scope.calendar.day_of(meeting_at) if scope.calendar else meeting_at.date()
    if day not in days_with_notes(scope):
        return {"day": day}
    report = notes_report(replace(scope, day=day))
    return {"day": day, "report": report, "tables": shown_whole(report, context.request)}
