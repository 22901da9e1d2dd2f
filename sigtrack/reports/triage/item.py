"""Report one pull request or issue with its timeline, which is the evidence behind its row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from sigtrack.domain.entries import Entry, Move, Snooze
from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Event, Ref
from sigtrack.domain.schedule import Deadline
from sigtrack.domain.times import format_day
from sigtrack.domain.wording import spelled
from sigtrack.reports.base import Report
from sigtrack.reports.burndown.cycle import cycle_of
from sigtrack.reports.burndown.outlook import code_of_issues, outlooks
from sigtrack.reports.coverage import NEEDED_EVERY_WEEK, gaps_for
from sigtrack.reports.forecast import (
    USUAL_DAYS,
    Outlook,
    UsualWait,
    deadline_ahead,
    forecast_of,
    outlook_of,
    usual_wait,
)
from sigtrack.reports.query import Query
from sigtrack.reports.reviews.api_review import ApiRow, api_rows_of
from sigtrack.reports.reviews.work import Wait, waits_at
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, Table, listed
from sigtrack.reports.triage.rows import ITEM_COLUMNS, ItemRow, is_frozen_out, rows_of
from sigtrack.reports.triage.similar import SimilarIssue, earlier_issues
from sigtrack.reports.triage.urgency import standing_move, standing_snooze
from sigtrack.store import models
from sigtrack.store.cache import memoized
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.items import visibility
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.items.save import read_items

_ITEM_COLUMNS: tuple[Column[ItemRow], ...] = (
    *ITEM_COLUMNS,
    Column("Asked", lambda row: listed(f"{x.by} asked {x.login}" for x in row.asked), Medium.PROSE),
)
_EVENT_COLUMNS: tuple[Column[Event], ...] = (
    Column("When", lambda event: event.at),
    Column("Who", lambda event: event.actor),
    Column("What", lambda event: f"{spelled(event.type)} {event.subject}".strip()),
    Column("Text", lambda event: event.text),
)


@dataclass(frozen=True)
class Prospects:
    """This is what the past says of an open pull request, or of a planned issue's open code."""

    soon: Outlook | None  # within 14 days
    deadline: Deadline | None
    by_the_deadline: Outlook | None
    withheld: str | None  # why there is neither
    first_review: UsualWait | None  # until it has lgtm


@dataclass(frozen=True, kw_only=True)
class ItemReport(Report):
    item: ItemRow
    wait: Wait | None  # if it is a pull request that waits on the SIG
    prospects: Prospects | None
    is_dropped: bool  # its repository is no longer polled
    move: Entry[Move] | None
    snooze: Entry[Snooze] | None
    api_review: ApiRow | None  # if it needs one
    similar: tuple[SimilarIssue, ...]  # empty for a pull request
    files: tuple[str, ...]  # today's, whatever the date
    changed_files: int | None
    events: tuple[Event, ...]  # newest first

    @property
    def edition(self) -> str:
        return str(self.item.ref)

    def tables(self) -> list[Table[Any]]:
        return [
            Table("item", "Where it stands", _ITEM_COLUMNS, [self.item]),
            Table("timeline", "Timeline", _EVENT_COLUMNS, self.events),
        ]


def item_report(scope: Scope, *, with_similar: bool = True) -> ItemReport:
    if (ref := scope.query.item) is None:
        raise InputError("The item report needs one, as in --item OWNER/NAME#123.")
    scope = scope.but(
        repo=ref.repo if settings.SIGTRACK.project_of(ref.repo).is_subproject else None
    )
    then = items_as_of([ref], scope.as_of).get(ref)
    if then is None:
        raise NotFoundError(f"{ref} is not known as of {format_day(scope.as_of)}.")
    sigs = scope.triage.sigs_of(then)
    if sigs and scope.sig.name not in sigs and sigs[0] in known_sigs():
        scope = scope.for_sig(sigs[0])  # a turn can depend on whose page it is
    (item,) = read_items(models.Item.objects.filter(repo=ref.repo, number=ref.number))
    events = sorted((e for e in item.events if e.at <= scope.as_of), key=lambda event: event.at)
    [row] = rows_of([then], scope)
    api, _ = api_rows_of([then] if then.is_pull and then.is_open else [], scope)
    return ItemReport(
        as_of=scope.as_of,
        git_gaps=gaps_for(scope, NEEDED_EVERY_WEEK),
        item=row,
        wait=waits_at(scope.as_of).of(then, row) if then.is_open else None,
        prospects=_prospects(then, scope) if then.is_open else None,
        is_dropped=ref.repo in visibility.dropped(scope.as_of),
        api_review=next(iter(api), None),
        move=standing_move(then, scope),
        snooze=standing_snooze(then, scope),
        similar=earlier_issues(then, item.body, scope.as_of)
        if with_similar and not then.is_pull
        else (),
        files=item.files,
        changed_files=item.changed_files,
        events=tuple(reversed(events)),
    )


@memoized  # for every issue's page, when they are published one after another
def _code_of_issues(query: Query) -> Mapping[Ref, Sequence[ItemAsOf]]:
    return code_of_issues(cycle_of(Scope.of(query)))


def _prospects(item: ItemAsOf, scope: Scope) -> Prospects | None:
    as_of, repo = scope.as_of, item.ref.repo
    deadline = deadline_ahead(scope.schedule, as_of) if repo in scope.project.code_repos else None
    of_issues = (
        _code_of_issues(scope.but(item=None).query)
        if deadline and scope.subproject and not item.is_pull
        else {}
    )
    in_time = outlooks([item], of_issues, deadline, as_of).get(item.ref) if deadline else None
    if not item.is_pull:
        return Prospects(None, deadline, in_time, None, None) if in_time else None
    if item.is_cherry_pick:
        return None
    if is_frozen_out(item, scope):
        return Prospects(None, None, None, "Code freeze holds it, as it lacks the milestone.", None)
    has_lgtm = settings.SIGTRACK.labels.lgtm in item.snapshot.labels
    return Prospects(
        soon=outlook_of([item], as_of, USUAL_DAYS),
        deadline=deadline,
        by_the_deadline=in_time,
        withheld=None if in_time else forecast_of(repo, as_of, USUAL_DAYS).withheld,
        first_review=None if has_lgtm else usual_wait(item, as_of),
    )
