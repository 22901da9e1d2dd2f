"""Report everything that waits on one person, across SIGs."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from sigtrack.domain.entries import Wrangler
from sigtrack.domain.errors import InputError
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.reviews.api_review import ApiState
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import NEEDED_EVERY_WEEK, Coverage, gaps_for, is_from_git_alone
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.keps.rows import KEP_COLUMNS, KepRow, kep_row
from sigtrack.reports.meeting.actions import ActionRow, action_rows, action_table
from sigtrack.reports.reviews.api_review import (
    API_COLUMNS,
    ApiRow,
    PrrRequest,
    api_rows,
    prr_requests,
    prr_table,
)
from sigtrack.reports.scope import Scope
from sigtrack.reports.search import is_seen
from sigtrack.reports.tables import (
    Table,
)
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ItemRow, item_table
from sigtrack.store import entries
from sigtrack.store.keps import documents, keps


@dataclass(frozen=True, kw_only=True)
class PersonReport(Report):
    login: str
    is_seen: bool  # some item or KEP names the login
    is_of_kubernetes: Annotated[bool, Field(exclude=True)]
    coverage: Coverage
    action_items: tuple[ActionRow, ...]  # open ones
    to_review: tuple[ItemRow, ...]  # others' pull requests and issues, where it is their turn
    to_answer: tuple[ItemRow, ...]  # their own, where it is their turn
    api_reviews: tuple[ApiRow, ...]
    prr_reviews: tuple[PrrRequest, ...]
    from_git_alone: bool  # if so, the PRR reviews are unknown
    keps: tuple[KepRow, ...]  # the release's KEPs in which they have a part
    keps_are_read: bool
    waiting_on_others: tuple[ItemRow, ...]

    def tables(self) -> list[Table[Any]]:
        coverage = self.coverage
        keps_unknown = coverage.is_unknown or not self.keps_are_read
        reviews: list[Table[Any]] = [
            Table("api", "API reviews", API_COLUMNS, self.api_reviews, coverage.is_unknown),
            prr_table(self.prr_reviews, coverage.is_unknown or self.from_git_alone),
        ]
        return [
            action_table(self.action_items),
            *(reviews if self.is_of_kubernetes else ()),
            item_table("to-review", "Their turn on others’ work", self.to_review, coverage),
            item_table("to-answer", "Their turn on their own", self.to_answer, coverage),
            item_table("waiting", "Waiting on others", self.waiting_on_others, coverage),
            Table("keps", "Their KEPs", KEP_COLUMNS, self.keps, keps_unknown),
        ]


def person_report(scope: Scope) -> PersonReport:
    if not (login := scope.query.person):
        raise InputError("The person report needs a login, as in --person LOGIN or ?person=LOGIN.")
    me, scope = login.lower(), scope.for_sig(ALL_SIGS)
    open_items = OpenItems(scope, involving=me)
    mine = {row.ref for row in open_items.awake if me in map(str.lower, row.waiting_on)}
    own = {row.ref for row in open_items.rows if (row.author or "").lower() == me}
    actions = [x for x in action_rows(scope) if x.owner.lower() == me and not x.done_at]
    requests = prr_requests(scope) if scope.is_of_kubernetes else ()
    return PersonReport(
        as_of=scope.as_of,
        git_gaps=gaps_for(scope, NEEDED_EVERY_WEEK),
        login=login,
        is_seen=bool(open_items.items or actions) or is_seen(login, scope.as_of),
        is_of_kubernetes=scope.is_of_kubernetes,
        coverage=open_items.coverage,
        filter_notes=open_items.filter_notes,
        action_items=tuple(actions),
        to_review=tuple(row for row in open_items.awake if row.ref in mine and row.ref not in own),
        to_answer=tuple(row for row in open_items.awake if row.ref in mine and row.ref in own),
        api_reviews=tuple(
            row
            for row in api_rows(open_items)[0]
            if me in row.awaited and row.state in (ApiState.IN_REVIEW, ApiState.NOT_REQUESTED)
        ),
        prr_reviews=tuple(each for each in requests if each.approver.lower() == me),
        from_git_alone=is_from_git_alone(scope.project),
        keps=_keps(open_items, me),
        keps_are_read=documents.has_been_read(),
        waiting_on_others=tuple(
            row
            for row in open_items.awake
            if row.ref not in mine
            if row.ref in own or me in map(str.lower, (*row.assignees, *row.reviewers))
        ),
    )


def _keps(open_items: OpenItems, me: str) -> tuple[KepRow, ...]:
    scope, enhancements = open_items.scope, open_items.scope.project.roles.enhancements
    if scope.schedule is None or scope.schedule.has_passed(Phase.RELEASE, scope.as_of):
        return ()
    named = keps.numbers_naming(
        [scope.schedule.release], ALL_SIGS, scope.as_of, scope.releases.public_record
    )
    wrangled = entries.in_force(scope.as_of, Wrangler, release=scope.release)
    numbers = {
        *(named & keps.mentioning(me)),
        *(entry.content.kep for entry in wrangled if entry.content.login.lower() == me),
        *(row.number if row.repo == enhancements else row.kep or 0 for row in open_items.rows),
    }
    attempts = release_work(scope, None if scope.subproject else numbers).attempts
    rows = (kep_row(each, None) for each in gather_facts(attempts, scope))
    kept = (row for row in rows if me in row.people and row.status is not Status.MOVED)
    return tuple(sorted(kept, key=lambda row: list(Status).index(row.status)))
