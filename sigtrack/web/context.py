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
from sigtrack.domain.project import Project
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
from sigtrack.store.items import visibility
from sigtrack.store.repos import held, home_of, name_to_follow, to_poll
from sigtrack.store.subprojects import git, keps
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
    is_nested: bool = False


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

    @property
    def is_estimated(self) -> bool:
        return bool(self.scope.release and self.scope.releases.is_estimated(self.scope.release))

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

    @property
    def kept_fields(self) -> list[tuple[str, str]]:
        """Return what the as-of form sends again. A window's start would not fit another end."""
        dates = ("as_of", "since", "then")
        return [(k, str(v)) for k, v in self.request.GET.items() if k not in dates]

    @property
    def tabs(self) -> list[MenuItem]:
        offered = filter(self._offers, _TABS)
        return [MenuItem(_TABS[name], self.links.to(name), name == self._route) for name in offered]

    def _offers(self, page: str, project: Project | None = None) -> bool:
        project = project or self.scope.project
        if project.is_subproject and page == "keps":
            return project.roles.code in keps.keeping()
        return bool(REPORTS[page].for_subprojects) or not project.is_subproject

    @property
    def switch(self) -> list[MenuItem]:
        """List the pages under this tab, if it has several, each with the options it takes."""
        pages = [each for each in REPORTS.values() if each.template and each.tab == self._route]
        pages = [each for each in pages if self._offers(each.name)]
        if self._name not in [each.name for each in pages] or len(pages) < 2:
            return []
        asked, running = self.scope.query.release, self.scope.releases.running
        is_ahead = asked and running and asked > running
        return [
            MenuItem(
                each.label or each.title,
                self.links.keeping(kept, each.name),
                each.name == self._name,
            )
            for each in pages
            # A page hands on what it does not use itself, for the tab after it.
            for release in [["release"] if is_ahead or not each.looks_ahead else []]
            for kept in [
                [*release, "as_of", "repo", *(x for x in ("q", "meeting") if x in each.options)]
            ]
        ]

    @cached_property
    def meeting_menu(self) -> list[MenuItem]:
        """List the project's meetings, if it has several."""
        scope, series = self.scope, self.scope.meeting
        listed = scope.sig.meetings_by_key

        def item(key: str | None) -> MenuItem:
            if key in series.ended:
                title, is_nested = f"{series.ended[key].description} (not in sigs.yaml)", False
            elif meeting := listed.get(name := key or scope.sig.main_key or ""):
                title, is_nested = meeting.description or name, bool(meeting.subproject)
            else:
                title, is_nested = "Main meeting", False
            url = self.links.keeping(("as_of", "sort"), meeting=scope.meeting_option(key))
            return MenuItem(title, url, key == series.key, is_nested and not scope.subproject)

        return list(map(item, scope.meeting_keys)) if scope.meeting_keys[1:] else []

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
    def sig_menu(self) -> list[MenuItem]:
        """List the SIGs, and under the one that is shown its subprojects that have been read."""
        known, scope = known_sigs(), self.scope
        names = dict.fromkeys([*settings.SIGTRACK.sigs, ALL_SIGS, *sorted(known)])
        page = self._menu_route
        kept = ("as_of",) if scope.subproject else ("release", "as_of", *self._sort)
        items = [MenuItem("Compare SIGs", self.links.to("overview"))]
        subprojects = self._subproject_menu
        # The subprojects would be out of sight, far down the list.
        for name in dict.fromkeys([*[scope.sig.name] * bool(subprojects), *names]):
            sig, is_shown = known.get(name) or unlisted_sig(name), name == scope.sig.name
            url = self.links.keeping(kept, page, sig=name, repo=None)
            items.append(MenuItem(sig.full_title, url, is_shown and not scope.subproject))
            items += subprojects if is_shown else ()
        return items

    @property
    def _subproject_menu(self) -> list[MenuItem]:
        scope, config = self.scope, settings.SIGTRACK
        read = {*held(), *git.held()} - visibility.hidden()
        ours = (x for x in read if scope.covers(list(scope.triage.owning_sigs.get(x, ()))))
        repos = sorted(
            {*ours, *filter(None, [scope.subproject])}.difference(config.kubernetes.repos)
        )
        return [
            MenuItem(
                project.name,
                self.links.keeping(["as_of"], self._page_of(project), repo=repo),
                repo == scope.subproject,
                is_nested=True,
            )
            for repo, project in zip(repos, map(config.project_of, repos), strict=True)
        ]

    def _page_of(self, project: Project) -> str:
        """Return this page if the project has it, or else the nearest that it has."""
        pages = (self._menu_route, self._route, next(iter(_TABS)))
        return next(
            x for x in pages if x in REPORTS and REPORTS[x].template and self._offers(x, project)
        )

    @cached_property
    def repo_menu(self) -> list[MenuItem]:
        """List the SIG's repositories, or the meeting's, if there is a choice."""
        scope, config = self.scope, settings.SIGTRACK
        own = scope.meeting.subproject.homes if scope.meeting.subproject else ()
        if scope.subproject and len(own) < 2:  # the header's menu leads out of it
            return []
        names = {
            *(own or filter(scope.all_repos_selection.includes, held() - visibility.hidden())),
            *filter(None, [scope.query.repo]),
        }
        if names <= {config.kubernetes.roles.code}:
            return []
        kept = ("as_of", "since", "q", "list", "sort")

        def url(repo: str | None) -> str:
            if own and (repo or self._route in ("meeting", "triage")):
                return self.links.keeping(kept, repo=repo, meeting=scope.meeting.key)
            if (config.project_of(repo) if repo else config.kubernetes) == scope.project:
                return self.links.keeping(("release", *kept), repo=repo)
            # Another project has other releases, and its retro has other lists.
            is_alike = self._route != "retro"
            return self.links.keeping(kept if is_alike else ["as_of"], repo=repo)

        return [
            MenuItem(x or "All repositories", url(x), x == scope.query.repo)
            for x in (None, *sorted(names))
        ]

    @property
    def release_menu(self) -> list[MenuItem]:
        page, kept, shown = (
            self._menu_route,
            ("as_of", *self._project, *self._sort),
            self.scope.release,
        )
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
            MenuItem(
                deadline.name.label,
                self.links.keeping(["sort", *self._project], release=release, as_of=at),
            )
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
    def _project(self) -> list[str]:
        """Return the parameters that name the project and its meeting, outside Kubernetes."""
        return ["repo", "meeting"] if self.scope.subproject else []

    @property
    def _sort(self) -> list[str]:
        """Return the sort's parameter if the menus lead to this page, where its column is."""
        return ["sort"] if self._menu_route == self._name else []
