"""What a topic links to, and how that stands."""

from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.meeting.links import Target
from sigtrack.domain.schedule import Phase
from sigtrack.domain.wording import spelled
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.keps.rows import kep_row
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import UNKNOWN, item_name
from sigtrack.reports.triage.rows import rows_of
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps import keps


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
    def status(self) -> str | None:
        return ". ".join(filter(None, (self.state and spelled(self.state), self.detail))) or None


def kep_number(target: Target | None) -> int | None:
    """A tracking issue stands for its KEP."""
    if isinstance(target, Ref) and target.repo == settings.SIGTRACK.enhancements_repo:
        return target.number
    return target if isinstance(target, int) else None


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
    """By its status in the release under way, and otherwise by its kep.yaml."""
    aimed = [
        each
        for each in attempts_of(found, scope)
        if each.release == scope.release
        and not each.schedule.has_passed(Phase.RELEASE, scope.as_of)
    ]
    rows = {row.number: row for row in (kep_row(x, None) for x in gather_facts(aimed, scope))}

    def subject(kep: Kep) -> Subject:
        row, file = rows.get(kep.number), kep.latest_metadata
        state: str = row.status if row else (file and file.status) or UNKNOWN
        last = (
            file and file.latest_milestone and f"Its latest milestone is {file.latest_milestone}."
        )
        return Subject(
            name=f"KEP-{kep.number}",
            url=_kep_url(kep.number),
            kep=kep.number,
            title=kep.title,
            state=state,
            detail=row.explanation if row else last or None,
        )

    return {kep.number: subject(kep) for kep in found}


def _kep_url(number: int) -> str:
    return Ref(settings.SIGTRACK.enhancements_repo, number).url
