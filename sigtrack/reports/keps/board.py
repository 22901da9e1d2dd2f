"""The board lists the KEPs of a release, and how ready each is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.checklist.readiness import Status, next_gate, only_gate
from sigtrack.domain.keps.disagreements import sigs_involved
from sigtrack.domain.keps.projects import SOURCE_NAME, ProjectBoard
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.reports.base import Report, Subproject
from sigtrack.reports.coverage import (
    NEEDED_EVERY_WEEK,
    is_from_git_alone,
    release_gaps,
    source_gaps,
)
from sigtrack.reports.keps.attempts import is_ours, release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.keps.rows import (
    KEP_COLUMNS,
    KEP_COLUMNS_FROM_GIT,
    SUBPROJECT_KEP_COLUMNS,
    KepRow,
    gates_of,
    kep_row,
    riskiest_first,
)
from sigtrack.reports.keps.signals import proven_signals
from sigtrack.reports.keps.unlinked import UNLINKED_COLUMNS, UnlinkedFeature, unlinked_features
from sigtrack.reports.query import Query
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Table, kep_link
from sigtrack.store.keps import projects
from sigtrack.store.subprojects.keps import keeping


@dataclass(frozen=True, slots=True)
class BoardDisagreement:
    number: int
    title: str
    contact: str | None
    board_says: str
    we_find: str


_DISAGREEMENT_COLUMNS: tuple[Column[BoardDisagreement], ...] = (
    Column("KEP", lambda row: kep_link(row.number)),
    Column("Title", lambda row: row.title),
    Column("Contact", lambda row: row.contact),
    Column("The board says", lambda row: row.board_says),
    Column("We find", lambda row: row.we_find),
)


@dataclass(frozen=True, kw_only=True)
class KepsReport(Report):
    sig: str
    sig_title: str
    release: Release | None
    deadline: Phase | None
    deadlines: tuple[Phase, ...]  # the deadlines of each row's `checklists`
    is_out: bool
    from_git_alone: bool  # no tracking issue or pull request has been fetched
    narrowed_to: str | None  # the filters, in words
    total: int  # the number of the SIG's KEPs, whatever the filters
    by_status: dict[Status, int]  # under every filter but that of the status
    keps: tuple[KepRow, ...]  # riskiest first
    participating: tuple[KepRow, ...]  # another SIG's, in which this one has a part
    features_without_kep: tuple[UnlinkedFeature, ...]
    board_url: str | None  # the release team's Projects board, if it had been read
    board_gaps: tuple[str, ...]
    board_disagreements: tuple[BoardDisagreement, ...] | None
    subproject: Subproject = None

    def tables(self) -> list[Table[Any]]:
        if self.subproject:
            return [Table("keps", "KEPs", SUBPROJECT_KEP_COLUMNS, self.keps, not self.total)]
        differing = self.board_disagreements
        title = "Where the release team’s board differs"
        columns = KEP_COLUMNS_FROM_GIT if self.from_git_alone else KEP_COLUMNS
        return [
            Table("keps", "KEPs", columns, self.keps, unknown=not self.total),
            Table("others", "Other SIGs’ KEPs", columns, self.participating, not self.release),
            Table("board", title, _DISAGREEMENT_COLUMNS, differing or (), differing is None),
            Table(
                "without-kep",
                "Feature pull requests with no KEP",
                UNLINKED_COLUMNS,
                self.features_without_kep,
                unknown=self.from_git_alone or not self.total,
            ),
        ]


def keps_report(scope: Scope) -> KepsReport:
    as_of, schedule = scope.as_of, scope.schedule
    attempts = release_work(scope).attempts
    involved = [
        x for x in attempts if is_ours(x, scope) or scope.covers([*sigs_involved(x, as_of)])
    ]
    found = gather_facts(involved, scope, looking_back=True)
    owned: list[KepRow] = []
    joined: list[KepRow] = []
    for facts, signals in zip(found, proven_signals(found, as_of), strict=True):
        row = kep_row(facts, scope.query.deadline, signals)
        (owned if is_ours(facts.attempt, scope) else joined).append(row)
    is_over = schedule is None or schedule.has_passed(Phase.RELEASE, as_of)
    has_team = not is_over and not scope.subproject  # the release team is at work on it
    name = projects.release_boards().get(schedule.release) if schedule and has_team else None
    if scope.subproject:
        deadlines = [only_gate(schedule)] if schedule else []
        deadline = next(iter(deadlines), None)
    else:
        deadlines = gates_of(schedule) if schedule else []
        deadline = scope.query.deadline or (next_gate(schedule, as_of) if schedule else None)
    board, shown = projects.board(name, as_of), _wanted(owned, scope.query, scope.query.status)
    counts = Counter(row.status for row in _wanted(owned, scope.query, status=None))
    return KepsReport(
        as_of=as_of,
        git_gaps=release_gaps(scope.project, NEEDED_EVERY_WEEK, as_of),
        filter_notes=_lack_of_keps(scope),
        sig=scope.sig.name,
        sig_title=scope.sig.full_title,
        release=scope.release,
        deadline=deadline,
        deadlines=tuple(deadlines),
        is_out=schedule is not None and is_over,
        from_git_alone=is_from_git_alone(scope.project),
        narrowed_to=_filters_in_words(scope.query, is_out=schedule is not None and is_over),
        total=len(owned),
        by_status={status: counts[status] for status in Status},
        keps=shown,
        participating=_wanted(joined, scope.query, scope.query.status),
        features_without_kep=unlinked_features(scope, involved) if has_team else (),
        board_url=board.url if board else None,
        board_gaps=source_gaps([SOURCE_NAME], as_of) if board else (),
        board_disagreements=tuple(_disagreements(board, shown, attempts, scope)) if board else None,
        subproject=scope.subproject,
    )


def _lack_of_keps(scope: Scope) -> tuple[str, ...]:
    if scope.subproject and scope.subproject not in keeping():
        return (f"No keps/NUMBER-NAME/kep.yaml has been read from {scope.subproject}.",)
    return ()


def _wanted(rows: Sequence[KepRow], query: Query, status: Status | None) -> tuple[KepRow, ...]:
    return tuple(
        row
        for row in sorted(rows, key=riskiest_first)
        if query.stage in (None, row.stage) and status in (None, row.status)
        if query.person is None or query.person.lower() in row.people
    )


def _filters_in_words(query: Query, *, is_out: bool = False) -> str | None:
    said = (
        query.stage and f"stage {query.stage}",
        query.status and f"status {query.status.label_when(is_out=is_out).lower()}",
        query.person and f"involving {query.person}",
    )
    return ", ".join(filter(None, said)) or None


def _disagreements(
    board: ProjectBoard, rows: Sequence[KepRow], attempts: Sequence[Attempt], scope: Scope
) -> Iterator[BoardDisagreement]:
    for row in rows:
        said = (row.card.status or "No status") if row.card else "Not on the board"
        for found in row.against_the_board:
            yield BoardDisagreement(row.number, row.title, row.contact, said, found)
    ours = {number for each in attempts for number in each.kep.numbers}
    strays = [x for x in board.cards if x.issue and x.issue not in ours and not x.is_out]
    strays = [
        x for x in strays if scope.covers([x.sig or ""]) and not _filters_in_words(scope.query)
    ]
    # The board may file another SIG's KEP under this one.
    elsewhere = release_work(scope, only=[x.issue or 0 for x in strays]).attempts if strays else []
    for card in strays:
        if card.issue and all(card.issue not in each.kep.numbers for each in elsewhere):
            found = f"Nothing that was read puts it in {scope.release}"
            yield BoardDisagreement(
                card.issue, card.title, card.contact, card.status or "No status", found
            )
