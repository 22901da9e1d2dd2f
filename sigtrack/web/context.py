"""Build what surrounds every report: its scope, its links and the cycle's timeline."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, Self

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject, cached_property

from sigtrack import clock
from sigtrack.addresses import Links, address, published
from sigtrack.catalog import OPTIONS, REPORTS, type_of
from sigtrack.domain.errors import InputError
from sigtrack.domain.filters import parse_filter
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.reports.base import Report
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.reports.status.health import SyncHealth, sync_health
from sigtrack.reports.triage.rows import ITEM_COLUMNS
from sigtrack.reports.triage.similar import duplicates
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.repos import held, home_of, name_to_follow, to_poll
from sigtrack.web.menus import Menus
from sigtrack.web.middleware import CHART_POLICY
from sigtrack.web.tables import ShownTable, share_shown, shares, shown_whole
from sigtrack.web.timeline import Timeline, timeline

_HANDED_ON = ("release", "as_of", "repo", "meeting", "since")


def site(request: HttpRequest) -> dict[str, Any]:
    """Tell every template whether it is being published."""
    return {"published": published()}


@dataclass(frozen=True)
class PageContext:
    request: HttpRequest
    now: datetime
    scope: Scope
    has_filter_box: bool = False
    filter_mistake: str | None = None
    notes: tuple[str, ...] = ()  # on options that do not apply to this page

    @classmethod
    def of(cls, request: HttpRequest, sig: str | None = None) -> Self:
        now = clock.now()
        return cls(request, now, resolve_scope(sig, request.GET, now))._narrowed()

    @classmethod
    def with_filter_box(cls, request: HttpRequest, sig: str | None = None) -> Self:
        """Read the request so that a mistake in the filter shows beside the box."""
        now, options, mistake = clock.now(), request.GET.dict(), None
        try:
            parse_filter(options.get("q", ""))
        except InputError as error:
            options["q"], mistake = "", str(error)
        return cls(request, now, resolve_scope(sig, options, now), True, mistake)._narrowed()

    def _narrowed(self) -> Self:
        kind = REPORTS.get(self._name or "")
        scope, notes = kind.narrow(self.scope) if kind else (self.scope, ())
        return replace(self, scope=scope, notes=notes)

    def for_repo(self, repo: str | None) -> Self:
        """Switch to a subproject and a SIG that has it, on a page whose path names neither."""
        if not (repo and settings.SIGTRACK.project_of(repo).is_subproject):
            return self
        return replace(self, scope=self.scope.but(repo=repo).for_sig(home_of(repo)))

    def for_sig(self, name: str | None) -> Self:
        """Switch to the SIG of a KEP or an item, so that its page has that SIG's tabs."""
        is_known = name in known_sigs() and address("meeting", {"sig": name})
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

    def render_list(
        self, report: Report, table: ShownTable[Any], back: str = "", template: str = "list.html"
    ) -> HttpResponse:
        """Render one of a report's lists alone."""
        is_of_items = table.table.columns is ITEM_COLUMNS
        return replace(self, has_filter_box=is_of_items).render(
            template,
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
    def idle_notes(self) -> tuple[str, ...]:
        """Name the options that do nothing here. The header's are handed on to other pages."""
        kind, asked = REPORTS.get(self._name or ""), self.request.GET
        given = (key for key in OPTIONS if key not in _HANDED_ON and asked.get(key, "").strip())
        return kind.note_on_idle(given) if kind else ()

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
        return timeline(self.scope.schedule, self.scope.as_of) if self.scope.schedule else None

    @property
    def is_estimated(self) -> bool:
        return bool(self.scope.release and self.scope.releases.is_estimated(self.scope.release))

    @property
    def overdue_since(self) -> date | None:
        return self.scope.releases.overdue_since(self.scope.release) if self.scope.release else None

    @cached_property
    def links(self) -> Links:
        match = self.request.resolver_match
        parts = {**(match.kwargs if match else {}), "sig": self.scope.sig.name}
        options = self.request.GET.dict()
        if self.notes:  # the page is Kubernetes', so its links must not lead to the subproject
            options = {key: x for key, x in options.items() if key not in ("repo", "release")}
        elif self.scope.subproject:
            options["repo"] = self.scope.subproject
        return Links(self._name or "home", parts, options, bool(self.scope.subproject))

    @cached_property
    def menus(self) -> Menus:
        links = self.links
        if published():  # which has only the agenda of a past date
            links = replace(links, options={k: x for k, x in links.options.items() if k != "as_of"})
        return Menus(self.scope, links, self.now, self._name)

    @property
    def kept_fields(self) -> list[tuple[str, str]]:
        """Return what the as-of form sends again. A window's start would not fit another end."""
        dates = ("as_of", "since", "then")
        return [(k, str(v)) for k, v in self.request.GET.items() if k not in dates]

    @cached_property
    def to_follow(self) -> tuple[str, str] | None:
        """Return the SIG and the name to put in the settings, if nothing shown is followed."""
        scope = self.scope
        repos = scope.selection.repos
        if scope.is_of_kubernetes or not {*held(), *to_poll()}.isdisjoint(repos):
            return None
        sig = home_of(repos[0]) if scope.sig.name == ALL_SIGS else scope.sig.name
        return sig, name_to_follow(sig, repos)

    @property
    def sig_title(self) -> str:
        return self.scope.project.name if self.scope.subproject else self.scope.sig.full_title

    @property
    def previous_release(self) -> Release | None:
        """Return the last release before the one that is shown that is out."""
        shown, days = self.scope.release, self.scope.releases.days
        return max(
            (x for x in days if shown and x < shown and days[x] <= self.scope.as_of), default=None
        )

    @property
    def _name(self) -> str | None:
        return self.request.resolver_match.url_name if self.request.resolver_match else None
