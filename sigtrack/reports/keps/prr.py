"""Report a release's production readiness reviews: who has which KEP, and what waits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sigtrack.domain.keps.checklist.readiness import has_left
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.outcomes import judge, may_be_out
from sigtrack.domain.keps.projects import ProjectBoard
from sigtrack.domain.releases import Release
from sigtrack.domain.triage.lanes import is_wip
from sigtrack.domain.wording import Labelled
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import NEEDED_EVERY_WEEK, is_from_git_alone, source_gaps
from sigtrack.reports.keps.attempts import attempts_of, numbers_in
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.keps.loads import LOAD_COLUMNS, RELEASES_COMPARED, Load, loads
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Link, Medium, Table, kep_link, known
from sigtrack.store.keps import documents, keps, projects

_APPROVERS_ALIAS = "prod-readiness-approvers"


class Review(Labelled):
    NOT_ASKED = "not_asked"
    WAITING = "waiting"
    GIVEN = "given"


@dataclass(frozen=True, slots=True)
class PrrRow:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    sig: str | None
    stage: Stage | None
    approver: str | None
    review: Review
    pull_request: int | None  # the pull request that asks for the review
    url: str | None
    asked_at: datetime | None
    is_wip: bool
    on_the_board: str | None  # what the release team's board says of it


def _of_the_pull(row: PrrRow) -> Link:
    return Link(f"#{row.pull_request}{' (WIP)' if row.is_wip else ''}", row.url)


_KEP_COLUMNS: tuple[Column[PrrRow], ...] = (
    Column("KEP", lambda row: kep_link(row.number)),
    Column("Title", lambda row: row.title),
    Column("SIG", lambda row: known(row.sig)),
    Column("Stage", lambda row: known(row.stage)),
)
_APPROVER: Column[PrrRow] = Column("Approver", lambda row: row.approver)
_BOARD: Column[PrrRow] = Column("On the board", lambda row: row.on_the_board, Medium.SPREADSHEET)
_WAITING_COLUMNS = (
    *_KEP_COLUMNS,
    _APPROVER,
    Column("In", _of_the_pull),
    Column[PrrRow]("Asked", lambda row: row.asked_at.date() if row.asked_at else None),
    _BOARD,
)


@dataclass(frozen=True, kw_only=True)
class PrrReport(Report):
    sig: str
    release: Release | None
    from_git_alone: bool  # if so, a review that an open pull request asks for is not seen
    keps: tuple[PrrRow, ...]
    approvers: tuple[Load, ...]
    free_approvers: tuple[Load, ...]  # the team's members who have no KEP

    def tables(self) -> list[Table[Any]]:
        def of(review: Review) -> list[PrrRow]:
            return [row for row in self.keps if row.review is review]

        is_unread, everyone = not self.keps, (*self.approvers, *self.free_approvers)
        waiting = sorted(of(Review.WAITING), key=lambda row: row.asked_at or self.as_of)
        return [
            Table("approvers", "Approvers’ load", LOAD_COLUMNS, everyone, is_unread),
            Table(
                "waiting",
                "Waiting for a review",
                _WAITING_COLUMNS,
                waiting,
                is_unread or self.from_git_alone,
            ),
            Table(
                "none", "With no approver", (*_KEP_COLUMNS, _BOARD), of(Review.NOT_ASKED), is_unread
            ),
            Table(
                "given", "Reviewed", (*_KEP_COLUMNS, _APPROVER, _BOARD), of(Review.GIVEN), is_unread
            ),
        ]


def prr_report(scope: Scope) -> PrrReport:
    as_of, release = scope.as_of, scope.release
    earlier = [r for r in scope.releases.published if release and r < release][-RELEASES_COMPARED:]
    staying = _staying([*earlier, release] if release else [], scope)

    def named(at: Release | None) -> list[tuple[str, int]]:
        of_it = (each for each in staying if each.attempt.release == at)
        return [(login, x.attempt.kep.number) for x in of_it if (login := x.prr_approver)]

    board = projects.board(projects.release_boards().get(release), as_of) if release else None
    rows = (_row(each, board) for each in staying if each.attempt.release == release)
    team = keps.alias(_APPROVERS_ALIAS, as_of) or ()
    carried = loads(named(release), {each: named(each) for each in earlier}, team)
    return PrrReport(
        as_of=as_of,
        git_gaps=source_gaps(NEEDED_EVERY_WEEK, as_of),
        sig=scope.sig.name,
        release=release,
        from_git_alone=is_from_git_alone(scope.project),
        keps=tuple(sorted(rows, key=lambda row: ((row.approver or "").lower(), row.number))),
        approvers=tuple(each for each in carried if each.keps),
        free_approvers=tuple(each for each in carried if not each.keps),
    )


def _staying(releases: Sequence[Release], scope: Scope) -> list[KepFacts]:
    """Return the SIG's KEPs of the releases, but for those that the board has as Dropped."""
    as_of = scope.as_of
    found = attempts_of(keps.keps(numbers_in(releases, scope), as_of), scope, releases)
    ours = [x for x in found if scope.covers(x.owners(as_of))]
    return [
        replace(each, merged=documents.merged_prr(each.attempt.kep, each.attempt.last_at(as_of)))
        for each in outcome_facts(ours, scope)
        if not (may_be_out(each) and has_left(each, judge(each)))
    ]


def _row(facts: KepFacts, board: ProjectBoard | None) -> PrrRow:
    attempt, pull = facts.attempt, facts.awaited_prr
    card = board.card_of(attempt.kep.numbers) if board else None
    asked = attempt.kep.proposals[pull.ref].prr if pull else None
    said = (card.prr_status, card.prr_assignee) if card else ()
    return PrrRow(
        number=attempt.kep.number,
        title=attempt.kep.title,
        folder=attempt.kep.own_folder,
        sig=next(iter(attempt.owners(facts.as_of)), None),
        stage=facts.stage,
        approver=facts.prr_approver,
        review=Review.WAITING if pull else Review.GIVEN if facts.prr_approver else Review.NOT_ASKED,
        pull_request=pull.ref.number if pull else None,
        url=pull.ref.url if pull else None,
        asked_at=asked.at if asked else None,
        is_wip=pull is not None and is_wip(pull.snapshot, facts.labels),
        on_the_board=", ".join(filter(None, said)) or None,
    )
