"""The board: the KEPs of a release, and how ready each is."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings

from sigtrack.domain.keps.checklist.readiness import next_gate
from sigtrack.domain.keps.disagreements import sigs_involved
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import repos_read
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.keps.rows import KEP_COLUMNS, KepRow, gates_of, kep_row, riskiest_first
from sigtrack.reports.keps.signals import proven_signals
from sigtrack.reports.keps.unlinked import UNLINKED_COLUMNS, UnlinkedFeature, unlinked_features
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Table,
)


@dataclass(frozen=True, kw_only=True)
class KepsReport(Report):
    sig: str
    sig_title: str
    release: Release | None
    deadline: Phase | None
    deadlines: tuple[Phase, ...]  # those of each row's `checklists`
    from_git_alone: bool  # no tracking issue or pull request has been fetched
    keps: tuple[KepRow, ...]  # riskiest first
    participating: tuple[KepRow, ...]  # another SIG's, in which this one has a part
    features_without_kep: tuple[UnlinkedFeature, ...]

    def tables(self) -> list[Table[Any]]:
        return [
            Table("keps", "KEPs", KEP_COLUMNS, self.keps, unknown=not self.keps),
            Table("others", "Other SIGs’ KEPs", KEP_COLUMNS, self.participating, not self.release),
            Table(
                "without-kep",
                "Feature pull requests with no KEP",
                UNLINKED_COLUMNS,
                self.features_without_kep,
                unknown=self.from_git_alone or not self.keps,
            ),
        ]


def keps_report(scope: Scope) -> KepsReport:
    as_of, schedule = scope.as_of, scope.schedule
    involved = [
        attempt
        for attempt in release_work(scope).attempts
        if scope.covers([*attempt.owners(as_of), *sigs_involved(attempt, as_of)])
    ]
    found = gather_facts(involved, scope)
    owned: list[KepRow] = []
    joined: list[KepRow] = []
    for facts, signals in zip(found, proven_signals(found, as_of), strict=True):
        row = kep_row(facts, scope.deadline, signals)
        if _is_wanted(row, scope):
            (owned if scope.covers(facts.attempt.owners(as_of)) else joined).append(row)
    is_over = schedule is None or schedule.has_passed(Phase.RELEASE, as_of)
    return KepsReport(
        as_of=as_of,
        sig=scope.sig.name,
        sig_title=scope.sig.full_title,
        release=scope.release,
        deadline=scope.deadline or (next_gate(schedule, as_of) if schedule else None),
        deadlines=tuple(gates_of(schedule)) if schedule else (),
        from_git_alone=settings.SIGTRACK.enhancements_repo not in repos_read(),
        keps=tuple(sorted(owned, key=riskiest_first)),
        participating=tuple(sorted(joined, key=riskiest_first)),
        features_without_kep=() if is_over else unlinked_features(scope, involved),
    )


def _is_wanted(row: KepRow, scope: Scope) -> bool:
    return (
        scope.stage in (None, row.stage)
        and scope.status in (None, row.status)
        and (scope.person is None or scope.person.lower() in row.people)
    )
