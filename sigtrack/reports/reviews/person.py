"""Report everything that waits on one person, across SIGs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from operator import itemgetter
from typing import Annotated, Any

from pydantic import Field

from sigtrack.domain.entries import Wrangler
from sigtrack.domain.errors import InputError
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.reviews.api_review import ApiState
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import format_day
from sigtrack.domain.wording import with_full_stop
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
from sigtrack.reports.reviews.assigning import fitting
from sigtrack.reports.reviews.work import (
    Call,
    WorkRow,
    called_row,
    calls_for,
    is_author,
    waits_at,
    work_row,
    work_table,
)
from sigtrack.reports.scope import Scope
from sigtrack.reports.search import is_seen
from sigtrack.reports.tables import (
    Table,
)
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ItemRow, matching, rows_of
from sigtrack.reports.triage.urgency import is_snoozed
from sigtrack.store import entries
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps import documents, keps

FOLDED = ("silent", "waiting")  # the keys of the lists that are shown only when asked for
_MOST_OFFERED = 3


@dataclass(frozen=True, kw_only=True)
class PersonReport(Report):
    login: str
    is_seen: bool  # some item or KEP names the login
    is_of_kubernetes: Annotated[bool, Field(exclude=True)]
    coverage: Coverage
    since: datetime | None  # what came after this is marked as new
    availability: str | None  # as they have given it
    action_items: tuple[ActionRow, ...]  # open ones
    to_review: tuple[WorkRow, ...]  # others' pull requests and issues that need them
    gone_silent: tuple[WorkRow, ...]  # the same, once nothing has stirred for a month
    could_take: tuple[WorkRow, ...]  # unattended pull requests whose files they know
    to_answer: tuple[WorkRow, ...]  # their own that need them
    snoozed: tuple[WorkRow, ...]  # what would need them, and what they snoozed themselves
    api_reviews: tuple[ApiRow, ...]
    prr_reviews: tuple[PrrRequest, ...]
    from_git_alone: bool  # if so, the PRR reviews are unknown
    keps: tuple[KepRow, ...]  # the release's KEPs in which they have a part
    keps_are_read: bool
    waiting_on_others: tuple[WorkRow, ...]  # their own, and what they are assigned or reviewed

    def tables(self) -> list[Table[Any]]:
        unknown, me = self.coverage.is_unknown, self.login.lower()
        reviews: list[Table[Any]] = [
            Table("api", "API reviews", API_COLUMNS, self.api_reviews, unknown),
            prr_table(self.prr_reviews, unknown or self.from_git_alone),
        ]
        own = tuple(x for x in self.waiting_on_others if _is_own_pull(me, x))
        rest = tuple(x for x in self.waiting_on_others if not _is_own_pull(me, x))
        old_issues = tuple(x for x in self.to_answer if x.is_silent and x.type is ItemType.ISSUE)
        to_answer = tuple(x for x in self.to_answer if x not in old_issues)
        return [
            work_table("to-review", "To review or answer", self.to_review, unknown),
            action_table(self.action_items),
            *(reviews if self.is_of_kubernetes else ()),
            work_table("could-take", "Nobody has these yet", self.could_take, unknown),
            work_table("to-answer", "Own work, to move on", to_answer, unknown),
            work_table("own", "Own pull requests, waiting on others", own, unknown),
            work_table("snoozed", "Snoozed", self.snoozed, unknown),
            Table("keps", "KEPs", KEP_COLUMNS, self.keps, unknown or not self.keps_are_read),
            work_table("silent", "Silent for a month", self.gone_silent + old_issues, unknown),
            work_table("waiting", "Involved, and waiting on others", rest, unknown),
        ]


def person_report(scope: Scope) -> PersonReport:
    if not (login := scope.query.person):
        raise InputError("The person report needs a login, as in --person LOGIN or ?person=LOGIN.")
    me, scope = login.lower(), scope.for_sig(ALL_SIGS)
    open_items = OpenItems(scope, involving=me)
    called = _called(me, open_items)
    taken = {row.ref for _, row in called}
    actions = [x for x in action_rows(scope) if x.owner.lower() == me and not x.done_at]
    requests = prr_requests(scope) if scope.is_of_kubernetes else ()
    said = scope.triage.availability.get(me)
    return PersonReport(
        as_of=scope.as_of,
        git_gaps=gaps_for(scope, NEEDED_EVERY_WEEK),
        login=login,
        is_seen=bool(open_items.items or actions) or is_seen(login, scope.as_of),
        is_of_kubernetes=scope.is_of_kubernetes,
        coverage=open_items.coverage,
        filter_notes=open_items.filter_notes,
        since=scope.query.last_look,
        availability=said.in_words(scope.as_of.date()) if said else None,
        action_items=tuple(actions),
        to_review=tuple(row for x, row in called if not (x.is_own or x.is_silent)),
        gone_silent=tuple(row for x, row in called if x.is_silent and not x.is_own),
        could_take=tuple(_could_take(me, taken, scope)),
        to_answer=tuple(row for x, row in called if x.is_own),
        snoozed=tuple(_snoozed(me, open_items)),
        api_reviews=tuple(row for row in api_rows(open_items)[0] if _needs(me, row)),
        prr_reviews=tuple(each for each in requests if each.approver.lower() == me),
        from_git_alone=is_from_git_alone(scope.project),
        keps=_keps(open_items, me),
        keps_are_read=documents.has_been_read(),
        waiting_on_others=tuple(_waiting(me, taken, open_items)),
    )


def news_for(login: str, scope: Scope) -> list[tuple[datetime, WorkRow]]:
    """Return, newest first, what has come to need the person and has had nothing from them."""
    called = _called(login.lower(), OpenItems(scope.for_sig(ALL_SIGS), involving=login))
    news = [
        (call.attention.since, row)
        for call, row in called
        if not call.is_silent and (row.came_by or row.came_at == row.waiting_since)
    ]
    return sorted(news, key=itemgetter(0), reverse=True)


def _called(me: str, open_items: OpenItems) -> list[tuple[Call, WorkRow]]:
    calls = calls_for(me, open_items.matching, open_items.scope)
    rows = open_items.unfiltered([call.item for call in calls])
    since = open_items.scope.query.last_look
    return [(x, called_row(row, x, since)) for x, row in zip(calls, rows, strict=True)]


def _needs(me: str, review: ApiRow) -> bool:
    """Asking for an API review is the author's step."""
    if review.state is ApiState.NOT_REQUESTED and (review.author or "").lower() == me:
        return not review.wip
    return me in review.awaited and review.state in (ApiState.IN_REVIEW, ApiState.NOT_REQUESTED)


def _is_own_pull(me: str, row: ItemRow) -> bool:
    return row.type is ItemType.PR and is_author(me, row)


def _waiting(me: str, taken: Collection[Ref], open_items: OpenItems) -> Iterator[WorkRow]:
    waits = waits_at(open_items.scope.as_of)
    for row in (x for x in open_items.awake if x.ref not in taken):
        if _is_own_pull(me, row):
            wait = waits.of(open_items.items[row.ref], row)
            turn = row.turn if row.waiting_on else _in_a_sentence(row.turn or "")
            said = (wait and wait.advice) or f"Waits on {turn}: {row.reason}"
            reason = " ".join([with_full_stop(said), *(wait.sentences if wait else ())])
            # The row's own command is for whoever it waits on.
            asking = (
                wait.command if wait and wait.advice else None if row.waiting_on else row.command
            )
            own = asking if asking and asking.startswith(("/assign", "/unassign")) else None
            yield replace(work_row(row), reason=reason, command=own, choices=(), next_step=None)
        elif is_author(me, row) or me in map(str.lower, (*row.assignees, *row.reviewers)):
            yield work_row(row)


def _in_a_sentence(role: str) -> str:
    return role[0].lower() + role[1:] if role.startswith(("A ", "Any", "Its ")) else role


def _could_take(me: str, taken: Collection[Ref], scope: Scope) -> Iterator[WorkRow]:
    if me in scope.triage.unavailable:
        return
    pulls = [x for x in fitting(me, scope) if x.ref not in taken][:_MOST_OFFERED]
    for row in rows_of(pulls, scope) if pulls else ():
        reason = f"Nobody is reviewing it, and {scope.query.person} knows its files"
        yield work_row(row.because(reason, "/assign"))


def _snoozed(me: str, open_items: OpenItems) -> Iterator[WorkRow]:
    scope = open_items.scope
    theirs = [ref for ref, entry in scope.triage.snoozes.items() if entry.author.lower() == me]
    shown = (
        x
        for x in items_as_of(theirs, scope.as_of).values()
        if scope.subproject in (None, x.ref.repo)
    )
    items = {x.ref: x for x in (*open_items.matching, *matching(shown, scope))}
    for row in open_items.unfiltered([x for x in items.values() if is_snoozed(x, scope)]):
        named = (*row.waiting_on, *(each.login for each in row.asked))
        if row.snoozed_until and (row.ref in theirs or me in map(str.lower, named)):
            reason = f"Back on {format_day(row.snoozed_until)}, or when it changes"
            yield replace(work_row(row), reason=reason, command=None, choices=(), next_step=None)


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
