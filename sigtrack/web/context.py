"""Build what surrounds every report: the header's menus, the banners and the cycle's timeline."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject, cached_property

from sigtrack import clock
from sigtrack.addresses import Links
from sigtrack.catalog import REPORTS, type_of
from sigtrack.domain.errors import InputError
from sigtrack.domain.filters import parse_filter
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Deadline, Phase, Schedule
from sigtrack.domain.sigs import ALL_SIGS, unlisted_sig
from sigtrack.domain.times import format_instant
from sigtrack.reports.base import Report
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.reports.status.health import SyncHealth, sync_health
from sigtrack.reports.triage.rows import ITEM_COLUMNS
from sigtrack.reports.triage.similar import duplicates
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.repos import held
from sigtrack.web.middleware import CHART_POLICY
from sigtrack.web.tables import ShownTable, share_shown, shares, shown_whole

_TABS = {name: each.tab_title or each.title for name, each in REPORTS.items() if each.tab == name}
_NAMED = {Phase.ENHANCEMENTS_FREEZE: "Enh. freeze", Phase.CODE_FREEZE: "Code freeze"}
# The keys are the names of pages.
_UNDER_A_TAB = {name: each.tab for name, each in REPORTS.items()} | {
    "item": "triage",
    "slack-preview": "meeting",
}


@dataclass(frozen=True)
class TimelineMark:
    deadline: Deadline
    percent: float
    is_past: bool
    label: str | None  # the rest lie too close together to be named


@dataclass(frozen=True)
class Timeline:
    """It places a release's deadlines and the shown moment on the strip above a page."""

    marks: list[TimelineMark]
    percent: float
    next: Deadline | None
    last: Deadline


def _timeline(schedule: Schedule, as_of: datetime) -> Timeline | None:
    deadlines = schedule.deadlines
    if len({deadline.at for deadline in deadlines}) < 2:
        return None
    start, end = deadlines[0].at, deadlines[-1].at

    def percent(moment: datetime) -> float:
        return round(min(max((moment - start) / (end - start), 0), 1) * 100, 1)

    return Timeline(
        marks=[
            TimelineMark(d, percent(d.at), d.at <= as_of, _NAMED.get(d.name)) for d in deadlines
        ],
        percent=percent(as_of),
        next=next((deadline for deadline in deadlines if deadline.at >= as_of), None),
        last=deadlines[-1],
    )


class MenuItem(NamedTuple):
    text: str
    url: str
    is_current: bool = False


@dataclass(frozen=True)
class PageContext:
    request: HttpRequest
    now: datetime
    scope: Scope
    has_filter_box: bool = False
    filter_mistake: str | None = None

    @classmethod
    def of(cls, request: HttpRequest, sig: str | None = None) -> Self:
        now = clock.now()
        return cls(request, now, resolve_scope(sig, request.GET, now))

    @classmethod
    def with_filter_box(cls, request: HttpRequest, sig: str | None = None) -> Self:
        """Read the request so that a mistake in the filter shows beside the box."""
        now, options, mistake = clock.now(), request.GET.dict(), None
        try:
            parse_filter(options.get("q", ""))
        except InputError as error:
            options["q"], mistake = "", str(error)
        return cls(request, now, resolve_scope(sig, options, now), True, mistake)

    def for_sig(self, name: str | None) -> Self:
        """Switch to the SIG of a KEP or an item, so that its page has that SIG's tabs."""
        is_known = name in known_sigs()
        return replace(self, scope=self.scope.for_sig(name)) if is_known else self

    def for_release(self, release: Release | None) -> Self:
        return replace(self, scope=self.scope.but(release=release))

    def render(self, template: str, **values: Any) -> HttpResponse:
        shortcuts = {"scope": self.scope, "as_of": self.scope.as_of, "links": self.links}
        response = render(self.request, template, {"context": self, **shortcuts, **values})
        if self.filter_mistake:
            response.status_code = 400
        if values.get("chart"):
            response["Content-Security-Policy"] = CHART_POLICY
        return response

    def render_report(self, report: Report, **values: Any) -> HttpResponse:
        """Render the template that the catalog names, which gets the report's `tables` by key."""
        tables = SimpleLazyObject(lambda: shown_whole(report, self.request))
        values = {"report": report, "tables": tables} | values
        return self.render(str(type_of(report).template), **values)

    def render_list(self, report: Report, table: ShownTable[Any], back: str = "") -> HttpResponse:
        """Render one of a report's lists alone."""
        is_of_items = table.table.columns is ITEM_COLUMNS
        return replace(self, has_filter_box=is_of_items).render(
            "list.html",
            table=table,
            report=report,
            back=back or type_of(report).title,
            shares=shares(self.request, table.table.rows, self.scope.query.filter)
            if is_of_items
            else [],
            duplicates=duplicates(table.rows, self.scope.as_of) if is_of_items else {},
            share=share_shown(self.request),
            next_week=self.now.date() + timedelta(weeks=1),
        )

    @property
    def is_demo(self) -> bool:
        return bool(settings.SIGTRACK.demo)

    @property
    def is_now(self) -> bool:
        return self.scope.as_of == self.now

    @property
    def is_future(self) -> bool:
        return self.scope.as_of > self.now

    @cached_property
    def health(self) -> SyncHealth:
        return sync_health(self.now)

    @cached_property
    def timeline(self) -> Timeline | None:
        return _timeline(self.scope.schedule, self.scope.as_of) if self.scope.schedule else None

    @cached_property
    def links(self) -> Links:
        match = self.request.resolver_match
        parts = {**(match.kwargs if match else {}), "sig": self.scope.sig.name}
        return Links(self._name or "home", parts, self.request.GET.dict())

    @property
    def kept_fields(self) -> list[tuple[str, str]]:
        """Return what the as-of form sends again. A window's start would not fit another end."""
        return [(k, str(v)) for k, v in self.request.GET.items() if k not in ("as_of", "since")]

    @property
    def tabs(self) -> list[MenuItem]:
        return [MenuItem(x, self.links.to(name), name == self._route) for name, x in _TABS.items()]

    @property
    def switch(self) -> list[MenuItem]:
        """List the pages under this tab, if it has several, each with the options it takes."""
        pages = [each for each in REPORTS.values() if each.template and each.tab == self._route]
        if self._name not in [each.name for each in pages] or len(pages) < 2:
            return []
        shared = {"as_of", "repo", "q", "meeting"}
        return [
            MenuItem(
                each.label or each.title,
                self.links.keeping(kept, each.name),
                each.name == self._name,
            )
            for each in pages
            for keys in [shared if each.looks_ahead else {"release", *shared}]
            for kept in [[key for key in each.options if key in keys]]
        ]

    @cached_property
    def meeting_menu(self) -> list[MenuItem]:
        """List the SIG's meetings, if it has several."""
        listed, ended = self.scope.sig.meetings_by_key, self.scope.meeting.ended
        titles = {key: x.description or key for key, x in listed.items()} or {"": "Main meeting"}
        titles |= {key: f"{x.description} (not in sigs.yaml)" for key, x in ended.items()}
        return [
            MenuItem(
                title,
                self.links.keeping(("as_of", "sort"), meeting=own),
                own == self.scope.meeting.key,
            )
            for key, title in titles.items()
            for own in [self.scope.meeting.own_key(key)]
            if len(titles) > 1
        ]

    @property
    def sig_menu(self) -> list[MenuItem]:
        known = known_sigs()
        names = dict.fromkeys([*settings.SIGTRACK.sigs, ALL_SIGS, *sorted(known)])
        sigs = (known.get(name) or unlisted_sig(name) for name in names)
        page, kept = self._menu_route, ("release", "as_of", *self._sort)
        return [MenuItem("Compare SIGs", self.links.to("overview"))] + [
            MenuItem(
                sig.full_title,
                self.links.keeping(kept, page, sig=sig.name),
                sig.name == self.scope.sig.name,
            )
            for sig in sigs
        ]

    @cached_property
    def repo_menu(self) -> list[MenuItem]:
        """List the SIG's repositories, if it has more than the main one."""
        scope = self.scope
        names = {
            *filter(scope.all_repos_selection.includes, held()),
            *filter(None, [scope.query.repo]),
        }
        if names <= {scope.project.roles.code}:
            return []
        kept = ("release", "as_of", "since", "q", "list", "sort")
        return [
            MenuItem(
                x or "All repositories", self.links.keeping(kept, repo=x), x == scope.query.repo
            )
            for x in (None, *sorted(names))
        ]

    @property
    def release_menu(self) -> list[MenuItem]:
        page, kept, shown = self._menu_route, ("as_of", *self._sort), self.scope.release
        return [
            MenuItem(
                str(release), self.links.keeping(kept, page, release=release), release == shown
            )
            for release in sorted(filter(None, {*self.scope.releases.published, shown}))[::-1]
        ]

    @property
    def previous_release(self) -> Release | None:
        shown = self.scope.release
        return max((r for r in self.scope.releases.published if shown and r < shown), default=None)

    @property
    def freeze_links(self) -> list[MenuItem]:
        freezes = (Phase.ENHANCEMENTS_FREEZE.label, Phase.CODE_FREEZE.label)
        return [link for link in self.moment_menu if link.text in freezes]

    @cached_property
    def moment_menu(self) -> list[MenuItem]:
        deadlines = self.scope.schedule.deadlines if self.scope.schedule else ()
        release = str(self.scope.release)
        return [
            MenuItem(deadline.name.label, self.links.keeping(["sort"], release=release, as_of=at))
            for deadline in deadlines
            if deadline.at < self.now and (at := format_instant(deadline.at))
        ]

    @property
    def _name(self) -> str | None:
        return self.request.resolver_match.url_name if self.request.resolver_match else None

    @property
    def _route(self) -> str | None:
        return _UNDER_A_TAB.get(self._name or "")

    @property
    def _menu_route(self) -> str:
        """Return the page that the SIG and release menus lead to: this one, if every SIG has it."""
        match = self.request.resolver_match
        if match and match.url_name and match.kwargs.keys() == {"sig"}:
            return match.url_name
        return self._route if self._route in _TABS else next(iter(_TABS))

    @property
    def _sort(self) -> list[str]:
        """Return the sort's parameter if the menus lead to this page, where its column is."""
        return ["sort"] if self._menu_route == self._name else []
