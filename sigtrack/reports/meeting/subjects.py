"""What a topic links to, and how that stands."""

from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings

from sigtrack.domain.errors import InputError
from sigtrack.domain.items import Ref, State
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.meeting.links import MOST_LINKS, Target, bare_number, bare_numbers_in
from sigtrack.domain.wording import spelled
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.keps.rows import kep_row
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import UNKNOWN, item_name
from sigtrack.reports.triage.rows import rows_of
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps import keps
from sigtrack.store.repos import held


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    url: str
    kep: int | None = None  # these three are set only if sigtrack has a page for it
    repo: str | None = None
    number: int | None = None
    title: str | None = None
    state: str | None = None  # a KEP's status, or an item's lane or state. An address has none.
    detail: str | None = None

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


def with_repositories(links: str, text: str, scope: Scope) -> str:
    """The links, with each #104 written out, and with those of the text that the SIG has."""

    def written_out(link: str) -> str:
        if (number := bare_number(link)) is None:
            return link
        found = _numbered(number, scope) or [Ref(settings.SIGTRACK.roles.code, number)]
        if found[1:]:
            raise InputError(f"{link} could be {' or '.join(map(str, found))}. Write which.")
        return str(found[0])

    typed = list(map(written_out, links.split()[: MOST_LINKS + 1]))
    named = (_numbered(number, scope) for number in bare_numbers_in(text)[:MOST_LINKS])
    more = [str(found[0]) for found in named if len(found) == 1 and str(found[0]) not in typed]
    return " ".join([*typed, *list(dict.fromkeys(more))[: max(MOST_LINKS - len(typed), 0)]])


def _numbered(number: int, scope: Scope) -> list[Ref]:
    """Of the items with this number, the SIG's own, and of those any that are open."""
    refs = [
        Ref(repo, number) for repo in sorted(held()) if scope.all_repos_selection.includes(repo)
    ]
    items = list(items_as_of(refs, scope.as_of).values())
    ours = [item for item in items if scope.covers(list(scope.sigs_of(item)))] or items
    return sorted(item.ref for item in [x for x in ours if x.snapshot.state is State.OPEN] or ours)


def subjects(targets: Collection[Target], scope: Scope) -> dict[Target, Subject]:
    known = _keps(keps.keps(set(filter(None, map(kep_number, targets))), scope.as_of), scope)
    items = items_as_of({x for x in targets if isinstance(x, Ref)}, scope.as_of)
    rows = {row.ref: row for row in rows_of(list(items.values()), scope)}

    def subject(target: Target) -> Subject:
        if isinstance(target, str):
            return Subject(urlsplit(target).hostname or "link", target)
        if found := known.get(kep_number(target) or 0):
            return found
        if isinstance(target, int):
            return Subject(f"KEP-{target}", _kep_url(target), state=UNKNOWN)
        name, row = item_name(*target), rows.get(target)
        if row is None:
            return Subject(name, target.url, state=UNKNOWN)
        state = row.lane or row.state
        return Subject(name, row.url, None, row.repo, row.number, row.title, state, row.reason)

    return {target: subject(target) for target in targets}


def _keps(found: Collection[Kep], scope: Scope) -> dict[int, Subject]:
    """As its own page does: in the release under way, or else in its latest."""
    tries = sorted(attempts_of(found, scope), key=lambda x: (x.release == scope.release, x.release))
    shown = {each.kep.number: each for each in tries}
    facts = gather_facts(list(shown.values()), scope)
    rows = {row.number: row for row in (kep_row(each, None) for each in facts)}

    def subject(kep: Kep) -> Subject:
        row, file = rows.get(kep.number), kep.latest_metadata
        state: str = row.status if row else (file and file.status) or UNKNOWN
        aim = f"{spelled(row.stage or 'stage unknown')} in {row.release}" if row else None
        return Subject(
            name=f"KEP-{kep.number}",
            url=_kep_url(kep.number),
            kep=kep.number,
            title=kep.title,
            state=state,
            detail=f"{aim}. {row.explanation}" if row else "It has aimed at no release.",
        )

    return {kep.number: subject(kep) for kep in found}


def _kep_url(number: int) -> str:
    return Ref(settings.SIGTRACK.enhancements_repo, number).url
