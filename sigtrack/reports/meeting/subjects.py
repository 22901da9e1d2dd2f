"""Look up what a topic links to, and how that stands."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from django.conf import settings

from sigtrack.domain.entries import Topic
from sigtrack.domain.errors import InputError
from sigtrack.domain.items import Ref, State
from sigtrack.domain.keps.citations import keps_in_title
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.meeting.topics import (
    MOST_LINKS,
    BareNumber,
    Target,
    parse_targets,
    split_links,
)
from sigtrack.domain.wording import spelled
from sigtrack.reports.base import Subproject
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.keps.rows import kep_row
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import UNKNOWN, item_name, kep_link
from sigtrack.reports.triage.rows import rows_of
from sigtrack.store import sources
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps import keps
from sigtrack.store.repos import held
from sigtrack.store.subprojects import keps as own_keps


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    url: str | None  # None while an item's repository is not known
    kep: int | None = None  # these three are set only if sigtrack has a page for it
    repo: str | None = None
    number: int | None = None
    title: str | None = None
    state: str | None = None  # a KEP's status, or an item's lane or state. An address has none.
    detail: str | None = None
    subproject: Subproject = None  # set if `number` is that of one of its KEPs

    @property
    def full_name(self) -> str:
        return " ".join(filter(None, (self.name, self.title)))

    @property
    def status(self) -> str | None:
        return ". ".join(filter(None, (self.state and spelled(self.state), self.detail))) or None


def kep_number(target: Target) -> int | None:
    """A tracking issue stands for its KEP."""
    if isinstance(target, Ref) and target.repo == settings.SIGTRACK.enhancements_repo:
        return target.number
    return target if isinstance(target, int) else None


def with_repositories(links: str, scope: Scope) -> str:
    """Write out each bare #104 that has been read. Raise InputError if it could be several."""
    written = []
    for link, target in zip(split_links(links), parse_targets(links), strict=True):
        is_bare = isinstance(target, BareNumber)
        found = _numbered(int(link[1:]), scope, scope.as_of) if is_bare else []
        if found[1:]:
            raise InputError(f"{link} could be {' or '.join(map(str, found))}. Write which.")
        written.append(str(found[0]) if found else link)
    return " ".join(written)


def targets_of(topic: Topic, written_at: datetime, scope: Scope) -> list[Target]:
    """Return a topic's links, with each bare #104 tied to its item if that has been read."""
    found: list[Target] = []
    for target in topic.targets:
        if isinstance(target, BareNumber):
            # As the items stood then, so that a later one with that number takes nothing over.
            refs = _numbered(target.number, scope, written_at)
            refs = refs or _numbered(target.number, scope, scope.as_of)
            if len(refs) == 1 or not target.is_in_passing:
                found.append(refs[0] if len(refs) == 1 else target)
        elif isinstance(target, int):
            found.append(_own_kep(target, topic, scope) or target)
        else:
            found.append(target)
    return list(dict.fromkeys(found))[:MOST_LINKS]


def _own_kep(number: int, topic: Topic, scope: Scope) -> Ref | None:
    """Return the issue of a subproject's KEP-104, in its own meeting or if Kubernetes has none."""
    if number not in keps_in_title(f"{topic.text} {topic.link}"):
        return None
    refs = [Ref(repo, number) for repo in _repositories(scope)]
    if own := scope.meeting.subproject:
        refs = [Ref(repo, number) for repo in own.homes]
    found = [ref for ref in refs if own_keps.is_kep(ref, scope.as_of)]
    is_meant = own or (len(found) == 1 and not keps.keps([number], scope.as_of))
    return found[0] if found and is_meant else None


def ask_for_unread(targets: Collection[Target], scope: Scope) -> None:
    """Have the next poll fetch the items that are not held, wherever each may be."""
    refs = {x for x in targets if isinstance(x, Ref)}
    bare = (x.number for x in targets if isinstance(x, BareNumber))
    refs |= {Ref(repo, number) for number in bare for repo in _repositories(scope)}
    for ref in refs - items_as_of(refs, scope.as_of).keys():
        sources.ask_for(ref)


def _repositories(scope: Scope) -> list[str]:
    """Return the repositories in which a bare #104 may be."""
    if own := scope.meeting.subproject:
        return sorted(held().intersection(own.homes))
    return [repo for repo in sorted(held()) if scope.all_repos_selection.includes(repo)]


def _numbered(number: int, scope: Scope, as_of: datetime) -> list[Ref]:
    """Return the items with this number: the SIG's own if it has any, and of those the open."""
    items = list(items_as_of([Ref(repo, number) for repo in _repositories(scope)], as_of).values())
    ours = [item for item in items if scope.covers(list(scope.triage.sigs_of(item)))] or items
    return sorted(item.ref for item in [x for x in ours if x.snapshot.state is State.OPEN] or ours)


def subjects(targets: Collection[Target], scope: Scope) -> dict[Target, Subject]:
    numbers = set(filter(None, map(kep_number, targets)))
    known = _keps(
        keps.keps(numbers, scope.as_of), scope.in_kubernetes(), labelled=bool(scope.subproject)
    )
    items = items_as_of({x for x in targets if isinstance(x, Ref)}, scope.as_of)
    rows = {row.ref: row for row in rows_of(list(items.values()), scope)}

    def subject(target: Target) -> Subject:
        if isinstance(target, str):
            return Subject(urlsplit(target).hostname or "link", target)
        if isinstance(target, BareNumber):
            found_in = " or ".join(map(str, _numbered(target.number, scope, scope.as_of)))
            detail = f"It could be {found_in}." if found_in else "It has not been read."
            return Subject(f"#{target.number}", None, state=UNKNOWN, detail=detail)
        if found := known.get(kep_number(target) or 0):
            return found
        if isinstance(target, int):
            return Subject(f"KEP-{target}", kep_link(target).url, state=UNKNOWN)
        if own_keps.is_kep(target, scope.as_of):
            its = (
                scope
                if target.repo == scope.subproject
                else scope.but(repo=target.repo, release=None)
            )
            own = own_keps.keps(its.project, scope.as_of, [target.number])
            return _keps(own, its, labelled=True)[target.number]
        name, row = item_name(*target), rows.get(target)
        if row is None:
            return Subject(name, target.url, state=UNKNOWN)
        state = row.lane or row.state
        return Subject(name, row.url, None, row.repo, row.number, row.title, state, row.reason)

    return {target: subject(target) for target in targets}


def _keps(found: Collection[Kep], scope: Scope, *, labelled: bool) -> dict[int, Subject]:
    """Describe each KEP as its own page does: in the release under way, or else in its latest."""
    if not found:
        return {}
    project = f"{scope.project.name if scope.subproject else 'Kubernetes'} " * labelled
    tries = sorted(attempts_of(found, scope), key=lambda x: (x.release == scope.release, x.release))
    shown = {each.kep.number: each for each in tries}
    facts = gather_facts(list(shown.values()), scope)
    rows = {row.number: row for row in (kep_row(each, None) for each in facts)}

    def subject(kep: Kep) -> Subject:
        row, file = rows.get(kep.number), kep.latest_metadata
        state: str = row.status if row else (file and file.status) or UNKNOWN
        aim = f"{spelled(row.stage or 'stage unknown')} in {row.release}" if row else None
        return Subject(
            name=f"{project}KEP-{kep.number}",
            url=kep.id.issue.url,
            kep=None if kep.subproject else kep.number,
            repo=kep.subproject,
            number=kep.number if kep.subproject else None,
            subproject=kep.subproject,
            title=kep.title,
            state=state,
            detail=f"{aim}. {row.explanation}" if row else "It has aimed at no release.",
        )

    return {kep.number: subject(kep) for kep in found}
