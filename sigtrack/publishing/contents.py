"""Decide which pages a published site holds, and give each a file.

A server answers any mix of options. Files are finite, so an option is kept, dropped where the page
says the same without it, or else the link leads nowhere.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from urllib.parse import quote

from django.conf import settings

from sigtrack.addresses import PAGES
from sigtrack.catalog import BY_RELEASE, REPORTS
from sigtrack.domain.burndown.series import Series
from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import LOGIN
from sigtrack.domain.items import Ref
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import format_instant
from sigtrack.exports.formats import FORMATS
from sigtrack.reports.query import Query
from sigtrack.reports.reviews.person import FOLDED
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.store.files.sigs import followed
from sigtrack.store.items import by_sig, people, visibility
from sigtrack.store.items.selection import Selection
from sigtrack.store.keps import keps
from sigtrack.store.repos import held, home_of
from sigtrack.store.subprojects import git
from sigtrack.store.subprojects import keps as own_keps

PAST_RELEASES = 3
PAST_MEETINGS = 8
_LONGEST_NAME = 200  # of a folder, within every file system's limit

_PLAIN = ("home", "overview", "help", "status", "plotly-js")
_OF_A_MEETING = ("meeting", "notes", "triage", "weekly", "queues", "stored-report")
_OF_A_REPOSITORY = ("meeting", "triage", "weekly", "queues", "reviewers", "api-review", "burndown")
_HANDED_ON = ("sort", "then", "stored", "deadline")  # the page holds the same without these
# A page has one of these at most, and then shows its lists whole.
_NARROWING = ("list", "status", "failure")
_CHOICES = {  # each with the pages that take it
    "year": ("annual",),
    "day": ("notes",),
    "all_meetings": ("notes",),
    "series": ("burndown",),
    "compare": ("burndown",),
    "present": ("meeting",),
    "slide": ("meeting",),
    "page": ("meeting", "notes"),
}
_IN_A_PATH = ("repo", "meeting", "release", "as_of", "folder", *_CHOICES, *_NARROWING)

Options = dict[str, str]


@dataclass(frozen=True)
class Place:
    """A place is a page with the options that tell it from every other."""

    page: str
    options: Mapping[str, str]  # with the parts of its route

    @cached_property
    def path(self) -> str:
        """Return its address below the site's. That of an HTML page is a folder."""
        route, options = PAGES[self.page], self.options
        folder, _, name = route.pattern.format(
            *(_safe(options[x]) for x in route.parts)
        ).rpartition("/")
        more = "".join(
            f"{key}/{'/'.join(map(_safe, options[key].split('/', key == 'repo')))}/"
            for key in _IN_A_PATH
            if key in options
        )
        if chosen := FORMATS.get(options.get("format", "")):
            name = f"{name or 'report'}.{chosen.extension}"
        return f"{folder}/{more}{name}"[1:]

    @property
    def shows_whole(self) -> bool:
        """Tell whether its lists have no pages of their own, and so must not be cut short."""
        return self.page == "person" or any(x in self.options for x in ("as_of", *_NARROWING))


def item_of(parts: Mapping[str, object]) -> Ref:
    return Ref(f"{parts['owner']}/{parts['name']}", int(str(parts["number"])))


def _safe(text: str) -> str:
    """Return a name that needs no escaping in a link. Pages would drop one with a leading dot."""
    name = quote(text.replace(":", ""), safe="").replace("%", "~")
    return f"~2E{name[1:]}" if name.startswith(".") else name


@dataclass(frozen=True)
class Contents:
    now: datetime
    _scopes: dict[tuple[str | None, ...], Scope | None] = field(default_factory=dict)
    _releases: dict[str | None, list[str]] = field(default_factory=dict)
    _namesakes: dict[tuple[str | None, str], bool] = field(default_factory=dict)

    def place(self, page: str, asked: Mapping[str, object], here: Place | None) -> Place | None:
        """Return where a link leads from a page, or from a message if `here` is None."""
        options = {
            key: str(value)
            for key, value in asked.items()
            if value not in (None, "") and key not in _HANDED_ON
            if key not in _CHOICES or asked.get("name", page) in _CHOICES[key]
        }
        # A past agenda leads on to today's KEPs and people, but no figure of it opens today's list.
        is_carried = here and options.get("as_of") == here.options.get("as_of")
        if not here or (is_carried and (page == "notes" or "sig" not in options)):
            options.pop("as_of", None)
        kept = self._kept(page, options)
        if kept is None or not kept.keys() <= {*PAGES[page].parts, *_IN_A_PATH, "format"}:
            return None
        place = Place(page, kept)
        return place if max(map(len, place.path.split("/"))) <= _LONGEST_NAME else None

    def _kept(self, page: str, options: Options) -> Options | None:
        parts = {key: options[key] for key in PAGES[page].parts}
        if "sig" in parts:
            return self._of_a_sig(options.get("name", page), options)
        if "as_of" in options or "q" in options:
            return None
        if page in ("person", "person-feed"):
            return self._of_a_person(parts["login"], options.get("list"))
        if page == "kep":
            return self._of_a_kep(options)
        if page == "item":
            return parts if item_of(parts) in self._open_items else None
        return parts if page in _PLAIN else None

    def _of_a_sig(self, name: str, options: Options) -> Options | None:
        """`name` is that of the page, or of the report that is exported."""
        sig, repo, meeting = options["sig"], options.pop("repo", None), options.pop("meeting", None)
        is_own = bool(repo and settings.SIGTRACK.project_of(repo).is_subproject)
        kind = REPORTS.get(name)
        if (is_own and kind and not kind.for_subprojects) or not (
            is_own or name in _OF_A_REPOSITORY
        ):
            repo = None
        scope = self._scope(sig, repo, meeting if name in _OF_A_MEETING else None)
        if scope is None or name in ("slack-preview", "status", "person", "kep"):
            return None
        if repo := scope.query.repo:
            options["repo"] = repo
        usual = self._scope(sig, repo, None)
        if name in _OF_A_MEETING and (not usual or usual.meeting.key != scope.meeting.key):
            options["meeting"] = str(meeting)
        if (release := options.pop("release", None)) and (name in BY_RELEASE or "list" in options):
            if release not in self._recent(scope.subproject):
                return None
            running = scope.releases.running
            if release != str(running + 1 if running and kind and kind.looks_ahead else running):
                options["release"] = release
        return options if self._is_offered(name, options, scope) else None

    def _is_offered(self, name: str, options: Options, scope: Scope) -> bool:
        if "as_of" in options:
            is_whole = options.keys().isdisjoint((*_NARROWING, *_CHOICES, "format"))
            is_narrowed = scope.query.repo and not scope.subproject
            return (
                name == "meeting"
                and is_whole
                and not is_narrowed
                and options["as_of"] in _past_meetings(scope)
            )
        if options.get("format", "csv") != "csv" and options.keys() & _NARROWING:
            return False  # the whole report has it in every format
        if "year" in options and not 0 <= self.now.year - int(options["year"]) <= 2:
            return False
        if "list" in options or options.get("series") == Series.PRS:
            options.pop("series", None)
        if "list" in options:
            options.pop("compare", None)
        # Or each meeting's notes would repeat every page of the edits.
        is_repeated = "day" in options and ("page" in options or "all_meetings" in options)
        return not is_repeated and len(options.keys() & _NARROWING) <= 1

    def _of_a_person(self, login: str, only: str | None) -> Options | None:
        if not LOGIN.fullmatch(login) or only not in (None, *FOLDED):
            return None
        spelt = self._logins.setdefault(login.lower(), login)
        return {"login": spelt, "list": only} if only else {"login": spelt}

    def _of_a_kep(self, options: Options) -> Options | None:
        repo, number = options.get("repo"), options["number"]
        if repo and not settings.SIGTRACK.project_of(repo).is_subproject:
            repo = None
        if repo and repo not in self._repos:
            return None
        kept = {"number": number} | ({"repo": repo} if repo else {})
        running = self._project(repo).releases.running
        if (release := options.get("release")) in self._recent(repo) and release != str(running):
            kept["release"] = str(release)
        if "folder" in options and self._has_namesake(repo, number):
            kept["folder"] = options["folder"]
        return kept

    def first_pages(self) -> Iterator[tuple[str, Mapping[str, object]]]:
        """Yield what search must find, though no other page may lead to it."""
        for login in list(self._logins.values()):
            yield "person", {"login": login}
        for ref in sorted(self._open_items):
            owner, _, name = ref.repo.partition("/")
            yield "item", {"owner": owner, "name": name, "number": ref.number}
        for number in sorted(set[int]().union(*map(keps.numbers_of, self._sigs))):
            yield "kep", {"number": number}
        for repo in self._repos.intersection(own_keps.keeping()):
            for kep in own_keps.keps(settings.SIGTRACK.project_of(repo), self.now):
                yield "kep", {"number": kep.number, "repo": repo}
        for sig in self._sigs:
            yield from (("calendar", {"sig": sig}), ("meeting", {"sig": sig}))
            for each in FORMATS:
                yield "api-report", {"sig": sig, "name": "weekly", "format": each}
        yield "home", {}

    @cached_property
    def _sigs(self) -> list[str]:
        return list(dict.fromkeys([*settings.SIGTRACK.sigs, *followed()]))

    @cached_property
    def _repos(self) -> set[str]:
        return {*held(), *git.held()} - visibility.hidden()

    @cached_property
    def _open_items(self) -> set[Ref]:
        return {item.ref for item in by_sig.open_items(Selection(ALL_SIGS), self.now)}

    @cached_property
    def _logins(self) -> dict[str, str]:
        """Return each login as GitHub spells it, so that a person has one page and one feed."""
        return {login.lower(): login for login in people.lately_involved(self.now)}

    def _scope(self, sig: str, repo: str | None, meeting: str | None) -> Scope | None:
        """Return the scope of a SIG that is followed, or of a subproject that has been read."""
        key = sig, repo, meeting
        if key not in self._scopes:
            self._scopes[key] = None
            with suppress(InputError):
                scope = resolve_scope(sig, {"repo": repo, "meeting": meeting}, self.now)
                repos, own = scope.selection.repos, scope.subproject
                is_read = not repos or not self._repos.isdisjoint(repos)
                if is_read and (sig in self._sigs or (own and sig == home_of(own))):
                    self._scopes[key] = scope
        return self._scopes[key]

    def _project(self, repo: str | None) -> Scope:
        return Scope.of(Query(ALL_SIGS, self.now, repo=repo))

    def _recent(self, repo: str | None) -> list[str]:
        """Return the release under way, the next, and the last few."""
        if repo not in self._releases:
            releases = self._project(repo).releases
            running, known = releases.running, sorted(releases.published)
            past = [x for x in known if not running or x < running][-PAST_RELEASES:]
            coming = (
                [x for x in (running, running + 1) if x in known or not repo] if running else []
            )
            self._releases[repo] = list(map(str, filter(None, [*past, running, *coming])))
        return self._releases[repo]

    def _has_namesake(self, repo: str | None, number: str) -> bool:
        if (repo, number) not in self._namesakes:
            project, numbers = self._project(repo).project, [int(number)]
            found = (
                own_keps.keps(project, self.now, numbers) if repo else keps.keps(numbers, self.now)
            )
            self._namesakes[repo, number] = len(found) > 1
        return self._namesakes[repo, number]


def _past_meetings(scope: Scope) -> Iterator[str]:
    """Yield when each of the last few began."""
    if calendar := scope.meeting.calendar:
        day = scope.meeting.day
        for _ in range(PAST_MEETINGS + 1):
            if (start := calendar.start_on(day)) < scope.as_of:
                yield format_instant(start)
            day = calendar.before(day)
