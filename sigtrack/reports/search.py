"""Find the KEPs, items, people, SIGs and subprojects that a search may mean."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import chain
from operator import attrgetter

from django.conf import settings

from sigtrack.domain.entries import ActionItem, Wrangler
from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import LOGIN
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.metadata import KepMetadata
from sigtrack.domain.project import Project
from sigtrack.domain.reviews.owners import is_unknown_alias
from sigtrack.domain.search import Closeness, SearchQuery, parse_query, plain_query
from sigtrack.domain.sigs import ALL_SIGS, match_sig, unlisted_sig
from sigtrack.reports.base import Report
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Link, Table, kep_link
from sigtrack.reports.triage.rows import matching
from sigtrack.store import entries, repos
from sigtrack.store.cache import Version, cached
from sigtrack.store.files.owners import owners
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.items import search, visibility
from sigtrack.store.items.by_ref import Headline, headlines, items_as_of
from sigtrack.store.keps import keps
from sigtrack.store.subprojects import git
from sigtrack.store.subprojects import keps as own_keps

MOST_FOUND = 1000
_MOST_FILTERED = 10_000
_BATCH = 200
_IN_A_TURN = 4


class HitKind(StrEnum):
    SIG = "sig"
    SUBPROJECT = "subproject"
    PERSON = "person"
    KEP = "kep"
    ITEM = "item"


@dataclass(frozen=True)
class Hit:
    kind: HitKind
    key: str | int | Ref
    title: str
    about: str = ""
    is_exact: bool = False  # it was asked for by its number or its name
    closeness: Closeness = Closeness.ELSEWHERE
    repo: str | None = None  # set for a subproject, whose key is its SIG, and for its KEPs

    @property
    def identity(self) -> tuple[object, ...]:
        return self.kind, self.key, self.repo, self.kind is HitKind.SUBPROJECT and self.title


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    filter_notes: tuple[str, ...] = ()
    mistake: str | None = None

    @property
    def only_meaning(self) -> Hit | None:
        """Return the hit to go straight to, unless there is a choice or something to say."""
        named = [hit for hit in self.hits if hit.is_exact]
        titled = [hit for hit in self.hits if hit.closeness is Closeness.SAME and not hit.is_exact]
        meant = named + titled if named else self.hits
        return meant[0] if len(meant) == 1 and not (self.filter_notes or self.mistake) else None


@dataclass(frozen=True, slots=True)
class ResultRow:
    kind: HitKind
    name: str  # a SIG's or a login; or else like KEP-12, or owner/name#12
    repo: str | None
    number: int | None
    title: str
    about: str
    url: str | None  # on GitHub


_COLUMNS: tuple[Column[ResultRow], ...] = (
    Column("What", lambda row: Link(row.name, row.url)),
    Column("Title", lambda row: row.title),
    Column("About", lambda row: row.about or row.kind),
)


@dataclass(frozen=True, kw_only=True)
class SearchReport(Report):
    q: str
    are_items_read: bool  # or else no results does not mean that there are none
    results: tuple[ResultRow, ...]  # best first

    def tables(self) -> list[Table[ResultRow]]:
        return [Table("results", "Results", _COLUMNS, self.results, not self.are_items_read)]


def search_report(scope: Scope) -> SearchReport:
    if not (text := scope.query.words):
        raise InputError("A search needs words, as in --q WORDS or ?q=WORDS.")
    found = find(text, scope)
    mistake = (
        [f"The filter is not applied. {found.mistake.splitlines()[0]}"] if found.mistake else []
    )
    return SearchReport(
        as_of=scope.as_of,
        git_gaps=(),
        filter_notes=(*mistake, *found.filter_notes),
        q=text,
        are_items_read=bool(repos.held()),
        results=tuple(map(_result_row, found.hits)),
    )


def _result_row(hit: Hit) -> ResultRow:
    if isinstance(key := hit.key, Ref):
        return ResultRow(hit.kind, str(key), key.repo, key.number, hit.title, hit.about, key.url)
    if isinstance(key, int):
        url = kep_link(key, hit.repo).url
        return ResultRow(hit.kind, f"KEP-{key}", hit.repo, key, hit.title, hit.about, url)
    return ResultRow(hit.kind, key, hit.repo, None, hit.title, hit.about, None)


def find(text: str, scope: Scope, most: int = MOST_FOUND) -> Found:
    """Find the best hits. With a smaller `most`, they are the first of the same list."""
    literal, mistake = plain_query(text), None
    try:
        query = parse_query(text)
    except InputError as error:
        query, mistake = literal, str(error)
    if mistake or query.filter:
        # A title may look like a filter, as "Run with -race" does.
        same = headlines(search.with_words(literal.text, scope.as_of, _BATCH), scope.as_of)
        if any(literal.is_title(item.title) for item in same.values()):
            query, mistake = literal, None
    items, notes = _items(query, scope, most)
    # The filter's words are about pull requests and issues.
    others = [] if query.filter or not query.words else list(_others(query, scope))
    listed = [_item(item, query, scope.project) for item in items]
    if not query.filter.order:
        # Only the first batch is mixed with the others, or the start would depend on `most`.
        listed[:_BATCH] = _ranked([*others, *listed[:_BATCH]], query)
    # A KEP may match by its file and by its issue. It gets the better place, and the file's facts.
    fuller = {hit.identity: hit for hit in others}
    hits = {hit.identity: fuller.get(hit.identity, hit) for hit in listed}
    return Found(list(hits.values())[:most], notes, mistake)


def _ranked(hits: Iterable[Hit], query: SearchQuery) -> list[Hit]:
    """Among equals the kinds take turns, so that many of one do not bury another."""
    seen = Counter[tuple[HitKind, Closeness]]()

    def rank(hit: Hit) -> tuple[bool, bool, Closeness, int, int]:
        turn = seen[hit.kind, hit.closeness] // _IN_A_TURN
        seen[hit.kind, hit.closeness] += 1
        kind = list(HitKind).index(hit.kind)
        return not hit.is_exact, not query.is_title(hit.title), hit.closeness, turn, kind

    return sorted(hits, key=rank)


def _items(query: SearchQuery, scope: Scope, most: int) -> tuple[list[Headline], tuple[str, ...]]:
    """Return the items that match, and what must be said of the search."""
    wanted, as_of, scope = query.filter, scope.as_of, scope.but(filter=query.filter)
    enough = MOST_FOUND if wanted.order else max(most, _BATCH)
    limit = _MOST_FILTERED if wanted else enough
    if query.number is None:
        refs = search.with_words(query.text, as_of, limit + 1, wanted, 0 if wanted else most)
    else:
        refs = [
            x
            for x in search.with_number(query.number, as_of)
            if _is_meant(query, x.repo, scope.project)
        ]
    if not (wanted or wanted.order):
        if query.number is None:  # they come best first, but tracking issues are ranked apart
            tracker = scope.project.roles.enhancements
            refs = [x for n, x in enumerate(refs[:limit]) if n < most or x.repo == tracker]
        known = headlines(refs[:limit], as_of)
        listed = (known[ref] for ref in refs if ref in known)
        return [x for x in listed if not (query.only_keps and x.is_pull)], wanted.notes((), as_of)
    found: list[ItemAsOf] = []
    for start in range(0, min(len(refs), limit), _BATCH):
        if len(found) <= enough:
            held = items_as_of(batch := refs[start : start + _BATCH], as_of)
            found += matching((held[ref] for ref in batch if ref in held), scope)
    found = [item for item in found if not (query.only_keps and item.is_pull)]
    notes = wanted.notes((), as_of)
    if wanted and len(refs) > limit and len(found) < enough:
        notes += (f"Only the best {limit:,} items were tried against the filter. Add a word.",)
    if wanted.order:
        found.sort(key=attrgetter(wanted.order.field), reverse=wanted.order.is_descending)
    return [Headline(x.ref, x.is_pull, x.snapshot.state, x.snapshot.title) for x in found], notes


def _others(query: SearchQuery, scope: Scope) -> Iterator[Hit]:
    if query.number is not None:
        if _is_meant(query, scope.project.roles.enhancements, scope.project):
            for kep in keps.keps([query.number], scope.as_of)[:1]:
                yield replace(_kep(query.number, kep.title, kep.metadata), is_exact=True)
        # An item's address means that item, though its number may be a KEP's too.
        for repo in own_keps.keeping() if query.only_keps or not query.repo else ():
            project = settings.SIGTRACK.project_of(repo)
            for kep in own_keps.keps(project, scope.as_of, [query.number])[:1]:
                yield replace(_kep(kep.number, kep.title, kep.metadata, repo), is_exact=True)
        return
    yield from _sigs(query)
    yield from _subprojects(query)
    yield from _people(query, scope.as_of)
    for number, file in sorted(keps.called(query.words, scope.as_of), key=lambda file: -file[0]):
        yield replace(_kep(number, file.title, file), closeness=query.closeness(*file.names))
    for repo in own_keps.keeping():
        for number, file in own_keps.called(repo, query.words, scope.as_of)[::-1]:
            hit = _kep(number, file.title or f"KEP {number}", file, repo)
            yield replace(hit, closeness=query.closeness(*file.names))


def is_seen(login: str, as_of: datetime) -> bool:
    """Tell whether anything names the login. If nothing does, the login is probably mistyped."""
    key = login.lower()
    named = (*search.logins(key, as_of, 1), *_in_files(key, as_of))
    return key in map(str.lower, named) or bool(keps.mentioning(login))


def _in_files(start: str, as_of: datetime) -> list[str]:
    """Return those whom a KEP, sigs.yaml or OWNERS names, and whose login begins with `start`."""
    leads = (login for sig in known_sigs().values() for login in sig.leads)
    owning = (x.serving | x.emeritus | x.expand(x.aliases) for x in map(owners, repos.held()))
    named = chain(keps.people(start, as_of), leads, *owning)
    return [login for login in named if login.lower().startswith(start)]


def _is_meant(query: SearchQuery, repo: str, project: Project) -> bool:
    if query.only_keps:
        return repo == project.roles.enhancements
    return not query.repo or project.roles.expand(query.repo) in (repo, repo.partition("/")[2])


def _sigs(query: SearchQuery) -> Iterator[Hit]:
    known = {name: unlisted_sig(name) for name in settings.SIGTRACK.sigs} | known_sigs()
    named = match_sig("-".join(query.words))
    for name, sig in known.items():
        if name == named or query.matches(f"{sig.full_title} {name}"):
            how = query.closeness(sig.full_title, name)
            yield Hit(HitKind.SIG, name, sig.full_title, "", name == named, how)


def _subprojects(query: SearchQuery) -> Iterator[Hit]:
    """Yield a hit for each repository, or for the SIG alone where a subproject owns none whole."""
    hidden, known, has_owner = visibility.hidden(), known_sigs(), "/" in query.text
    hits = []
    for sig, name, repo in (*_listed_subprojects(), *_unlisted_subprojects()):
        if query.words[0] in f"{name} {repo}".lower() and repo not in hidden:
            names = [name, repo if has_owner else repo.partition("/")[2]]
            if query.matches(" ".join(names)):
                owner = (known.get(sig) or unlisted_sig(sig)).full_title
                about, how = " · ".join(filter(None, [owner, repo])), query.closeness(*names)
                hits.append(
                    Hit(HitKind.SUBPROJECT, sig, name, about, closeness=how, repo=repo or None)
                )
    meant = None if any(hit.is_exact for hit in _sigs(query)) else _named(hits, query)
    return (replace(hit, is_exact=hit is meant) for hit in hits)


def _named(hits: Sequence[Hit], query: SearchQuery) -> Hit | None:
    """Return the hit on the one repository that has this name, or whose subproject has."""
    asked = "-".join(query.text.lower().split())
    found = [x for x in hits if x.repo and asked in (x.repo, x.repo.partition("/")[2])]
    found = found or [x for x in hits if x.repo and x.title.lower() == asked]
    if len({hit.repo for hit in found}) != 1:
        return None
    return min(found, key=lambda hit: hit.key != repos.home_of(hit.repo or ""))


@cached(Version.GIT)
def _listed_subprojects() -> tuple[tuple[str, str, str], ...]:
    """Return each one's SIG, its name and a repository."""
    listed = [
        (sig.name, each.name, repo)
        for sig in known_sigs().values()
        for each in sig.subprojects
        for repo in each.repos or ("",)
    ]
    taken = {(sig, repo) for sig, _, repo in listed}
    listed += (
        (sig, repo.partition("/")[2], repo)
        for repo, its_sigs in repos.owning_sigs().items()
        for sig in its_sigs
        if (sig, repo) not in taken
    )
    return tuple(listed)


def _unlisted_subprojects() -> list[tuple[str, str, str]]:
    """Return those that no SIG has, but whose items or git have been read."""
    listed = (repo for *_, repo in _listed_subprojects())
    read = {*repos.held(), *git.held()}.difference(listed, settings.SIGTRACK.kubernetes.repos)
    return [(ALL_SIGS, repo.partition("/")[2], repo) for repo in sorted(read)]


def _people(query: SearchQuery, as_of: datetime) -> Iterator[Hit]:
    if len(query.words) > 1:
        return
    [part] = query.words
    named = (x for x in _in_files(part, as_of) if not is_unknown_alias(x))
    entered = (
        *(entry.content.login for entry in entries.in_force(as_of, Wrangler)),
        *(entry.content.owner for entry in entries.in_force(as_of, ActionItem)),
    )
    logins = [
        *(x for x in entered if x.lower().startswith(part)),
        *named,
        *search.logins(part, as_of, MOST_FOUND),
    ]
    for lower, login in sorted({x.lower(): x for x in logins if LOGIN.fullmatch(x)}.items()):
        yield Hit(HitKind.PERSON, login, login, "", lower == part, Closeness.STARTS_OF_WORDS)


def _kep(number: int, title: str, file: KepMetadata | None, repo: str | None = None) -> Hit:
    facts = (repo or file.owning_sig, file.stage, file.latest_milestone) if file else (repo,)
    return Hit(HitKind.KEP, number, title, " · ".join(map(str, filter(None, facts))), repo=repo)


def _item(item: Headline, query: SearchQuery, project: Project) -> Hit:
    title, is_exact = item.title, query.number is not None
    how = Closeness.ELSEWHERE if is_exact else query.closeness(title)
    if item.ref.repo == project.roles.enhancements and not item.is_pull:
        return Hit(HitKind.KEP, item.ref.number, title, "tracking issue", is_exact, how)
    about = f"{item.state} {'pull request' if item.is_pull else 'issue'}"
    return Hit(HitKind.ITEM, item.ref, title, about, is_exact, how)
