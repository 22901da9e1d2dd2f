"""Show a SIG's history: each meeting's notes and stored report, and all that people entered."""

from datetime import date
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from sigtrack.addresses import Links
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.times import format_instant, format_moment, parse_instant
from sigtrack.exports.formats import STORED_FORMATS, parse_format
from sigtrack.reports.entries.listing import entry_rows, entry_table
from sigtrack.reports.meeting.log import MeetingLog
from sigtrack.reports.meeting.notes import PastMeeting, notes_report, past_meetings
from sigtrack.reports.query import parse_query
from sigtrack.store import meeting_reports
from sigtrack.web.accounts.permissions import may_change
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.menus import MenuItem
from sigtrack.web.tables import opened, paged, preview
from sigtrack.web.templatetags.links import outward

# A stored report may come from a loaded archive, so it gets no HTML or images of its own.
_MARKDOWN = MarkdownIt("js-default").disable("image")
_MEETINGS_SHOWN = 8
_ENTRIES_SHOWN = 30


@page
def notes(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    scope, report = context.scope, notes_report(context.scope)
    if alone := opened(request, report):
        return context.render_list(report, alone)
    meetings = past_meetings(scope)
    this = next(
        (x for x in meetings.rows if (x.day, x.meeting) == (report.day, report.meeting)), None
    )
    # What was undone shows only to those who can put it back.
    entered = [
        row
        for row in entry_rows(scope.of_whole_sig())
        if not row.entry.retracted_at or may_change(request, row.history, row.owners)
    ]
    most = meetings.total if request.GET.get("all_meetings") else _MEETINGS_SHOWN
    return context.render_report(
        report,
        switch=meeting_switch(context, report.day),
        is_over=MeetingLog(scope).is_over(report.day),
        meetings=preview(meetings, request, most),
        entered=paged(entry_table(entered), request, _ENTRIES_SHOWN),
        formats=STORED_FORMATS,
        **_stored(this),
    )


def _stored(row: PastMeeting | None) -> dict[str, Any]:
    if row is None or row.report is None:
        return {}
    try:
        data = meeting_reports.read(row.report, "md") or b""
    except NotFoundError as error:
        return {"stored": row, "withheld": str(error)}
    return {"stored": row, "stored_text": _as_html(data.decode(errors="replace"))}


def _as_html(markdown: str) -> str:
    blocks = _MARKDOWN.parse(markdown)
    for token in (child for block in blocks for child in block.children or ()):
        if token.type == "link_open":
            address = outward(str(token.attrs.pop("href")))
            token.attrs.update({"href": address} if address else {})
    return SafeString(_MARKDOWN.renderer.render(blocks, _MARKDOWN.options, {}))


def meeting_switch(context: PageContext, day: date) -> list[MenuItem]:
    """Link to a meeting's agenda as it began, and to its notes as they are now."""
    scope, asked = context.scope, context.request.GET.get("as_of")
    then = context.request.GET.get("then")
    calendar, began = scope.meeting.calendar, asked
    if (
        then
        and scope.but(as_of=parse_query(None, {"as_of": then}, context.now).as_of).meeting.day
        == day
    ):
        began = then
    elif day < scope.meeting.day:
        began = format_instant(calendar.start_on(day)) if calendar else str(day)

    options = {
        "meeting": {"as_of": began},
        "notes": {"day": str(day), "as_of": None, "then": then or asked},
    }
    if context.is_future:
        options["notes"] |= {"as_of": asked, "then": None}
    kept, meeting = ("release", "repo"), scope.meeting_option(scope.meeting.key)
    return [
        item._replace(url=context.links.keeping(kept, name, "", meeting=meeting, **values))
        for item, (name, values) in zip(context.menus.switch, options.items(), strict=True)
    ]


@page
def section_of_notes(request: HttpRequest, sig: str, section: str) -> HttpResponse:
    return redirect(Links(options=request.GET.dict()).here("notes", section, sig=sig))


@page
def stored_report(request: HttpRequest, sig: str, moment: str) -> HttpResponse:
    """Send one of the report's files, or lead to its meeting's notes if none is asked for."""
    context = PageContext.of(request, sig)
    scope, meeting_at = context.scope, parse_instant(moment)
    asked, log = request.GET.get("format"), MeetingLog(scope)
    chosen, held = parse_format(asked or "md"), log.stored_reports.get(meeting_at)
    data = held and meeting_reports.read(held, chosen.extension)
    if data is None:
        raise NotFoundError(f"No report is stored for a meeting on {format_moment(meeting_at)}.")
    if not asked:
        return redirect(context.links.here("notes", "stored", day=log.day_at(meeting_at), stored=1))
    name = "-".join(filter(None, ("sig", scope.sig.name, scope.meeting.key, f"{meeting_at:%F}")))
    disposition = content_disposition_header(True, f"{name}.{chosen.extension}")
    return HttpResponse(data, chosen.content_type, headers={"Content-Disposition": disposition})
