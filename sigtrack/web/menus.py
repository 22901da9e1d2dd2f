"""Build a page's tabs and menus. Each link keeps the options that still apply where it leads."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.addresses import PAGES, Links, published
from sigtrack.catalog import BY_RELEASE, REPORTS
from sigtrack.domain.project import Project
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import ALL_SIGS, unlisted_sig
from sigtrack.domain.times import format_instant
from sigtrack.reports.scope import Scope
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.items import visibility
from sigtrack.store.repos import held
from sigtrack.store.subprojects import git, keps

_TABS = {name: each.tab_title or each.title for name, each in REPORTS.items() if each.tab == name}
# The keys are the names of pages.
_UNDER_A_TAB = {name: each.tab for name, each in REPORTS.items()} | {
    "item": "triage",
    "slack-preview": "meeting",
}


class MenuItem(NamedTuple):
    text: str
    url: str
    is_current: bool = False
    is_nested: bool = False


@dataclass(frozen=True)
class Menus:
    scope: Scope
    links: Links
    now: datetime
    page: str | None  # the name of the one that is shown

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
        if self.page not in [each.name for each in pages] or len(pages) < 2:
            return []
        asked, running = self.scope.query.release, self.scope.releases.running
        is_ahead = asked and running and asked > running
        return [
            MenuItem(
                each.label or each.title,
                self.links.keeping(kept, each.name),
                each.name == self.page,
            )
            for each in pages
            # A page hands on what it does not use itself, for the tab after it.
            for release in [["release"] if is_ahead or not each.looks_ahead else []]
            for kept in [
                [*release, "as_of", "repo", *(x for x in ("q", "meeting") if x in each.options)]
            ]
        ]

    @cached_property
    def meetings(self) -> list[MenuItem]:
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

    @property
    def sigs(self) -> list[MenuItem]:
        """List the SIGs, each with its subprojects."""
        known, scope = known_sigs(), self.scope
        names = dict.fromkeys([*settings.SIGTRACK.sigs, ALL_SIGS, *sorted(known)])
        page = self._menu_route
        kept = ("as_of",) if scope.subproject else ("release", "as_of", *self._sort)
        items = [MenuItem("Compare SIGs", self.links.to("overview"))]
        subprojects = self._subprojects
        # The shown SIG's subprojects would be out of sight, far down the list.
        for name in dict.fromkeys([*subprojects.keys() & [scope.sig.name], *names]):
            sig, is_shown = known.get(name) or unlisted_sig(name), name == scope.sig.name
            url = self.links.keeping(kept, page, sig=name, repo=None)
            items.append(MenuItem(sig.full_title, url, is_shown and not scope.subproject))
            items += (self._subproject(repo, name) for repo in subprojects.get(name, ()))
        return items

    @property
    def _subprojects(self) -> dict[str, list[str]]:
        """Return each SIG's subprojects that have been read. One with no SIG is under all."""
        scope, found = self.scope, defaultdict(list)
        read = {*held(), *git.held()} - visibility.hidden() | {scope.subproject or ""}
        for repo in sorted(read.difference(settings.SIGTRACK.kubernetes.repos, [""])):
            shown = [scope.sig.name] if repo == scope.subproject else []
            for sig in {*shown, *(scope.triage.owning_sigs.get(repo) or [ALL_SIGS])}:
                found[sig].append(repo)
        return found

    def _subproject(self, repo: str, sig: str) -> MenuItem:
        project = settings.SIGTRACK.project_of(repo)
        url = self.links.keeping(["as_of"], self._page_of(project), sig=sig, repo=repo)
        is_shown = (sig, repo) == (self.scope.sig.name, self.scope.subproject)
        return MenuItem(project.name, url, is_shown, is_nested=True)

    def _page_of(self, project: Project) -> str:
        """Return this page if the project has it, or else the nearest that it has."""
        pages = (self._menu_route, self._route, next(iter(_TABS)))
        return next(
            x for x in pages if x in REPORTS and REPORTS[x].template and self._offers(x, project)
        )

    @cached_property
    def repos(self) -> list[MenuItem]:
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
    def releases(self) -> list[MenuItem]:
        page, kept, shown = (
            self._menu_route,
            ("as_of", *self._project, *self._sort),
            self.scope.release,
        )
        if published() and page not in BY_RELEASE:
            page = "keps" if self._offers("keps") else "burndown"
        return [
            MenuItem(
                str(release), self.links.keeping(kept, page, release=release), release == shown
            )
            for release in sorted(filter(None, {*self.scope.releases.published, shown}))[::-1]
        ]

    @property
    def freezes(self) -> list[MenuItem]:
        freezes = (Phase.ENHANCEMENTS_FREEZE.label, Phase.CODE_FREEZE.label)
        return [link for link in self.moments if link.text in freezes]

    @cached_property
    def moments(self) -> list[MenuItem]:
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
    def _route(self) -> str | None:
        return _UNDER_A_TAB.get(self.page or "")

    @property
    def _menu_route(self) -> str:
        """Return the page that the SIG and release menus lead to: this one, if every SIG has it."""
        if self.page in PAGES and PAGES[self.page].parts == ["sig"]:
            return self.page
        return self._route if self._route in _TABS else next(iter(_TABS))

    @property
    def _project(self) -> list[str]:
        """Return the parameters that name the project and its meeting, outside Kubernetes."""
        return ["repo", "meeting"] if self.scope.subproject else []

    @property
    def _sort(self) -> list[str]:
        """Return the sort's parameter if the menus lead to this page, where its column is."""
        return ["sort"] if self._menu_route == self.page else []
