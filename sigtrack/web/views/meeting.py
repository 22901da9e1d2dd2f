from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import format_instant, format_moment, parse_instant
from sigtrack.exports.formats import FORMATS, parse_format
from sigtrack.reports.meeting.report import meeting_report
from sigtrack.store import meeting_reports
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import PAGE_ROWS, PREVIEW_ROWS, opened, preview

# A stored report may come from a loaded archive, so it gets no HTML or images of its own.
_MARKDOWN = MarkdownIt("js-default").disable("image")


@page
def home(request: HttpRequest) -> HttpResponse:
    first, query = settings.SIGTRACK.sigs[0], request.GET.urlencode()
    url = reverse("overview") if first == ALL_SIGS else reverse("meeting", args=[first])
    return redirect(f"{url}?{query}" if query else url)


@page
def meeting(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    scope, report = context.scope, meeting_report(context.scope, most_rows=0)
    is_presenting = bool(request.GET.get("present"))
    limit = PAGE_ROWS if is_presenting else PREVIEW_ROWS
    topics = [(topic, preview(topic.table, request, limit)) for topic in report.agenda]
    if alone := opened(request, report):
        topics = [(topic, alone) for topic in report.agenda if topic.key == alone.key]
    calendar, held = scope.calendar, report.meeting_at
    later = calendar.after(held) if calendar and held and held < context.now else None
    return context.render_report(
        report,
        week=report.week,
        failures=preview(report.tests.table, request, 5),
        topics=topics,
        is_alone=alone is not None,
        is_presenting=is_presenting,
        meeting_day=calendar.day_of(held) if calendar and held else None,
        earlier=format_instant(scope.since),
        later=format_instant(later) if later and later < context.now else None,
        cancellations=[c for c in scope.cancellations if c.content.day >= scope.since.date()],
    )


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
        return context.render("meeting/stored_report.html", **values)
    name = f"sig-{context.scope.sig.name}-{meeting_at:%Y-%m-%d}.{chosen.extension}"
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(data, chosen.content_type, headers={"Content-Disposition": disposition})
